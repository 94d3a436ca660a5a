"""A recipe is never lost by surprise."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.playground.helpers import (
    add_step,
    at,
    build,
    enter_json,
    open_playground,
    passwords,
    reload,
)

pytestmark = pytest.mark.usefixtures("opened")


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def build_constant(page, value):
    build(page, "constant")
    at(page, "pipeline[0].value").get_by_role("textbox").fill(value)


def test_the_recipe_outlives_a_reload_and_its_tab(page, embedded_server, key):
    build_constant(page, "mine")
    page.get_by_label("Site rules").fill("maxlength: 9;")
    page.get_by_label("Words to keep out").fill("theirs")
    reload(page)
    assert passwords(page) == ["mine"] * 5

    tab = page.context.new_page()
    tab.goto(f"{embedded_server.url}/#key={key}")
    assert passwords(tab) == ["mine"] * 5
    expect(tab.get_by_label("Site rules")).to_have_value("maxlength: 9;")
    expect(tab.get_by_label("Words to keep out")).to_have_value("theirs")

    press(tab, "Clear it")
    reload(page)
    assert passwords(page) == ["mine"] * 5


def test_an_older_tab_keeps_a_newer_ones_pipeline_or_offers_it_back(page, embedded_server, key):
    def new_tab():
        tab = page.context.new_page()
        open_playground(tab, embedded_server.url, key)
        return tab

    build_constant(page, "older")
    with new_tab() as newer:
        at(newer, "pipeline[0]").locator("summary").click()
        at(newer, "pipeline[0].value").get_by_role("textbox").fill("newer")
    page.get_by_role("radio", name="uuid4").check()
    with new_tab() as latest:
        latest.get_by_role("radio", name="Your own").check()
        assert passwords(latest) == ["newer"] * 5

    page.get_by_role("radio", name="Your own").check()
    add_step(page, "integers")
    expect(page.locator("#loss-bar")).to_contain_text("another tab")
    press(page, "Bring it back")
    assert passwords(page) == ["newer"] * 5


def test_json_that_does_not_parse_outlives_a_reload_and_a_look_at_a_preset(page):
    enter_json(page, [])
    page.get_by_label("Pipeline as JSON").fill('[{"type": ')
    page.get_by_role("radio", name="uuid4").check()
    reload(page)
    assert len(passwords(page)) == 5
    page.get_by_role("radio", name="Your own").check()
    expect(page.get_by_label("Pipeline as JSON")).to_have_value('[{"type": ')
    expect(page.locator("#json-view").get_by_role("alert")).to_be_visible()


def test_looking_into_a_preset_and_touching_its_menu_leaves_ones_own_alone(page):
    build_constant(page, "mine")
    page.get_by_role("radio", name="uuid4").check()
    page.get_by_label("Step to add to pipeline").select_option("integers")
    at(page, "pipeline[0]").locator("summary").click()
    expect(page.get_by_role("radio", name="uuid4")).to_be_checked()
    page.get_by_role("radio", name="Your own").check()
    assert passwords(page) == ["mine"] * 5


def test_an_edited_preset_says_that_it_replaced_ones_own_and_gives_that_back(page):
    build_constant(page, "mine")
    page.get_by_role("radio", name="uuid4").check()
    press(page, "Remove: pipeline[0]")
    expect(page.get_by_role("radio", name="Your own")).to_be_checked()
    assert {len(password) for password in passwords(page)} == {28}
    press(page, "Move down: pipeline[0]")
    expect(page.locator("#loss-bar")).to_contain_text("in place of the one that you had")
    expect(page.locator("#loss-bar")).to_be_in_viewport()

    press(page, "Bring it back")
    assert passwords(page) == ["mine"] * 5


def test_a_removed_step_comes_back_even_after_a_reload(page):
    build(page, "constant", "integers")
    at(page, "pipeline[0].value").get_by_role("textbox").fill("mine")
    press(page, "Remove: pipeline[0]")
    reload(page)
    assert all(password.isdigit() for password in passwords(page))

    press(page, "Undo")
    assert all(re.fullmatch(r"mine\d+", password) for password in passwords(page))
    page.keyboard.press("ControlOrMeta+Shift+z")
    assert all(password.isdigit() for password in passwords(page))
    page.keyboard.press("ControlOrMeta+z")
    assert all(password.startswith("mine") for password in passwords(page))


def test_a_word_typed_in_one_go_is_undone_in_one_and_its_step_stays_open(page):
    build_constant(page, "a")
    page.get_by_label("Characters to keep out").fill("z")
    # However slow the machine, no pause comes between the keys.
    page.evaluate("performance.now = () => 0")
    field = at(page, "pipeline[0].value").get_by_role("textbox")
    field.press("End")
    field.press_sequentially("bcd")
    press(page, "Undo")
    expect(field).to_have_value("a")
    expect(page.get_by_label("Characters to keep out")).to_have_value("z")


@pytest.mark.parametrize("control", ["a PIN", "Clear it"])
def test_rules_that_a_click_replaced_are_offered_back(page, control):
    page.get_by_label("Site rules").fill("maxlength: 31;")
    press(page, control)
    expect(page.get_by_label("Site rules")).not_to_have_value("maxlength: 31;")
    press(page, "Bring it back")
    expect(page.get_by_label("Site rules")).to_have_value("maxlength: 31;")


def test_a_recipe_that_the_browser_has_no_room_for_says_so_and_asks_before_a_reload(page):
    page.evaluate("""() => {
      for (let size = 2 ** 22; size >= 1; size /= 2) {
        try { sessionStorage.setItem(size, "x".repeat(size)); } catch {}
      }
    }""")
    build_constant(page, "mine")
    expect(page.get_by_text("too large to keep")).to_be_visible()
    with page.expect_event("dialog") as asked:
        page.evaluate("setTimeout(() => location.reload())")
    asked.value.dismiss()
    assert passwords(page) == ["mine"] * 5
