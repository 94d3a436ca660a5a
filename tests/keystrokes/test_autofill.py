import pytest

from tests.support.logins import DAY_S, STRANGER, Account

FILLED = {"keys": [], "flags": ["autofilled"]}


def filled(account, device="phone", **options):
    return account.result(sample=FILLED, device=device, **options)


@pytest.fixture
def account():
    """Types on the laptop, and has confirmed one autofilled login on the phone."""
    account = Account(autofill="trust_device")
    account.settle(account.login(sample=FILLED, device="phone"))
    return account


def test_by_default_an_autofilled_password_is_always_asked_for_the_factor():
    account = Account()
    for _ in range(3):
        account.settle(account.login(sample=FILLED, device="phone"))
    assert filled(account) == "not_typed"


def test_only_a_known_device_that_autofills_is_trusted(account):
    attempt = account.login(sample=FILLED, device="phone")
    assert (attempt.verdict.decision, attempt.verdict.reason) == ("accept", "device_only")
    assert (attempt.verdict.posterior, attempt.learned) == (None, False)
    assert {filled(account, device) for device in ("laptop", "new", None)} == {"not_typed"}


def test_a_device_where_the_owner_typed_needs_two_such_logins_and_one_typed_ends_it(account):
    results = []
    for sample in (FILLED, FILLED, account.hand.sample()):
        account.settle(account.login(sample=sample))
        results.append(filled(account, "laptop"))
    assert results == ["not_typed", "device_only", "not_typed"]


def test_the_factor_still_falls_due(account):
    assert [filled(account, now=day * DAY_S) for day in (29, 30)] == ["device_only", "factor_due"]
    account.settle(account.login(sample=FILLED, device="phone"), genuine=False)
    assert account.login(sample=FILLED, device="phone").verdict.decision == "inconclusive"


@pytest.mark.parametrize(("rejects", "result"), [(1, "not_typed"), (5, "locked")])
def test_pasting_is_no_way_around_a_run(account, rejects, result):
    for _ in range(rejects):
        account.login(STRANGER, "phone")
    assert filled(account) == result


def test_shadow_mode_and_a_strict_request_still_hold_it_back(account):
    assert filled(account, threshold=0.9) == filled(account, prior=0.1) == "not_typed"
    account.policy = account.policy.model_copy(update={"mode": "shadow"})
    assert filled(account) == "shadow"
