"""Measuring a recipe: the figures, the saved plot, and a job that outlasts the page."""

import math

import pytest
from playwright.sync_api import expect

from tests.browser.playground.helpers import (
    enter_json,
    passwords,
    reload,
)
from tests.support.processes import wait_for

pytestmark = pytest.mark.usefixtures("opened")


def plot(page):
    return page.get_by_role("img", name="guessing curve")


def start_long_estimate(page):
    """Returns the job's path."""
    page.get_by_role("radio", name="default").check()
    page.get_by_label("Draws").select_option("50 million")
    with page.expect_response("**/v1/estimates") as started:
        page.get_by_role("button", name="Measure").click()
    expect(page.get_by_role("progressbar")).to_be_visible()
    return started.value.headers["location"]


def wait_until_cancelled(api, job):
    wait_for(lambda: api.get(job).json()["status"] == "cancelled", seconds=30)


def test_measuring_shows_the_figures_and_the_plot_whenever_the_form_has_that_recipe(page):
    enter_json(page, [{"type": "integers", "n": 6}])
    passwords(page)
    page.get_by_role("button", name="Measure").dblclick()
    expect(plot(page)).to_be_visible()
    assert plot(page).evaluate("image => image.decode().then(() => image.naturalWidth)") > 0
    bits = f"{math.floor(60 * math.log2(10)) / 10} bits"
    expect(page.locator(".entropies .figure")).to_have_text([bits] * 4)
    # Half of a million guesses, at 100 an hour.
    expect(page.get_by_role("row", name="100 an hour")).to_contain_text("200 days")

    reload(page)
    expect(page.locator(".entropies .figure")).to_have_text([bits] * 4)
    page.get_by_label("Characters to keep out").fill("0")
    expect(plot(page)).to_be_hidden()
    expect(page.locator(".entropies")).to_have_count(0)

    page.get_by_role("radio", name="uuid4").check()
    page.get_by_role("button", name="Undo").click(click_count=2)
    expect(page.locator(".entropies .figure")).to_have_text([bits] * 4)
    expect(plot(page)).to_be_visible()


def test_the_saved_plot_names_its_recipe_and_has_the_screens_figures(page):
    page.get_by_role("radio", name="default").check()
    page.get_by_role("button", name="Measure").click()
    expect(plot(page)).to_be_visible()

    page.context.set_offline(True)
    page.get_by_role("button", name="Download for a report").click()
    expect(page.locator("#plot-problem")).to_contain_text("does not answer")
    # At the window's very foot, the bar stands in for it.
    expect(
        page.locator("#problem-bar:visible").or_(page.locator("#plot-problem")).last
    ).to_be_in_viewport()
    with page.expect_download() as download:
        page.context.set_offline(False)
    expect(page.locator("#plot-problem")).to_be_empty()

    saved = download.value.path().read_text()
    assert "default" in download.value.suggested_filename
    assert "preset default" in saved.lower()
    figures = page.locator(".entropies .figure, #estimate-result td:last-child").all_text_contents()
    assert len(figures) == 8
    # matplotlib draws each text as outlines, after a comment that holds it.
    assert [figure for figure in figures if f"<!-- {figure} -->" not in saved] == []


@pytest.mark.parametrize("control", ["Cancel", "a PIN"])
def test_an_estimate_that_is_no_longer_wanted_stops(page, api, control):
    job = start_long_estimate(page)
    page.get_by_role("button", name=control).click()
    expect(page.get_by_role("progressbar")).to_be_hidden()
    wait_until_cancelled(api, job)


def test_a_running_estimate_is_followed_through_a_reload_and_into_the_next_tab(
    page, embedded_server, key, api
):
    job = start_long_estimate(page)
    with page.expect_response(f"**{job}"):
        reload(page)
    expect(page.get_by_role("progressbar")).to_be_visible()
    expect(page.get_by_label("Draws")).to_have_value("50000000")

    page.goto("about:blank")
    tab = page.context.new_page()
    tab.goto(f"{embedded_server.url}/#key={key}")
    tab.get_by_role("button", name="Cancel").click()
    wait_until_cancelled(api, job)


def test_a_network_cut_neither_abandons_an_estimate_nor_loses_its_cancelling(page, api):
    job = start_long_estimate(page)
    page.context.set_offline(True)
    expect(page.locator("#estimate-problem")).to_contain_text("Trying again")
    page.get_by_role("button", name="Draw again").click()
    expect(page.locator("#batch-problem")).to_contain_text("does not answer")
    page.context.set_offline(False)
    expect(page.locator("#estimate-problem")).to_be_empty()
    expect(page.get_by_role("progressbar")).to_be_visible()
    assert api.get(job).json()["status"] in ("queued", "running")

    page.context.set_offline(True)
    with page.expect_event("requestfailed", lambda request: request.method == "DELETE"):
        page.get_by_role("button", name="Cancel").click()
    page.context.set_offline(False)
    wait_until_cancelled(api, job)


def test_a_lost_reply_to_the_start_leaves_no_second_job(page):
    lost = []

    def lose_the_reply(route):
        lost.append(route.fetch().json()["id"])
        route.abort("connectionreset")

    page.get_by_role("radio", name="pin").check()
    page.route("**/v1/estimates", lose_the_reply, times=1)
    with page.expect_request("**/plot.svg*") as plotted:
        page.get_by_role("button", name="Measure").click()
    assert lost[0] in plotted.value.url
