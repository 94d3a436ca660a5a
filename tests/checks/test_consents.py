"""Consent on a page that anyone with the password can reach."""

import html
from datetime import UTC, datetime

import pytest

from tests.support.checks import Browser
from tests.support.requests import ok


@pytest.fixture
def database():
    return "sqlite"


def test_consent_is_kept_with_its_time_and_the_words_that_were_shown(user, laptop):
    before = datetime.now(UTC)
    shown = html.unescape(laptop.open(user.start(language="fr")).reply.text)
    assert not laptop.text
    laptop.send(agreed=1).send(agreed=1)
    [consent] = user.get("/export")["consents"]
    assert before <= datetime.fromisoformat(consent["given_at"]) <= datetime.now(UTC)
    assert (consent["language"], consent["confirmed_at"]) == ("fr", None)
    assert shown.count("<p>") == len(paragraphs := consent["wording"].split("\n"))
    assert all(f"<p>{each}</p>" in shown for each in paragraphs)
    assert "shop.example" in consent["wording"]
    assert "365 jours" in consent["wording"]


def test_nothing_is_taken_without_consent(user, laptop):
    laptop.open(user.start()).send(number=1, sample='{"keys": [{"down": 1}]}')
    assert laptop.asked_for_consent
    user.report(ok(user.fetch(laptop.send(declined=1).way_back)))
    held = user.get("/export")
    assert (held["consents"], held["devices"], held["profiles"]) == ([], [], [])
    assert [cookie.expires for cookie in laptop.http.cookies.jar] == [None]


def test_consent_counts_in_other_browsers_only_once_a_factor_has_confirmed_it(user, laptop):
    thief = Browser()
    user.report(user.check(thief), genuine=False)
    assert not thief.open(user.start()).asked_for_consent
    assert laptop.open(user.start()).asked_for_consent
    user.report(user.check(laptop))
    assert not Browser().open(user.start()).asked_for_consent
    assert [bool(it["confirmed_at"]) for it in user.get("/export")["consents"]] == [False, True]


def test_a_withdrawal_deletes_the_typing_and_lifts_nothing(owner, laptop):
    owner.report(owner.check(thief := Browser()), genuine=False)
    laptop.open(owner.start()).answer()
    others = owner.get()["other_devices"]
    assert "withdrawn" in thief.open(owner.start()).send(withdrawn=1).heading
    assert ok(owner.fetch(thief.way_back))["reason"] == "declined"
    held = owner.get("/export")
    assert held["profiles"] == []
    assert not any(check["samples"] for check in held["checks"])
    assert all(consent["withdrawn_at"] for consent in held["consents"])
    assert held["events"][-1]["type"] == "consent.withdrawn"
    assert owner.get()["other_devices"] == others
    assert laptop.open(owner.start()).asked_for_consent


def test_one_stolen_code_does_not_replace_the_profile(owner):
    thief = Browser().open(owner.start()).send(withdrawn=1)
    assert owner.report(owner.check(thief))["samples"] == 1
    assert thief.open(owner.start()).heading == "Text 1 of 4"


def test_a_thief_cannot_push_out_the_owners_record(owner):
    for _ in range(11):
        Browser().open(owner.start()).send(agreed=1).send(withdrawn=1)
    Browser().open(owner.start()).send(agreed=1)
    kept = owner.get("/export")["consents"]
    assert [bool(it["confirmed_at"]) for it in kept] == [True] + [False] * 10


def test_the_site_can_withdraw_consent_and_erase_it(owner, laptop):
    owner.delete("/challenges")
    assert laptop.open(check := owner.start()).asked_for_consent
    owner.delete()
    assert laptop.open(check).reply.status_code == 404
    owner.start()
    assert owner.get("/export")["consents"] == []
