import json
import math
import os
import re
import subprocess
import uuid

import pytest
from playwright.sync_api import expect

from tests.browser.playground import copied_by, open_playground, passwords, settle, watched
from tests.support.processes import wait_for


@pytest.fixture(autouse=True)
def key(page, embedded_server):
    with watched(page, embedded_server.url):
        yield open_playground(page, embedded_server)


def enter_json(page, pipeline):
    page.get_by_role("button", name="Edit as JSON").click()
    page.get_by_label("Pipeline as JSON").fill(json.dumps(pipeline))


def add_step(page, kind, place="pipeline"):
    page.get_by_label(f"Step to add to {place}", exact=True).select_option(kind)
    page.get_by_role("button", name=f"Add step to {place}", exact=True).press("Enter")


def at(page, place):
    return page.locator(f'[data-place~="{place}"]')


def test_a_preset_gives_its_passwords_its_strength_and_its_tree(page):
    page.get_by_role("radio", name="uuid4").check()
    assert [uuid.UUID(password).version for password in passwords(page)] == [4] * 5
    expect(page.locator("#proven-bits")).to_have_text("122.0 bits")
    expect(page.locator("#tree")).to_contain_text("hexadecimal")
    assert copied_by(page.get_by_role("button", name="Copy password 2")) == passwords(page)[1]


def test_pasted_rules_get_a_pipeline_designed_for_them(page):
    page.get_by_label("Site rules").fill("minlength: 6; maxlength: 6; allowed: digit;\n")
    page.get_by_label("Characters to keep out").fill("01")
    assert all(re.fullmatch("[2-9]{6}", password) for password in passwords(page))
    expect(page.locator("#proven-bits")).to_have_text("18.0 bits")
    expect(page.get_by_role("list", name="Warnings")).to_be_visible()


def test_every_example_of_rules_works(page):
    for name in ["a fussy bank", "a roomy form", "a PIN", "no rules"]:
        page.get_by_role("button", name=name).click()
        assert len(passwords(page)) == 5


def test_rules_that_a_preset_cannot_meet_offer_a_design(page):
    page.get_by_role("radio", name="uuid4").check()
    page.get_by_label("Site rules").fill("maxlength: 12;")
    settle(page)
    expect(page.locator("#password-list")).to_be_hidden()
    page.get_by_role("button", name="Design one that fits").click()
    assert all(len(password) <= 12 for password in passwords(page))


def test_a_nested_pipeline_is_built_step_by_step(page):
    page.get_by_role("radio", name="Your own").check()
    add_step(page, "switch")
    page.get_by_role("button", name="Remove: pipeline[0].options[0]", exact=True).click()
    page.get_by_role("button", name="Add option to pipeline[0]").click()
    add_step(page, "switch", "pipeline[0].options[1]")
    page.get_by_label("Weight of pipeline[0].options[0]", exact=True).fill("0")
    page.get_by_label("Weight of pipeline[0].options[1][0].options[1]").fill("0")
    add_step(page, "random_string")
    at(page, "pipeline[1].chars").get_by_label("chars").fill("x")
    at(page, "pipeline[1].n").get_by_label("n_min").fill("3")
    at(page, "pipeline[1].n").get_by_label("n_max").fill("3")
    assert all(re.fullmatch(r"\d\dxxx", password) for password in passwords(page))

    page.get_by_role("button", name="Move up: pipeline[1]", exact=True).press("Enter")
    expect(at(page, "pipeline[0]").locator("summary")).to_be_focused()
    assert all(re.fullmatch(r"xxx\d\d", password) for password in passwords(page))


def test_every_kind_of_step_can_be_added_and_works_as_it_comes(page, embedded_server):
    kinds = page.get_by_label("Step to add to pipeline").locator("option").all_text_contents()
    with embedded_server.client() as api:
        refusal = api.post("/v1/passwords", json={"pipeline": [{"type": "?"}]}).json()["detail"]
    assert kinds == re.findall(r"'(\w+)'", refusal)

    page.get_by_role("radio", name="Your own").check()
    for kind in kinds:
        add_step(page, kind)
    # A corpus may not be installed.
    corpus_step = f"Remove: pipeline[{kinds.index('corpus_phrase')}]"
    page.get_by_role("button", name=corpus_step, exact=True).click()
    assert len(passwords(page)) == 5


def test_each_kind_of_field_reaches_the_request(page):
    page.get_by_role("radio", name="Your own").check()
    for kind in ["words", "case", "defects", "letters"]:
        add_step(page, kind)
    at(page, "pipeline[0].words").get_by_role("textbox").fill("ab\n\n")
    at(page, "pipeline[0].separator").get_by_role("textbox").fill("")
    at(page, "pipeline[0].n").get_by_label("n_min").fill("1")
    at(page, "pipeline[0].n").get_by_label("n_max").fill("2")
    at(page, "pipeline[1].style").get_by_role("combobox").select_option("upper")
    at(page, "pipeline[2].mapping").get_by_role("textbox").fill('{"A": "4"}')
    at(page, "pipeline[3].upper").get_by_role("checkbox").uncheck()
    page.get_by_label("How many").select_option("100")
    drawn = passwords(page)
    assert {re.sub("[a-z]+$", "", password) for password in drawn} == {"4B", "4BAB", "AB4B"}


