import math
from statistics import NormalDist

import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.keystrokes.decision import logit
from tests.support.logins import DAY_S, STRANGER, STRONG, Account

OTHERS = NormalDist(-3, 2)  # As `FixedScorer` has them.


@pytest.mark.parametrize(
    ("policy", "device", "day", "result"),
    [
        ({}, "laptop", 29.9, "accept"),
        ({}, "laptop", 30, "factor_due"),
        ({}, "new", 0, "unknown_device"),
        ({}, None, 0, "unknown_device"),
        ({"unknown_device": "score"}, "new", 99, "accept"),
        ({"factor_days": None}, "laptop", 999, "accept"),
        ({"spot_check_rate": 0.5}, "laptop", 0, "accept"),
        ({"spot_check_rate": 0.6}, "laptop", 0, "spot_check"),
        ({"spot_check_rate": 1, "mode": "shadow"}, "laptop", 0, "shadow"),
        ({"mode": "shadow"}, "laptop", 30, "factor_due"),
        ({"mode": "shadow"}, "new", 30, "unknown_device"),
    ],
)
def test_passing_typing_is_held_back_for_the_first_reason_that_applies(policy, device, day, result):
    account, login = Account(**policy), {"device": device, "now": day * DAY_S, "draw": 0.5}
    verdict = account.login(STRONG, **login).verdict
    expected = ("accept", None) if result == "accept" else ("inconclusive", result)
    assert (verdict.decision, verdict.reason, verdict.log_likelihood_ratio) == (*expected, STRONG)
    assert account.result(STRANGER, **login) == "reject"


def test_only_another_factor_renews_a_device():
    account = Account()
    assert account.result(now=29 * DAY_S) == "accept"
    due = account.login(now=31 * DAY_S)
    assert due.verdict.reason == "factor_due"
    account.settle(due, now=31 * DAY_S)
    assert account.result(now=60 * DAY_S) == "accept"


def test_rhythm_alone_decides_only_while_no_device_was_ever_known_or_named():
    account = Account(device=None)
    assert account.result(device=None, now=999 * DAY_S) == "accept"
    assert account.result(device="new") == "unknown_device"
    account.settle(account.login(device="new"))
    account.typist.forget_device("new", now=0)
    assert account.result(device=None) == "unknown_device"


def test_a_login_that_is_held_back_neither_ends_nor_lengthens_a_run():
    account = Account()
    for ratio in (STRANGER, STRONG, STRANGER, STRONG):
        account.login(ratio, "thief")
    assert len(account.typist.devices.others.rejects) == 2


@given(
    rate=st.sampled_from([0.1, 0.01]),
    stored=st.floats(0.01, 1, exclude_max=True),
    history=st.lists(st.tuples(st.sampled_from([STRONG, STRANGER]), st.booleans()), max_size=12),
    ratio=st.floats(-4, 4),
)
def test_no_history_lets_in_more_than_the_false_accept_rate(rate, stored, history, ratio):
    account = Account(false_accept_rate=rate)
    account.typist.standing.prior = stored
    for earlier, genuine in history:
        account.settle(account.login(earlier), genuine)
    attempt = account.login(ratio)
    if attempt.verdict.decision == "accept":
        assert 1 - OTHERS.cdf(ratio) <= rate + 1e-9
        assert attempt.verdict.posterior >= attempt.threshold >= 0.5


def test_the_threshold_is_raised_just_as_far_as_needed_and_never_lowered():
    account = Account(false_accept_rate=0.01)
    bar = OTHERS.inv_cdf(0.99)
    assert logit(account.login(bar + 0.01).threshold) == pytest.approx(logit(0.6) + bar)
    assert [account.result(bar + step) for step in (0.01, -0.01)] == ["accept", "reject"]
    assert Account(false_accept_rate=0.5).login().threshold == 0.5


def test_a_prior_next_to_one_cannot_round_the_cap_away():
    account = Account(false_accept_rate=0.01)
    account.typist.standing.prior = math.nextafter(1, 0)
    assert account.result(1.0) == "reject"


@pytest.mark.parametrize("own", [{"prior": 0.6}, {"threshold": 0.5}])
def test_a_requests_own_values_lift_nothing(own):
    account = Account(false_accept_rate=0.01)
    assert account.result(0.0, **own) == "reject"
    assert account.result(STRONG, "new", **own) == "unknown_device"


def test_a_broken_score_is_neither_accepted_nor_learned():
    account = Account()
    assert {account.result(ratio) for ratio in (math.nan, math.inf)} == {"too_little_evidence"}
    assert account.samples() == 5
