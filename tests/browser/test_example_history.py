"""Back and reload on each of the example's forms, in Chromium and Firefox."""

import pytest

from tests.browser.tabs import ChromiumTab, firefox_tab
from tests.examples.running import running_example
from tests.examples.visitor import PASSWORD, sign_up

ALERT, STATUS = "[role=alert]", "[role=status]"


@pytest.fixture(scope="module", params=["Chromium", "Firefox"])
def tab(request, browser, tmp_path_factory):
    if request.param == "Firefox":
        with firefox_tab(tmp_path_factory.mktemp("firefox")) as tab:
            yield tab
    else:
        with browser.new_context() as context:
            yield ChromiumTab(context.new_page())


@pytest.fixture
def example(embedded_server, tmp_path):
    with running_example(embedded_server, tmp_path) as example:
        yield example


def reloads_cleanly(tab):
    heading = tab.text("h1")
    tab.reload()
    return tab.text("h1") == heading and not tab.text(ALERT)


def back_to(tab, heading):
    """Browsers differ in whether an error adds a step. Each on the way must be the site's own."""
    for _ in range(4):
        tab.back()
        assert tab.text("header").startswith("Example login") and not tab.text(ALERT)
        if tab.text("h1") == heading:
            return
    pytest.fail(f"Back never came to {heading!r}")


def test_back_shows_the_suggested_password_that_was_set(tab, example):
    tab.open(f"{example.url}/signup")
    first = tab.text("#suggestion")
    assert reloads_cleanly(tab) and tab.text("#suggestion") == first
    tab.send("Continue", name="ada", password=first)
    back_to(tab, "Create an account")
    assert tab.text("#suggestion") == first
    tab.forward()
    secret = tab.text("#secret")
    tab.send("Create my account", code="12345")
    assert tab.text(ALERT) and reloads_cleanly(tab) and tab.text("#secret") == secret
    tab.send("Create my account", code=example.next_code(secret))
    back_to(tab, "Create an account")
    assert tab.text("#suggestion") == first and "signed in as ada" in tab.text(STATUS)

    tab.open(f"{example.url}/password")
    second = tab.text("#suggestion")
    tab.send("Change password", password=first, new_password=second, code="12345")
    tab.send("Change password", code=example.next_code(secret))
    assert tab.text(STATUS) == "Your password is changed."
    back_to(tab, "Change your password")
    assert reloads_cleanly(tab) and tab.text("#suggestion") == second != first
    assert "the password that you set" in tab.text("form")


def test_back_and_reload_send_nothing_again(tab, example):
    ada = sign_up(example)
    tab.open(f"{example.url}/login")
    tab.send("Sign in", name="ada", password="not her password")
    assert tab.text(ALERT) and reloads_cleanly(tab)
    tab.send("Sign in", name="ada", password=PASSWORD)
    assert tab.text("h1") == "Type a sentence" and reloads_cleanly(tab)
    tab.send("Use a code instead")
    # One more wrong code would start a wait.
    for _ in range(4):
        tab.send("Confirm", code="12345")
    assert "wrong" in tab.text(ALERT) and reloads_cleanly(tab)
    tab.send("Confirm", code=ada.code())
    back_to(tab, "Hello, ada")

    for button, says in [("Forget all browsers", "forgotten"), ("Turn off and erase", "erased")]:
        tab.send(button)
        assert says in tab.text(STATUS) and reloads_cleanly(tab)
    tab.send("Turn on")
    back_to(tab, "Hello, ada")
    assert tab.text("h2") == "Typing recognition is on"
    assert [sent.method for sent, _ in example.line.exchanges].count("DELETE") == 2

    tab.send("Sign out")
    back_to(tab, "Sign in")
    tab.send("Sign in", name="ada", password=PASSWORD)
    tab.send("Use a code instead")
    tab.send("Confirm", code=ada.code())
    tab.open(f"{example.url}/delete")
    tab.send("Delete my account", password="not her password", code=ada.code())
    assert "current password" in tab.text(ALERT) and reloads_cleanly(tab)
    tab.send("Delete my account", password=PASSWORD, code=ada.code())
    assert reloads_cleanly(tab)
    back_to(tab, "Your account is deleted")