def test_an_edited_preset_becomes_ones_own_and_outlives_a_look_at_another(page):
    page.get_by_role("radio", name="uuid4").check()
    page.get_by_role("button", name="Remove: pipeline[0]", exact=True).click()
    expect(page.get_by_role("radio", name="Your own")).to_be_checked()
    page.get_by_role("radio", name="uuid4").check()
    assert {len(password) for password in passwords(page)} == {36}
    page.get_by_role("radio", name="Your own").check()
    assert {len(password) for password in passwords(page)} == {28}


def test_an_error_opens_its_step_and_stands_by_its_field(page):
    enter_json(page, [{"type": "switch", "options": [[], [{"type": "integers", "n": -1}]]}])
    expect(page.locator("#json-view").get_by_role("alert")).to_contain_text("options[1][0].n")

    page.get_by_role("button", name="Edit as JSON").click()
    field = at(page, "pipeline[0].options[1][0].n")
    expect(field.get_by_role("alert")).to_be_visible()
    expect(field.get_by_label("n_min")).to_have_attribute("aria-invalid", "true")

    field.get_by_label("n_min").fill("1")
    field.get_by_label("n_max").fill("2")
    passwords(page)
    expect(page.locator("[aria-invalid], #placed-problem")).to_have_count(0)


def test_a_rule_that_does_not_parse_is_shown_by_the_rules(page):
    page.get_by_label("Site rules").fill("minlength: 8; requird: digit;")
    expect(at(page, "rules").get_by_role("alert")).to_be_visible()
    expect(page.get_by_role("button", name="Measure")).to_be_disabled()


def test_broken_json_is_reported_and_never_thrown_away(page):
    enter_json(page, [])
    page.get_by_label("Pipeline as JSON").fill('[{"type": ')
    expect(page.locator("#json-view").get_by_role("alert")).to_be_visible()
    page.get_by_role("button", name="Edit as JSON").click()
    expect(page.get_by_label("Pipeline as JSON")).to_have_value('[{"type": ')


def test_json_that_is_no_step_can_be_removed_in_the_builder(page):
    junk = [None, {"type": "nope"}, {"type": "switch", "options": [1]}]
    enter_json(page, [*junk, {"type": "constant", "value": "ok"}])
    page.get_by_role("button", name="Edit as JSON").click()
    for _ in junk:
        page.get_by_role("button", name="Remove: pipeline[0]", exact=True).click()
    assert passwords(page) == ["ok"] * 5


def test_markup_in_a_recipe_stays_text(page):
    markup = '"><img src=x onerror=alert(1)><i>  &amp;'
    enter_json(page, [{"type": "constant", "value": markup}])
    page.get_by_role("button", name="Edit as JSON").click()
    assert passwords(page) == [markup] * 5
    expect(at(page, "pipeline[0].value").locator("input")).to_have_value(markup)
    expect(page.locator("main img:not(#plot), main i")).to_have_count(0)


def test_the_curl_line_works_in_a_shell_whatever_the_recipe_holds(page, key):
    awkward = "it's \"$HOME\" `id` \\n !! é ''"
    enter_json(page, [{"type": "constant", "value": awkward}])
    passwords(page)
    copied = copied_by(page.locator("#batch").get_by_role("button", name="Copy as curl"))
    shown = page.locator("#batch-curl pre").text_content()
    assert key not in shown

    for line, variables in [(copied, {}), (shown, {"WATCHWORD_KEY": key})]:
        environment = {"PATH": os.environ["PATH"], **variables}
        output = subprocess.check_output(["sh", "-c", line], env=environment)
        assert json.loads(output)["passwords"] == [awkward] * 5


def test_measuring_shows_the_figures_and_the_plot_until_the_recipe_changes(page):
    enter_json(page, [{"type": "integers", "n": 6}])
    passwords(page)
    page.get_by_role("button", name="Measure").click()
    plot = page.get_by_role("img", name="guessing curve")
    expect(plot).to_be_visible()
    assert plot.evaluate("image => image.decode().then(() => image.naturalWidth)") > 0
    bits = f"{math.floor(60 * math.log2(10)) / 10} bits"
    expect(page.locator(".entropies .figure")).to_have_text([bits] * 4)
    # Half of a million guesses, at 100 an hour.
    expect(page.get_by_role("row", name="100 an hour")).to_contain_text("200 days")

    with page.expect_download() as download:
        page.get_by_role("button", name="Download for a report").click()
    assert "<svg" in download.value.path().read_text()

    page.get_by_label("Characters to keep out").fill("0")
    expect(plot).to_be_hidden()


@pytest.mark.parametrize("control", ["Cancel", "a PIN"])
def test_an_estimate_that_is_no_longer_wanted_stops(page, embedded_server, key, control):
    page.get_by_label("Draws").select_option("50 million")
    with page.expect_response("**/v1/estimates") as started:
        page.get_by_role("button", name="Measure").click()
    expect(page.get_by_role("progressbar")).to_be_visible()
    with page.expect_response(lambda reply: reply.request.method == "DELETE"):
        page.get_by_role("button", name=control).click()
    expect(page.get_by_role("progressbar")).to_be_hidden()

    with embedded_server.client(key) as api:
        job = started.value.headers["location"]
        wait_for(lambda: api.get(job).json()["status"] == "cancelled", seconds=30)
