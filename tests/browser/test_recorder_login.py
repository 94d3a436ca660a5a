"""`recordLogin`: both fields of a form, sent once."""

import json
from urllib.parse import parse_qs

import pytest

from tests.browser.recorder_page import show

NAME = '<input id="account" name="account">'
PASSWORD = '<input id="secret" name="secret" type="password">'
SINGLE_PAGE = """() => {
    window.sent = [];
    form.onsubmit = (event) => { event.preventDefault(); sent.push(recorder.samples()) };
}"""


def open_form(page, inputs=f"{NAME}{PASSWORD}<button>Sign in</button>", options="{}"):
    form = f'<form id="form" method="post" action="/session">{inputs}</form>'
    # Time passes only when a test says so.
    show(
        page, form, f"recorder = recordLogin(form, {options}); now = 0; performance.now = () => now"
    )


def type_in(page, **texts):
    for field, text in texts.items():
        page.focus(f"#{field}")
        page.keyboard.type(text)


def lengths(samples):
    """How many keys the password's sample has, and the user name's."""
    both = samples["sample"], samples["username_sample"]
    return tuple(sample and len(sample["keys"]) for sample in both)


def sent(page):
    return [lengths(samples) for samples in page.evaluate("sent")]


@pytest.fixture
def page(recorder_tab):
    return recorder_tab


@pytest.fixture
def single_page(page):
    """A form that its script sends, filled in."""
    open_form(page)
    page.evaluate(SINGLE_PAGE)
    type_in(page, account="ada", secret="horse")
    return page


def test_a_double_click_posts_both_samples_once(page):
    posted = []

    def answer(route):
        posted.append({k: json.loads(v[0]) for k, v in fields(route).items() if "sample" in k})
        # With 204 the browser stays on the form, as it does while a slow server thinks.
        route.fulfill(status=204)

    def fields(route):
        return parse_qs(route.request.post_data)

    open_form(page)
    page.route("**/session", answer)
    type_in(page, account="ada", secret="horse")
    page.dblclick("button", delay=150)
    type_in(page, secret="!")
    with page.expect_response("**/session"):
        page.click("button")
    assert [lengths(samples) for samples in posted] == [(5, 3), (6, 3)]


@pytest.mark.parametrize("button", ["", "<input type='submit'>"])
def test_a_second_enter_is_the_same_attempt(page, button):
    open_form(page, PASSWORD + button)
    page.evaluate(SINGLE_PAGE)
    type_in(page, secret="horse\n\n")
    assert sent(page) == [(5, None)]


def test_a_later_click_is_sent_without_the_typing_that_was_used(single_page):
    single_page.click("button")
    single_page.evaluate("now += 3001")
    single_page.click("button")
    type_in(single_page, secret="!\n")
    assert sent(single_page) == [(5, 3), (None, None), (6, 3)]


def test_a_code_typed_into_the_same_form_is_sent_at_once_and_replays_nothing(single_page):
    single_page.click("button")
    single_page.evaluate("form.insertAdjacentHTML('beforeend', '<input id=code>')")
    type_in(single_page, code="123456\n")
    assert sent(single_page) == [(5, 3), (None, None)]


def test_the_same_password_filled_in_again_is_not_new_typing(single_page):
    single_page.click("button")
    single_page.evaluate("secret.dispatchEvent(new Event('input', { bubbles: true }))")
    single_page.click("button")
    assert sent(single_page) == [(5, 3), (None, None)]


def test_another_button_is_not_a_double_click(single_page):
    single_page.evaluate("form.insertAdjacentHTML('beforeend', '<button id=help>Help</button>')")
    single_page.click("button")
    single_page.click("#help")
    assert len(sent(single_page)) == 2


@pytest.mark.parametrize("again", ["form.requestSubmit()", "form.querySelector('button').click()"])
def test_a_script_may_hold_a_submission_back_and_make_it_again(single_page, again):
    single_page.click("button")
    single_page.evaluate(again)
    assert sent(single_page) == [(5, 3), (5, 3)]


def test_a_click_that_validation_stops_does_not_use_the_typing(single_page):
    single_page.evaluate("secret.setCustomValidity('no')")
    single_page.click("button")
    single_page.evaluate("secret.setCustomValidity('')")
    single_page.click("button")
    assert sent(single_page) == [(5, 3)]


def test_after_destroy_the_form_is_as_it_was(single_page):
    single_page.evaluate("recorder.destroy()")
    single_page.dblclick("button")
    assert len(sent(single_page)) == 2
    assert single_page.evaluate("[...new FormData(form).keys()]") == ["account", "secret"]


@pytest.mark.parametrize(
    ("inputs", "options", "expected"),
    [
        (f"<input>{NAME}<input type='hidden'>{PASSWORD}<input>", "{}", (5, 3)),
        (f"<input id='account' autocomplete='username webauthn'><input>{PASSWORD}", "{}", (5, 3)),
        (f"{NAME}<input id='secret' autocomplete='current-password'>", "{}", (5, 3)),
        (f"<input id='secret'>{NAME}", "{password: secret, username: account}", (5, 3)),
        (f"{NAME}{PASSWORD}", "{username: null}", (5, None)),
    ],
    ids=["by place", "by autocomplete", "password shown", "named", "password alone"],
)
def test_the_fields_are_found_or_named(page, inputs, options, expected):
    open_form(page, inputs, options)
    type_in(page, account="ada", secret="horse")
    assert lengths(page.evaluate("recorder.samples()")) == expected


