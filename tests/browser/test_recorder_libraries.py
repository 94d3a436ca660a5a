"""`recordLogin` beside the libraries that real login forms are made with, as npm has them."""

import json
from urllib.parse import parse_qsl

import pytest

from tests.browser.keyboard import CONTROL
from tests.browser.recorder_page import RECORDER, load_recorder
from tests.browser.test_recorder_login import (
    NAME,
    PASSWORD,
    SINGLE_PAGE,
    lengths,
    open_form,
    sent,
    type_in,
)

NUMBER = "5551123455"


@pytest.fixture(scope="module")
def shared_tab(browser, bundles):
    page = load_recorder(browser.new_page())
    for name in ["forms.js", "components.js"]:
        page.add_script_tag(path=bundles / name)
    yield page
    page.close()


@pytest.fixture
def page(recorder_tab):
    return recorder_tab


def posted_samples(body):
    fields = [(name, value) for name, value in parse_qsl(body) if "sample" in name]
    assert [name for name, _ in fields] == ["sample", "username_sample"]
    samples = {name: json.loads(value) for name, value in fields}
    assert samples["sample"]["flags"] == []
    return samples


def test_jquery_serializes_the_samples_once(page):
    open_form(page)
    page.evaluate("""() => {
        bodies = [];
        jQuery(form).on("submit", () => { bodies.push(jQuery(form).serialize()); return false });
    }""")
    type_in(page, account="ada", secret="horse")
    page.dblclick("button")
    assert [lengths(posted_samples(body)) for body in page.evaluate("bodies")] == [(5, 3)]
    assert "down" not in page.evaluate("form.outerHTML")


def test_reacts_show_password_button_replaces_the_input(page):
    page.evaluate("""() => {
        window.recorder?.destroy();
        const h = React.createElement;
        function Login() {
            const [shown, show] = React.useState(false);
            const [value, setValue] = React.useState("");
            const onChange = (event) => setValue(event.target.value);
            const ref = React.useCallback((form) => { recorder = recordLogin(form) }, []);
            return h("form", { ref },
                h("input", { id: "account" }),
                h("input", { key: shown, type: shown ? "text" : "password", value, onChange }),
                h("button", { type: "button", onClick: () => show(!shown) }, "Show"));
        }
        document.body.innerHTML = "<div></div>";
        createRoot(document.body.firstChild).render(h(Login));
    }""")
    type_in(page, account="ada")
    for part in ["ho", "rs", "e"]:
        page.click("#account + input")
        page.keyboard.type(part)
        page.click("button")
    samples = page.evaluate("recorder.samples()")
    assert lengths(samples) == (5, 3) and samples["sample"]["flags"] == []


COMPONENTS = {
    "Shoelace": ("sl-input", "sl-button"),
    "Material": ("md-outlined-text-field", "md-filled-button"),
}


@pytest.mark.parametrize("options", ["{}", "{username: account, password: secret}"])
@pytest.mark.parametrize("library", COMPONENTS)
def test_web_components_are_as_plain_fields(page, library, options):
    field, button = COMPONENTS[library]
    inputs = f"""<{field} id="account" name="account"></{field}>
        <{field} id="secret" name="secret" type="password"></{field}>
        <{button} id="go" type="submit">Sign in</{button}>"""
    open_form(page, inputs, options)
    page.evaluate(SINGLE_PAGE)
    for name, text in [("account", "ada"), ("secret", "horse")]:
        page.locator(f"#{name} input").press_sequentially(text)
    page.dblclick("#go", delay=30)
    page.evaluate("now += 3001")
    page.click("#go")
    page.wait_for_function("sent.length > 1")
    assert sent(page) == [(5, 3), (None, None)]
    assert page.evaluate("sent[0].sample.flags") == []


