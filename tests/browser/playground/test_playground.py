"""The page as a whole: the key, its pages, and how it fits different users."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.playground.helpers import (
    build,
    copied_by,
    open_playground,
    overflows_sideways,
    passwords,
    run_in_shell,
    watched,
)
from tests.support.hands import Hand, User
from tests.support.proxy import nginx


def test_a_key_in_the_link_is_used_and_leaves_the_address(page, embedded_server, key):
    page.goto(f"{embedded_server.url}/#key={key}")
    assert len(passwords(page)) == 5
    assert page.url == f"{embedded_server.url}/"
    assert key not in page.content()

    page.reload()
    assert len(passwords(page)) == 5


def test_a_wrong_key_is_asked_for_again_and_a_pasted_one_works(page, embedded_server, key):
    page.goto(f"{embedded_server.url}/#key=not-a-key")
    expect(page.get_by_role("alert").filter(has_text="key")).to_be_visible()
    field = page.get_by_label("API key", exact=True)
    expect(field).to_be_focused()

    field.fill("“smart quotes”")
    field.press("Enter")
    expect(page.get_by_text("That is not an API key")).to_be_visible()

    field.fill(f" {key} ")
    field.press("Enter")
    assert len(passwords(page)) == 5


def test_a_forgotten_key_is_gone_from_the_browser(page, opened):
    page.get_by_role("button", name="Forget key").click()
    expect(page.get_by_label("API key", exact=True)).to_be_visible()
    assert page.evaluate("sessionStorage.length + localStorage.length") == 0


def test_a_key_without_the_scope_is_told_so_and_keeps_the_page_that_it_may_use(
    page, embedded_server
):
    page.goto(f"{embedded_server.url}/#key={embedded_server.new_key(scopes=['keystrokes'])}")
    expect(page.locator("#batch-problem")).to_contain_text("scope")
    page.get_by_role("link", name="Typing rhythm").click()
    expect(page.get_by_label("Type it and press Enter")).to_be_editable()
    page.get_by_role("link", name="Operator").click()
    expect(page.locator("#operator-problem")).to_contain_text("admin")
    expect(page.get_by_role("button", name="Save policy")).to_be_hidden()


def test_a_lost_connection_is_reported_and_clears_by_itself(page, opened):
    page.context.set_offline(True)
    page.get_by_role("button", name="Draw again").click()
    expect(page.locator("#batch-problem")).to_contain_text("does not answer")

    page.context.set_offline(False)
    expect(page.locator("#batch-problem")).to_be_empty()
    assert len(passwords(page)) == 5


def test_rules_pasted_before_the_page_has_loaded_are_kept(page, embedded_server, key):
    held = []
    page.route("**/v1/presets", lambda route: held.append(route), times=1)
    with page.expect_request("**/v1/presets"):
        page.goto(f"{embedded_server.url}/#key={key}")
    page.get_by_label("Site rules").fill("allowed: digit;")
    assert all(password.isdigit() for password in passwords(page))
    expect(page.get_by_role("radio", name="uuid4")).to_be_visible()


def test_the_pages_follow_the_keyboard_and_the_back_button(page, opened):
    page.get_by_role("link", name="Typing rhythm").press("Enter")
    expect(page.get_by_role("heading", name="Same phrase")).to_be_focused()
    expect(page.get_by_role("link", name="Typing rhythm")).to_have_attribute("aria-current", "page")
    expect(page.get_by_label("Site rules")).to_be_hidden()

    page.go_back()
    expect(page.get_by_label("Site rules")).to_be_visible()


def test_every_control_has_a_name_for_a_screen_reader(page, opened):
    build(page, "switch", "words", "text_phrase")
    page.locator("details").evaluate_all("folds => folds.forEach(fold => fold.open = true)")
    tree = page.locator("body").aria_snapshot()
    page.get_by_role("link", name="Typing rhythm").click()
    expect(page.get_by_role("slider")).to_be_visible()
    tree += page.locator("body").aria_snapshot()
    page.get_by_role("link", name="Challenges").click()
    expect(page.locator(".watchword-text")).not_to_be_empty()
    tree += page.locator("body").aria_snapshot()
    page.get_by_role("link", name="Operator").click()
    expect(page.get_by_role("button", name="Save policy")).to_be_visible()
    tree += page.locator("body").aria_snapshot()

    roles = "button|textbox|combobox|spinbutton|checkbox|radio|slider|meter"
    names = re.findall(rf"- '?(?:{roles})\b( \"\w)?", tree)
    assert len(names) > 40
    assert all(names)


def test_nothing_sticks_out_of_a_narrow_screen(page, opened):
    page.set_viewport_size({"width": 320, "height": 640})
    page.locator('[id="pipeline[0]-summary"]').click()
    for bits in ["", "300"]:
        page.get_by_label("Bits it must prove").fill(bits)
        passwords(page)
        page.locator("details").evaluate_all("folds => folds.forEach(fold => fold.open = true)")
        assert not overflows_sideways(page)

    page.get_by_role("link", name="Typing rhythm").click()
    expect(page.get_by_role("slider")).to_be_visible()
    assert not overflows_sideways(page)


def test_every_address_stays_under_a_proxys_prefix(unwatched_page, embedded_server, key, tmp_path):
    with (
        nginx(embedded_server, tmp_path, decoding=True) as base,
        watched(unwatched_page, base) as page,
    ):
        open_playground(page, base, key)
        assert page.url == f"{base}/"
        assert page.get_by_role("link", name="API docs").evaluate("a => a.href") == f"{base}/docs"

        line = copied_by(page.locator("#batch").get_by_role("button", name="Copy as curl"))
        assert f"'{base}/v1/passwords'" in line
        assert len(run_in_shell(line)["passwords"]) == 5

        page.get_by_role("radio", name="pin").check()
        page.get_by_role("button", name="Measure").click()
        expect(page.get_by_role("img", name="guessing curve")).to_be_visible()
        page.get_by_role("link", name="Operator").click()
        with embedded_server.client(key) as api:
            User(api, "a/../b", Hand(seed=1)).verify()
        page.get_by_label("User id").fill("a/../b")
        page.get_by_label("User id").press("Enter")
        expect(page.get_by_role("table", name="Latest logins")).to_be_visible()


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_the_colours_follow_the_system(page, embedded_server, scheme):
    page.emulate_media(color_scheme=scheme)
    page.goto(embedded_server.url)

    def brightness(style):
        colour = page.evaluate(f"getComputedStyle(document.body).{style}")
        return sum(map(int, re.findall(r"\d+", colour)))

    assert (brightness("backgroundColor") < brightness("color")) == (scheme == "dark")
