"""Enrolling sentences, and telling the owner from someone else by a fresh one."""

import pytest
from playwright.sync_api import expect

from app.passwords.sources.builtin import shipped_words
from tests.browser.playground.helpers import copied_by, open_view, overflows_sideways, run_in_shell
from tests.support.writers import Writer


@pytest.fixture(autouse=True)
def _open(page, embedded_server):
    open_view(page, embedded_server, "challenges", embedded_server.new_key(scopes=["keystrokes"]))
    page.get_by_label("Type this text").focus()


def shown_text(page):
    expect(page.locator(".watchword-text")).not_to_be_empty()
    return page.locator(".watchword-text").text_content()


def answer(page, keyboard, writer):
    text = shown_text(page)
    keyboard.play(text, [(key["down"], key["up"]) for key in writer.sample(text)["keys"]])
    keyboard.press("Enter")
    return text


def test_five_sentences_enrol_a_sixth_passes_and_someone_else_does_not(page, keyboard):
    # Fixed texts, so that the verdicts are the same in every run.
    author = Writer(seed=9)
    page.route("**/challenge-text*", lambda route: route.fulfill(json={"text": author.sentence()}))
    page.get_by_role("button", name="Start over").click()
    owner, verdict = Writer(seed=1), page.locator("#challenge-verdict")
    for _ in range(5):
        answer(page, keyboard, owner)
    expect(page.get_by_text("Ready, with 5 sentences")).to_be_visible()
    expect(page.get_by_role("heading", name="let someone else try")).to_be_visible()

    answer(page, keyboard, owner)
    expect(verdict).to_have_text("That looks like you")
    answer(page, keyboard, Writer(seed=2))
    expect(verdict).to_have_text("That may not be you")
    expect(page.get_by_role("img", name="You type a sentence in")).to_be_visible()
    line = copied_by(page.get_by_role("button", name="Copy as curl"))
    assert run_in_shell(line)["decisions"] == ["accept", "reject"]

    page.get_by_role("button", name="Start over").click()
    expect(page.get_by_text("0 of 5 sentences")).to_be_visible()
    page.get_by_role("button", name="Bring it back").click()
    page.get_by_role("radio", name="Try 1: passed").check()
    expect(verdict).to_have_text("That looks like you")
    page.set_viewport_size({"width": 320, "height": 640})
    page.wait_for_function("() => document.querySelector('#challenge-chart svg').clientWidth < 320")
    assert not overflows_sideways(page)


def test_a_machine_does_not_count_and_each_text_is_new(page, keyboard):
    first = shown_text(page)
    keyboard.catch_up()
    keyboard.press(*first, "Enter")
    expect(page.locator("#challenge-problem")).to_contain_text("more even than a hand")
    assert answer(page, keyboard, Writer(seed=1)) != first
    expect(page.locator("#challenge-status")).to_have_text("1 of 5 sentences.")
    expect(page.locator("#challenge-problem")).to_be_empty()


def test_one_can_decline_or_choose_another_language(page):
    page.get_by_role("button", name="second factor instead").click()
    expect(page.locator("#challenge-verdict")).to_have_text("Declined")
    page.get_by_label("Texts in").select_option("French")
    assert set(shown_text(page).split()) <= set(shipped_words("friendly_fr"))
    expect(page.locator(".watchword-text")).to_have_attribute("lang", "fr")