def test_a_components_inner_inputs_may_be_named_and_two_enters_send_once(page):
    open_form(page, '<sl-input id="secret" type="password"></sl-input>')
    page.locator("#secret input[type=password]").focus()
    page.evaluate("recorder.destroy(); recorder = recordLogin(form, {password: secret.input}); 0")
    page.evaluate(SINGLE_PAGE)
    page.keyboard.type("horse\n\n", delay=20)
    assert sent(page) == [(5, None)]


MASKS = {
    "IMask": "IMask(account, {mask: '(000) 000-0000'})",
    "IMask, with a country code": "IMask(account, {mask: '+{1} (000) 000-0000'})",
    "IMask, with blanks": "IMask(account, {mask: '000 000 0000', lazy: false})",
    "Inputmask": "Inputmask('(999) 999-9999').mask(account)",
    "Inputmask, with a country code": "Inputmask('+44 999-999-9999').mask(account)",
}


@pytest.fixture(params=MASKS)
def masked(request, page):
    """The form, with the focus in a name that is a phone number."""
    open_form(page, f'<input id="account" type="tel">{PASSWORD}')
    page.evaluate(f"() => {{ {MASKS[request.param]} }}")
    page.click("#account", position={"x": 3, "y": 5})
    settle(page)
    return page


def settle(page):
    """Masks move the caret a moment later."""
    page.evaluate("new Promise((done) => setTimeout(done, 15))")


def name_sample(page):
    page.focus("#secret")
    return page.evaluate("recorder.samples().username_sample")


def test_a_masked_phone_number_gives_its_typed_digits(masked, keyboard):
    for key in [*NUMBER[:4], "9", "Backspace", *NUMBER[4:]]:
        keyboard.press(key)
        settle(masked)
    assert "".join(filter(str.isdigit, masked.input_value("#account"))).endswith(NUMBER)
    sample = name_sample(masked)
    assert sample["flags"] == []
    presses = [0, 1, 2, 3, 6, 7, 8, 9, 10, 11]
    expected = [(200 * n, 200 * n + 80, n == 6) for n in presses]
    assert [(round(k["down"]), round(k["up"]), "gap" in k) for k in sample["keys"]] == expected


def test_a_number_pasted_under_a_mask_is_flagged(masked, keyboard):
    masked.evaluate(f"""addEventListener("copy", (event) => {{
        event.clipboardData.setData("text/plain", "{NUMBER}");
        event.preventDefault();
    }}, {{ once: true }})""")
    keyboard.press("c", "v", modifiers=CONTROL)
    assert masked.input_value("#account").endswith(NUMBER[-4:])
    assert name_sample(masked)["flags"]


def test_turbo_draws_the_form_again_after_an_error_and_after_back(new_page, bundles):
    bodies = []
    head = """<!doctype html><meta charset="utf-8"><script src="/turbo.js"></script>
        <script type="module">import { recordLogin } from "/recorder.js";
            recordLogin(document.forms[0])</script>"""
    form = f'<form method="post" action="/login">{NAME}{PASSWORD}<button>Go</button></form>'

    def site(route):
        path = route.request.url.rpartition("/")[2]
        if path.endswith(".js"):
            return route.fulfill(path=RECORDER if path == "recorder.js" else bundles / path)
        if route.request.method == "POST":
            bodies.append(route.request.post_data)
        body = f"{form}<a href=/help>Tries: {len(bodies)}</a>" if path == "login" else "Help"
        status = 422 if route.request.method == "POST" else 200
        return route.fulfill(status=status, body=f"{head}<body>{body}", content_type="text/html")

    page = new_page()
    page.route("http://localhost/*", site)
    page.goto("http://localhost/login")
    page.evaluate("window.neverReloaded = true")
    for tries, password in enumerate(["horse", "pony", "stallion"], start=1):
        type_in(page, account="ada", secret=f"{password}\n")
        page.get_by_text(f"Tries: {tries}").wait_for()
        if tries == 2:
            page.click("a")
            page.get_by_text("Help").wait_for()
            page.go_back()
    assert [lengths(posted_samples(body)) for body in bodies] == [(5, 3), (4, 3), (8, 3)]
    assert page.evaluate("neverReloaded")
