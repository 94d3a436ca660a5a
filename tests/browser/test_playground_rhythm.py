import json
import math
import re

import pytest
from playwright.sync_api import expect

from tests.browser.playground import open_playground, overflows_sideways, watched
from tests.support.hands import Hand

PHRASE = "quartz vixen"
TEACH, TRY = "Type it and press Enter", "Type the same phrase"


class Typist:
    """A hand at the browser's keyboard."""

    def __init__(self, keyboard, seed, **pace):
        self.keyboard, self.hand = keyboard, Hand(seed, len(PHRASE), **pace)

    def enter(self, text=PHRASE):
        self.keyboard.play(text, [(key["down"], key["up"]) for key in self.hand.sample()["keys"]])
        self.keyboard.press("Enter")


@pytest.fixture(autouse=True)
def _open(page, embedded_server):
    with watched(page, embedded_server.url):
        open_playground(page, embedded_server)
        page.get_by_role("link", name="Typing rhythm").click()
        page.locator("#phrase").fill(PHRASE)
        page.locator("#phrase").press("Enter")
        yield


@pytest.fixture
def owner(keyboard):
    return Typist(keyboard, seed=1, interval_ms=150, hold_ms=95)


@pytest.fixture
def enrolled(owner):
    for _ in range(5):
        owner.enter()
    return owner


def verdict(page):
    return page.locator("#verdict-title")


def test_the_owner_is_recognised_and_a_stranger_is_not(page, keyboard, enrolled):
    expect(page.get_by_label(TRY)).to_be_focused()
    enrolled.enter()
    expect(verdict(page)).to_have_text("That looks like you")

    Typist(keyboard, seed=2, interval_ms=330, hold_ms=55).enter()
    expect(verdict(page)).to_have_text("That may not be you")

    page.get_by_role("radio", name="1:").check()
    expect(verdict(page)).to_have_text("That looks like you")


def test_only_timings_leave_the_page_and_only_to_be_compared(page, owner):
    requests = []
    page.on("request", lambda request: requests.append(request))
    with page.expect_response("**/v1/comparisons"):
        for _ in range(6):
            owner.enter()

    [request] = requests
    names = {"enrollment", "probes", "input", "keyboard", "keys", "down", "up", "flags"}
    assert set(re.findall(r'"([^"]*)"', request.post_data)) == names
    assert [len(json.loads(request.post_data)[name]) for name in ("enrollment", "probes")] == [5, 1]


def test_the_slider_moves_the_posterior_by_bayes_rule(page, enrolled):
    with page.expect_response("**/v1/comparisons") as reply:
        enrolled.enter()
    [log_ratio] = reply.value.json()["log_likelihood_ratios"]
    expect(verdict(page)).to_have_text("That looks like you")

    page.get_by_role("slider", name="Prior").press("Home")
    expect(page.locator("#prior-value")).to_have_text("1%")
    odds = math.exp(log_ratio) / 99
    shown = float(page.locator("#posterior-value").text_content().strip("<>%"))
    assert shown == pytest.approx(100 * odds / (1 + odds), abs=0.1)


def test_the_rhythm_is_drawn_to_scale_and_told_in_words(page, keyboard):
    page.set_viewport_size({"width": 320, "height": 640})
    keyboard.play(PHRASE, [(200 * index, 200 * index + 100) for index in range(len(PHRASE))])
    keyboard.press("Enter")
    expect(page.get_by_role("img", name="in 2.3 s, with keys held for 100 ms")).to_be_visible()
    bars = page.locator("#chart rect").evaluate_all(
        "bars => bars.map(bar => [bar.x.baseVal.value, bar.width.baseVal.value])"
    )
    assert len(bars) == len(PHRASE)
    assert bars[1][0] - bars[0][0] == pytest.approx(2 * bars[0][1], rel=0.01)
    assert not overflows_sideways(page)


def test_a_slip_and_pasted_text_do_not_count(page, owner):
    owner.enter("quartz vixem")
    expect(page.get_by_text("not quite the phrase")).to_be_visible()

    page.evaluate("text => navigator.clipboard.writeText(text)", PHRASE)
    page.get_by_label(TEACH).press("ControlOrMeta+v")
    page.get_by_label(TEACH).press("Enter")
    expect(page.get_by_text("Pasted or suggested text has no rhythm")).to_be_visible()

    owner.enter()
    expect(page.get_by_text("1 of 5 typings")).to_be_visible()
    expect(page.get_by_label(TRY)).to_be_disabled()


def test_a_machine_gets_no_posterior_even_at_the_highest_prior(page, keyboard, enrolled):
    page.get_by_role("slider", name="Prior").press("End")
    page.get_by_label(TRY).focus()
    keyboard.press(*PHRASE, "Enter")
    expect(verdict(page)).to_have_text("Not scored")
    expect(page.locator("#posterior-value")).to_have_text("–")


def test_a_new_phrase_starts_over(page, enrolled):
    enrolled.enter()
    expect(page.get_by_role("radio", name="1:")).to_be_visible()
    page.locator("#phrase").fill("another phrase")
    expect(page.get_by_text("0 of 5 typings")).to_be_visible()
    expect(verdict(page)).to_have_text("No verdict yet")
    expect(page.locator("#chart")).to_be_hidden()
