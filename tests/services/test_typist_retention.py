import pytest
from sqlalchemy import select

from app.errors import NotFound
from app.services.typists import recovery, retention
from app.services.typists.export import export_user
from app.services.typists.similar import find_similar
from app.store import batches
from app.store.typist_tables import typists
from tests.support.hands import Hand
from tests.support.services import Calls

DAY_S = 24 * 3600


@pytest.fixture
def caller(site):
    return site.new_caller()


def enroll_at(caller, day, user="user", phrase="password"):
    Calls(caller).enroll(user, day * DAY_S, samples=Hand(0).samples(5), phrase=phrase)


def verify_at(caller, day, user="user", ratio=5.0):
    return Calls(caller).verify(user, day * DAY_S, ratio, sample=Hand(day + 1).sample())


def phrases_on(caller, day):
    retention.expire(caller.store, day * DAY_S)
    return [profile.phrase for profile in export_user(caller, "user").profiles]


def test_a_verification_closes_after_a_day_and_is_then_removed(caller):
    enroll_at(caller, 0)
    old, recent = verify_at(caller, 1), verify_at(caller, 2)
    with pytest.raises(NotFound):
        Calls(caller).report(old.id, 2.5 * DAY_S)
    assert phrases_on(caller, 2.5) == ["password"]
    assert [each.id for each in export_user(caller, "user").verifications] == [recent.id]


def test_the_history_outlives_the_samples_and_the_profile_and_goes_with_the_user(caller):
    enroll_at(caller, 0)
    verification = verify_at(caller, 1)
    recovery.forget_phrase(caller, "user", "password", 2 * DAY_S)
    assert phrases_on(caller, 300) == []
    assert [each.id for each in export_user(caller, "user").history] == [verification.id]
    with pytest.raises(NotFound):
        phrases_on(caller, 367)


def test_idle_profiles_go_one_by_one_and_the_user_with_the_last(caller):
    enroll_at(caller, 0, phrase="pin")
    enroll_at(caller, 0)
    verify_at(caller, 100)
    assert phrases_on(caller, 364) == ["pin", "password"]
    assert phrases_on(caller, 366) == ["password"]
    with pytest.raises(NotFound):
        phrases_on(caller, 466)


def test_rejects_do_not_keep_a_profile_alive(caller):
    enroll_at(caller, 0)
    enroll_at(caller, 300, user="other")
    verify_at(caller, 300, ratio=-5.0)
    assert find_similar(caller, "other", limit=10).users
    assert phrases_on(caller, 366) == []
    assert not find_similar(caller, "other", limit=10).users


def test_users_known_only_by_unconfirmed_attempts_go_with_them(caller, monkeypatch):
    monkeypatch.setattr(batches, "BATCH", 2)
    for number in range(5):
        verify_at(caller, 0, user=f"stranger {number}")
    Calls(caller).report(verify_at(caller, 0).id, 0)
    assert phrases_on(caller, 2) == ["password"]
    with caller.store.reading() as connection:
        assert len(connection.execute(select(typists.c.subject)).all()) == 1