class TestAFormThatChanges:
    @pytest.mark.parametrize(
        "swap",
        [
            "secret.replaceWith(Object.assign(secret.cloneNode(), {type: 'text'}))",
            "secret.outerHTML = `<input value=${secret.value}>`",
            "secret.outerHTML = `<p><input name=secret value=${secret.value}></p>`",
            """secret.insertAdjacentHTML('afterend', `<input value=${secret.value}>`);
            secret.hidden = true;
            secret.nextSibling.oninput = ({ target }) => secret.value = target.value""",
            "form.innerHTML = `<input value=ada><input value=${secret.value}>`",
            "form.replaceWith(form.cloneNode(true))",
        ],
        ids=["clone", "nameless", "moved", "twin", "all inputs", "whole form"],
    )
    def test_a_password_that_is_shown_halfway_keeps_every_key(self, page, keyboard, swap):
        open_form(page)
        type_in(page, account="ada")
        page.focus("#secret")
        keyboard.press(*"hor")
        page.evaluate(f"() => {{ {swap} }}")
        page.locator("input:visible").last.focus()
        keyboard.press("End", *"se")
        samples = page.evaluate("recorder.samples()")
        assert lengths(samples) == (5, 3) and samples["sample"]["flags"] == []
        assert [round(key["up"]) for key in samples["sample"]["keys"]] == [80, 280, 480, 880, 1080]

    def test_an_empty_password_may_be_shown_before_any_typing(self, page):
        open_form(page)
        page.evaluate("secret.outerHTML = '<input id=shown>'")
        type_in(page, account="ada", shown="horse")
        assert lengths(page.evaluate("recorder.samples()")) == (5, 3)

    def test_the_password_may_take_the_names_place_in_a_second_step(self, page):
        open_form(page, '<input id="account" name="account" autocomplete="username">')
        type_in(page, account="ada")
        page.evaluate(f"account.outerHTML = `{PASSWORD}`")
        type_in(page, secret="horse")
        assert lengths(page.evaluate("recorder.samples()")) == (5, 3)

    def test_a_code_that_takes_the_passwords_place_is_not_recorded(self, single_page):
        single_page.evaluate("secret.hidden = true; secret.value = ''")
        single_page.evaluate("secret.insertAdjacentHTML('afterend', '<input id=code name=code>')")
        type_in(single_page, code="123456")
        assert lengths(single_page.evaluate("recorder.samples()")) == (0, 3)

    def test_typing_that_was_sent_does_not_vouch_for_the_next_drawing(self, single_page):
        single_page.click("button")
        single_page.evaluate("form.replaceWith(form.cloneNode(true)); secret.value = ''")
        single_page.evaluate(SINGLE_PAGE)
        type_in(single_page, secret="pony\n")
        assert sent(single_page) == [(4, 0)]

    def test_another_form_is_left_alone(self, page):
        open_form(page)
        page.evaluate(f"form.outerHTML = `<form id=form action=/signup>{PASSWORD}</form>`")
        type_in(page, secret="horse")
        assert page.evaluate("[...new FormData(form).keys()]") == ["secret"]

    def test_a_second_call_for_one_form_adds_nothing_twice(self, page):
        open_form(page)
        page.evaluate("() => { first = recorder; recorder = recordLogin(form) }")
        type_in(page, account="ada", secret="horse")
        for script in ["", "first.destroy(); account.focus();"]:
            values = page.evaluate(f"{script} [...form.elements].slice(3).map(e => e.value)")
            assert [len(json.loads(value)["keys"]) for value in values] == [5, 3]


CLOSED = """inner = secret.attachShadow({ mode: "closed" })
    .appendChild(Object.assign(document.createElement("input"), { type: "password" }))"""


def test_a_field_in_a_closed_shadow_root_is_recorded_when_it_is_named(page):
    open_form(page, "<p id=secret></p><button>Sign in</button>", f"{{password: {CLOSED}}}")
    page.evaluate(SINGLE_PAGE)
    page.evaluate("inner.focus()")
    page.keyboard.type("horse")
    page.dblclick("button")
    assert sent(page) == [(5, None)]


@pytest.mark.parametrize(
    ("password", "script"),
    [
        ("<p id=secret></p>", CLOSED),
        (PASSWORD, "secret.outerHTML = '<p><input></p>'; inner = form.querySelector('p input')"),
    ],
    ids=["out of reach", "replaced by a stranger"],
)
def test_what_cannot_be_recorded_is_flagged_and_said_once(page, password, script):
    open_form(page, NAME + password)
    page.evaluate("() => { warnings = []; console.warn = (text) => warnings.push(text) }")
    type_in(page, account="ada", secret="hor")
    page.evaluate(f"{script}; inner.focus()")
    page.keyboard.type("se")
    for _ in range(2):
        assert json.loads(page.evaluate("new FormData(form).get('sample')"))["flags"]
    [warning] = page.evaluate("warnings")
    assert "cannot record" in warning
