"""Steps of words: their defaults and options, and the user's own lists and texts."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.playground.helpers import PATIENCE_MS, add_step, at, build, passwords, reload
from tests.support.processes import wait_for

ANIMALS = {"otter", "heron", "vole"}


pytestmark = pytest.mark.usefixtures("opened")


def words_drawn(page):
    page.get_by_label("How many").select_option("20")
    return {word for password in passwords(page) for word in password.split(" ")}


def step_line(page):
    return at(page, "pipeline[0]").locator("summary").first


def upload(field, name, content):
    with field.page.expect_file_chooser() as choosing:
        field.get_by_role("button", name="Upload a file").click()
    choosing.value.set_files({"name": name, "mimeType": "text/plain", "buffer": content})


def test_words_and_then_camel_case_give_camel_case(page):
    build(page, "words", "case")
    # Four of EFF's words have a hyphen of their own.
    assert all(re.fullmatch("([A-Z][a-z-]+){4}", password) for password in passwords(page))


def test_a_space_as_separator_can_be_seen_and_told_from_nothing(page):
    build(page, "words")
    separator = at(page, "pipeline[0].separator")
    expect(separator.get_by_text("␣")).to_be_visible()
    expect(step_line(page)).to_contain_text('"␣"')

    separator.get_by_role("textbox").fill("")
    expect(separator.get_by_text("␣")).to_have_count(0)
    assert not any(" " in password for password in passwords(page))


def test_the_filters_and_the_case_of_each_word_reach_the_request(page):
    build(page, "words")
    at(page, "pipeline[0].list").get_by_role("combobox").select_option("friendly")
    page.get_by_text("More options").click()
    for name in ["min_length", "max_length"]:
        at(page, f"pipeline[0].{name}").get_by_role("spinbutton").fill("4")
    case = at(page, "pipeline[0].case").get_by_role("combobox")
    case.select_option("upper")
    assert all(re.fullmatch("[A-Z]{4}", word) for word in words_drawn(page))
    case.select_option(label="not set")
    assert all(re.fullmatch("[a-z]{4}", word) for word in words_drawn(page))


def test_typed_words_and_a_list_each_give_way_to_the_other(page):
    page.get_by_role("radio", name="default").check()
    step_line(page).click()
    menu = at(page, "pipeline[0].list").get_by_role("combobox")
    box = at(page, "pipeline[0].words").get_by_role("textbox")
    box.press_sequentially("ox, ox")
    assert all(password.startswith("Ox-ox-ox-ox-ox-") for password in passwords(page))
    expect(menu.locator(":checked")).to_have_text("The words typed below")

    menu.select_option("eff_short")
    assert not any(password.startswith("Ox-ox-") for password in passwords(page))
    expect(box).to_be_empty()
    page.get_by_role("button", name="Bring it back").click()
    expect(box).to_have_value("ox\nox")


@pytest.mark.parametrize(
    "pasted",
    ["1 - otter\n2 - heron\n3 - vole\n", "otter, heron, vole", "a. otter,\nb. heron,\nc. vole"],
)
def test_a_pasted_list_loses_its_numbers_and_commas(page, pasted):
    build(page, "words")
    field = at(page, "pipeline[0].words")
    page.evaluate("text => navigator.clipboard.writeText(text)", pasted)
    field.get_by_role("textbox").press("ControlOrMeta+v")
    expect(field.get_by_role("status")).to_have_text("Read 3 words.")
    expect(field.get_by_role("textbox")).to_have_value("otter\nheron\nvole")
    assert words_drawn(page) == ANIMALS


def test_an_uploaded_list_goes_by_its_name_until_it_is_deleted(page, api):
    name = "<i>beasts & co.txt"
    build(page, "words")
    field = at(page, "pipeline[0].list")
    upload(field, name, "otter\r\nheron\r\notter\r\nvole\r\n".encode("utf-16"))
    expect(field.get_by_role("status")).to_have_text("Read 3 words. Left out: duplicate (line 3).")
    assert words_drawn(page) == ANIMALS

    reload(page)
    step_line(page).click()
    expect(field.locator(":checked")).to_have_text(f"{name} · 3 words")
    expect(step_line(page)).to_contain_text(name)
    expect(page.locator("#tree")).to_contain_text(name)
    assert "wordlist_" not in page.locator("#steps").inner_text()

    page.get_by_role("button", name="Measure").click()
    with page.expect_download(timeout=PATIENCE_MS) as download:
        page.get_by_role("button", name="Download for a report").click(timeout=PATIENCE_MS)
    saved = download.value.path().read_text()
    assert ("beasts" in saved, "wordlist_" in saved) == (True, False)

    field.get_by_role("button", name="Delete this upload").click()
    page.get_by_role("dialog").get_by_role("button", name="Delete").click()
    expect(field.locator(":checked")).to_contain_text("eff_long")
    expect(field.get_by_role("status")).to_contain_text("now uses: eff_long")
    assert api.get("/v1/wordlists").json()["wordlists"] == []


def upload_slowly(page):
    """Returns the request, which waits until it is continued."""
    held = []
    page.route("**/v1/wordlists?*", lambda route: held.append(route))
    upload(at(page, "pipeline[0].list"), "beasts.txt", "\n".join(ANIMALS).encode())
    wait_for(lambda: page.wait_for_timeout(10) or held)
    return held[0]


def test_a_file_is_used_though_the_steps_changed_while_it_was_read(page):
    build(page, "words")
    request = upload_slowly(page)
    add_step(page, "integers")
    page.get_by_role("button", name="Move down: pipeline[0]").click()
    status = at(page, "pipeline[1].list").get_by_role("status")
    expect(status).to_have_text("Reading beasts.txt…")
    request.continue_()
    expect(status).to_have_text("Read 3 words.")
    assert {word.strip("0123456789") for word in words_drawn(page)} == ANIMALS


def test_a_file_whose_step_has_gone_says_where_to_find_it(page):
    build(page, "words")
    request = upload_slowly(page)
    page.get_by_role("radio", name="uuid4").check()
    request.continue_()
    expect(page.locator("#loss-bar")).to_contain_text("beasts.txt is uploaded")
    expect(page.get_by_role("radio", name="uuid4")).to_be_checked()


def test_a_file_that_is_not_utf_8_is_read_in_the_charset_that_one_names(page):
    build(page, "words")
    field = at(page, "pipeline[0].list")
    upload(field, "mots.txt", "café\r\ncœur\r\n".encode("windows-1252"))
    field.get_by_label("Charset").select_option("windows-1252")
    field.get_by_role("button", name="Read it as this").click()
    expect(field.get_by_role("status")).to_have_text("Read 2 words.")
    assert words_drawn(page) == {"café", "cœur"}


def test_a_file_that_is_refused_says_why_until_a_good_one_follows(page):
    build(page, "text_phrase")
    field = at(page, "pipeline[0].text_id")
    upload(field, "tale.txt", b"%PDF-1.7")
    expect(field.get_by_role("alert")).to_contain_text("plain text")

    upload(field, "tale.txt", b"Otters juggle teapots daily.")
    expect(field.get_by_role("status")).to_have_text("Read 1 sentence.")
    expect(field.get_by_role("alert")).to_be_empty()
    assert {password.lower() for password in passwords(page)} == {"otters juggle teapots"}


def test_a_design_uses_the_list_that_is_chosen_for_it(page):
    page.get_by_role("radio", name="Automatic").check()
    page.get_by_label("Bits it must prove").fill("10")
    upload(at(page, "list"), "beasts.txt", "\n".join(ANIMALS).encode())
    expect(at(page, "list").get_by_role("status")).to_have_text("Read 3 words.")
    assert all(len(re.findall("|".join(ANIMALS), each.lower())) > 1 for each in passwords(page))

    page.get_by_role("radio", name="uuid4").check()
    assert {len(password) for password in passwords(page)} == {36}
    expect(at(page, "list")).to_be_hidden()
