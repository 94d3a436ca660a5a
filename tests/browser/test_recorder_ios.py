"""iOS's on-screen keyboard, simulated in Chromium. No iPhone takes part.

Unlike Android, iOS names each key. It sends the press and the release together, as the finger
lifts, on a clock of whole ms.
"""

import pytest
from watchword_client import Watchword

from tests.browser.keyboard import SHIFT, Keyboard
from tests.browser.recorder_page import load_recorder
from tests.browser.test_recorder import open_form, outline, sample, timeline
from tests.support.hands import Hand

HOLD_MS = 3


@pytest.fixture(scope="module")
def shared_tab(browser):
    page = load_recorder(browser.new_page(has_touch=True, is_mobile=True))
    yield page
    page.close()


@pytest.fixture
def page(recorder_tab):
    return open_form(recorder_tab, 'type="text"')


def tap(keyboard, key, after_ms=200, **options):
    keyboard.down(key, keyboard.now_ms + after_ms - HOLD_MS, **options)
    keyboard.up(key, keyboard.now_ms + HOLD_MS)


def test_a_capital_an_accent_and_a_curly_quote_are_one_tap_each(page, keyboard):
    keyboard.down("Shift", 0, code="ShiftLeft", modifiers=SHIFT)
    tap(keyboard, "A", modifiers=SHIFT)
    tap(keyboard, "é", code="Unidentified")
    tap(keyboard, "'", text="\u2019")
    assert page.input_value("#field") == "Aé\u2019"
    assert [key[0] for key in timeline(page)] == [0, 200, 400]
    assert sample(page).input == "touch"


@pytest.mark.parametrize("text", ["rse", "r"], ids=["a word's rest", "one letter"])
def test_a_suggestion_comes_with_no_key_and_is_flagged(page, keyboard, text):
    for key in "ho":
        tap(keyboard, key)
    keyboard.commit(text)
    assert outline(page) == (f"ho{text}", 2 + len(text), ["autofilled"])


def test_a_password_that_is_wiped_when_typing_resumes_starts_afresh(page, keyboard):
    for key in "hor":
        tap(keyboard, key)
    page.evaluate("other.focus(); field.focus(); field.select()")
    for key in "ho":
        tap(keyboard, key)
    assert timeline(page) == [(0, HOLD_MS), (200, 200 + HOLD_MS)]


def test_an_owner_is_scored_on_the_intervals(page, embedded_server):
    def typed_by(hand):
        keyboard, last_ms = Keyboard(open_form(page)), -200
        for letter, key in zip("lumberjack", hand.sample()["keys"], strict=True):
            tap(keyboard, letter, after_ms=round(key["down"] - last_ms))
            last_ms = key["down"]
        return page.evaluate("recorder.sample()")

    owner, other = Hand(seed=1), Hand(seed=2, interval_ms=400)
    with Watchword(embedded_server.url, embedded_server.new_key(), timeout_s=120) as watchword:
        assert watchword.enroll("ada", [typed_by(owner) for _ in range(6)], device_id="phone").ready
        results = [watchword.verify("ada", typed_by(h), device_id="phone") for h in [owner, other]]
    assert [(each.decision, each.reason) for each in results] == [
        ("accept", None),
        ("reject", None),
    ]
