"""The check's page in real browsers, with a site on another origin to come back to."""

import json

import pytest
from fastapi import FastAPI
from fastapi.responses import HTMLResponse, RedirectResponse
from playwright.sync_api import expect

from tests.browser.firefox import ENTER, open_firefox
from tests.browser.keyboard import Keyboard
from tests.examples.running import serving
from tests.support.checks import Checked, age, typing
from tests.support.node import new_project
from tests.support.processes import wait_for
from tests.support.requests import ok

AUDIT = """axe.run().then(({ violations, passes }) => JSON.stringify({
  failed: violations.map((it) => [it.id, it.nodes.map((node) => node.html)]),
  ran: passes.some((it) => it.id === "color-contrast"),
  fits: document.documentElement.scrollWidth <= innerWidth,
}))"""
CLEAN = {"failed": [], "ran": True, "fits": True}
PHONE = {"viewport": {"width": 320, "height": 568}, "has_touch": True, "is_mobile": True}


@pytest.fixture(scope="module")
def axe(tmp_path_factory, shared_cache):
    project = new_project(tmp_path_factory.mktemp("axe"), shared_cache)
    return (project / "node_modules/axe-core/axe.min.js").read_text() + ";"


@pytest.fixture(scope="module")
def back():
    """The site's `return_url`. It redirects once more, as sites do."""
    site = FastAPI()
    site.get("/back")(lambda check, code: RedirectResponse(f"/home?check={check}&code={code}"))
    site.get("/home")(lambda: HTMLResponse("<h1>Home</h1>"))
    with serving(site) as url:
        yield f"{url}/back"


@pytest.fixture
def user(embedded_server):
    with embedded_server.client() as api:
        yield Checked(api)


def type_the_text(page):
    expect(page.get_by_role("textbox")).to_be_focused(timeout=60_000)
    text = page.locator(".watchword-text").text_content()
    Keyboard(page).play(text, [(key["down"], key["up"]) for key in typing(text)["keys"]])


def result_at(page, user):
    page.wait_for_url("**/home?*")
    return ok(user.fetch(page.url))


def test_five_texts_by_keyboard_through_a_reload_a_double_click_and_a_second_tab(page, user, back):
    ok(user.api.put("/v1/policy", json={"challenge_length": 30}))
    complaints = []
    page.on("console", lambda message: message.type == "info" or complaints.append(message.text))
    page.goto((check := user.start(back))["url"])
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    type_the_text(page)
    (old_tab := page.context.new_page()).goto(check["url"])
    page.bring_to_front()
    page.get_by_role("button", name="Continue").dblclick()
    page.get_by_role("heading", name="Text 2 of 5").wait_for()

    type_the_text(old_tab)
    old_tab.keyboard.press("Enter")
    old_tab.get_by_role("heading", name="Text 2 of 5").wait_for()
    old_tab.close()
    page.reload()
    for number in range(2, 6):
        page.get_by_role("heading", name=f"Text {number} of 5").wait_for()
        type_the_text(page)
        page.keyboard.press("Enter")
    assert user.report(result_at(page, user))["samples"] == 5
    assert page.evaluate("document.referrer") == ""

    page.go_back()
    page.get_by_role("heading", name="This check is finished").wait_for()
    user.pass_any_typing()
    page.goto(user.start(back)["url"])
    type_the_text(page)
    page.keyboard.press("Enter")
    assert result_at(page, user)["decision"] == "accept"
    assert complaints == []


def test_a_click_that_was_meant_for_the_page_before_presses_nothing(page, user):
    page.goto(user.start()["url"])
    page.context.new_cdp_session(page).send("Animation.setPlaybackRate", {"playbackRate": 0})
    page.reload()
    pressed = "it => it === document.elementFromPoint(it.offsetLeft + 20, it.offsetTop + 20)"
    assert not page.locator("[name=declined]").evaluate(pressed)
    page.evaluate("document.getAnimations().forEach((it) => it.finish())")
    assert page.locator("[name=declined]").evaluate(pressed)


def test_without_scripts_the_way_to_the_factor_is_open(new_page, user, back):
    page = new_page(java_script_enabled=False)
    page.goto(user.start(back)["url"])
    page.get_by_role("button", name="I agree").click()
    page.get_by_label("This is not my computer").check()
    page.get_by_role("button", name="Use my second factor instead").click()
    user.report(result := result_at(page, user))
    assert (result["reason"], user.get()["devices"]) == ("declined", [])


@pytest.mark.parametrize(
    ("language", "options"),
    [
        ("en", {}),
        ("de", PHONE),
        ("es", {"color_scheme": "dark"}),
        ("fr", PHONE | {"color_scheme": "dark"}),
    ],
)
def test_axe_finds_nothing_in_chromium(
    new_page, embedded_server, user, back, axe, language, options
):
    def audit():
        page.wait_for_load_state()
        page.evaluate(axe)
        assert json.loads(page.evaluate(AUDIT)) == CLEAN
        assert page.get_attribute("html", "lang") == language

    page = new_page(locale=language, **options)
    page.goto(user.start(back, language=language)["url"])
    audit()
    page.click("[name=agreed]")
    page.get_by_role("textbox").press_sequentially("1")
    page.click("summary")
    audit()
    with page.expect_navigation():
        page.click("[name=withdrawn]")
    audit()
    age(embedded_server.site, late := user.start(back, language=language), 601)
    for url in (late["url"], f"{embedded_server.url}/check/unknown"):
        page.goto(url)
        audit()
    page.goto(late["url"])
    page.get_by_role("button").click()
    assert result_at(page, user)["reason"] == "declined"


def test_firefox_passes_axe_and_comes_back_with_its_typing(tmp_path, user, back, axe):
    def audit(heading):
        ready = "document.readyState === 'complete' && document.querySelector('h1').textContent"
        wait_for(lambda: heading in (firefox.evaluate(ready) or ""))
        assert json.loads(firefox.evaluate(axe + AUDIT)) == CLEAN

    with open_firefox(tmp_path) as firefox:
        firefox.goto(user.start(back)["url"])
        audit("May we")
        firefox.evaluate("document.querySelector('[name=agreed]').click()")
        audit("Text 1 of 5")
        text = firefox.evaluate("document.querySelector('.watchword-text').textContent")
        firefox.type(text + ENTER)
        audit("Text 2 of 5")
        firefox.evaluate("document.querySelector('[name=declined]').click()")
        wait_for(lambda: firefox.evaluate("location.pathname") == "/home")
        address = firefox.evaluate("location.href")
    [check] = user.get("/export")["checks"]
    assert (check["texts"], len(check["samples"][0]["keys"])) == ([text], len(text))
    assert check["device_name"] == "Firefox, Linux"
    ok(user.fetch(address))
