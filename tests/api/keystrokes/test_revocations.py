"""A later revocation wins. `tests/services/test_promises.py` tries the same at random."""

import pytest

from tests.support.hands import Hand, User
from tests.support.requests import detail, ok

LAPTOP = {"device_id": "laptop"}


def twice(api, path, body):
    """The first reply, and a function that retries the request."""

    def send():
        return api.post(path, json=body, headers={"Idempotency-Key": path})

    return ok(send()), send


def test_forgetting_every_device_voids_a_login_from_a_new_one(api, owner):
    late = owner.verify(device="new")
    owner.delete("/devices")
    detail(api.post(f"/v1/verifications/{late['id']}/outcome", json={"genuine": True}), 404)
    assert owner.verify(device="new")["reason"] == "unknown_device"


@pytest.mark.parametrize("device", ["laptop", "new", None])
def test_a_late_outcome_lifts_no_lock_and_no_failed_factor(owner, device):
    first = owner.verify(device=device)
    *_, last = [owner.rejected(device=device) for _ in range(5)]
    owner.report(last, genuine=False)
    owner.report(first)
    assert owner.verify(device=device)["reason"] == "locked"
    owner.delete("/lock")
    ok(owner.api.put("/v1/policy", json={"unknown_device": "score"}))
    assert owner.accepted(device=device)["reason"] == "factor_due"


@pytest.mark.parametrize("route", ["", "/devices", "/devices/laptop", "/profiles/password"])
def test_no_retry_outlives_a_revocation(api, user, route):
    body = {"samples": user.hand.samples(10), "context": LAPTOP}
    _, enroll_again = twice(api, f"{user.path}/enrollments", body)
    body = {"sample": user.hand.sample(), "context": LAPTOP}
    login, verify_again = twice(api, f"{user.path}/verifications", body)
    _, report_again = twice(api, f"/v1/verifications/{login['id']}/outcome", {"genuine": True})
    assert login["decision"] == "accept"

    user.delete(route)
    left = api.get(user.path)
    for retry in (enroll_again, verify_again, report_again):
        assert "no longer holds" in detail(retry(), 409)
    assert left.status_code == api.get(user.path).status_code == (200 if route else 404)
    assert not route or user.get() == left.json()


def test_a_retry_outlives_what_happens_on_another_device(api, owner):
    body = {"sample": owner.hand.sample(), "context": LAPTOP}
    first, again = twice(api, f"{owner.path}/verifications", body)
    owner.report(owner.verify(device="thief"), genuine=False)
    owner.delete("/devices/thief")
    assert ok(again()) == first
    owner.report(owner.verify(device="laptop"), genuine=False)
    detail(again(), 409)


def test_an_erased_user_can_begin_again_at_once(owner):
    owner.delete()
    assert owner.enroll(owner.hand.samples(5), context=LAPTOP)["ready"]
    assert owner.verify(device="laptop")["decision"] == "accept"


def test_once_an_app_names_a_device_leaving_it_out_gains_nothing(server, api, enrolled):
    assert enrolled.verify()["decision"] == "accept"
    User(api, "someone else", Hand(1)).verify(device="theirs")
    assert enrolled.verify()["reason"] == "unknown_device"
    with server.client() as other_app:
        (user := User(other_app, "user", Hand(0))).enroll(user.hand.samples(10))
        assert user.verify()["decision"] == "accept"


def test_a_thiefs_failed_factor_stays_theirs(api, owner):
    ok(api.put("/v1/policy", json={"unknown_device": "score"}))
    owner.report(owner.verify(device="laptop"))
    before = owner.verify(device="laptop")["prior"]
    owner.report(owner.verify(device="thief"), genuine=False)
    owner.report(owner.verify(device="new phone"))
    assert owner.accepted(device="thief")["reason"] == "factor_due"
    assert owner.verify(device="laptop")["prior"] == before > 0.6
    assert owner.verify(device="new phone")["decision"] == "accept"


def test_a_device_takes_its_failed_factor_along_when_it_is_forgotten(api, owner):
    ok(api.put("/v1/policy", json={"unknown_device": "score"}))
    owner.report(owner.verify(device="laptop"), genuine=False)
    owner.delete("/devices")
    assert owner.accepted(device="laptop")["reason"] == "factor_due"


def test_the_security_team_hears_of_everything_but_accepts(api, owner):
    def news():
        page = ok(api.get("/v1/events", params={"after": news.next} if news.next else {}))
        news.next = page["next"]
        return [(each["type"], each.get("device_id")) for each in page["events"]]

    news.next = None
    assert news() == [("device.confirmed", "laptop")]
    owner.report(owner.verify(device="laptop"))
    assert news() == []
    *_, last = [owner.rejected(device="thief") for _ in range(5)]
    owner.report(last, genuine=False)
    owner.report(owner.verify(device="phone"))
    owner.delete("/devices/phone")
    ok(api.put("/v1/policy", json={"mode": "shadow"}))
    assert news() == [
        *[("verification.rejected", "thief")] * 5,
        ("lock.started", "thief"),
        ("factor.failed", "thief"),
        ("device.confirmed", "phone"),
        ("device.forgotten", "phone"),
        ("policy.changed", None),
    ]
    assert len(owner.get("/export")["events"]) == 10
    owner.delete()
    left = ok(api.get("/v1/events"))["events"]
    assert [each["type"] for each in left] == ["policy.changed", "user.erased"]
    assert (left[0]["old"], left[0]["new"]) == ({"mode": "enforce"}, {"mode": "shadow"})
    assert not left[1].get("user")
