"""A fresh Django project that follows the package's README, with the package as pip installs it."""

import contextlib
import json
import os
import subprocess
import sys
import time
import uuid
from urllib.parse import parse_qsl

import httpx
import pyotp
import pytest
from watchword_client import Watchword

from tests.browser.logins import hands_for, submit, type_login
from tests.django_package.project import PACKAGE, add, start_project
from tests.support.checkout import ROOT
from tests.support.processes import NO_CERTIFICATES, Process, free_port, wait_for
from tests.support.writers import Writer

NAME, PASSWORD = "lovelace", "qz7-marble"
STRICT_POLICY = """
from csp.constants import NONCE
MIDDLEWARE += ["csp.middleware.CSPMiddleware"]
CONTENT_SECURITY_POLICY = {"DIRECTIVES": {"script-src": [NONCE]}}
"""


@pytest.fixture
def watchword(embedded_server, app):
    with Watchword(embedded_server.url, embedded_server.new_key(app), timeout_s=120) as client:
        yield client


@pytest.fixture(scope="module")
def app():
    return uuid.uuid4().hex


@pytest.fixture(scope="module")
def shop_url(embedded_server, app, tmp_path_factory):
    """It allows only scripts that have its nonce."""
    tmp_path = tmp_path_factory.mktemp("shop")
    install = ["install", "--no-deps", "--no-index", "--no-build-isolation", "--target=packages"]
    pip = [sys.executable, "-m", "pip", *install, PACKAGE, ROOT / "clients/python"]
    subprocess.run(pip, cwd=tmp_path, check=True, capture_output=True)
    start_project(tmp_path)
    add(tmp_path, "settings.py", STRICT_POLICY)
    environment = os.environ | {
        "PYTHONPATH": str(tmp_path / "packages"),
        "WATCHWORD_URL": embedded_server.url,
        "WATCHWORD_API_KEY": embedded_server.new_key(app, scopes=["keystrokes"]),
    }
    manage = [sys.executable, "manage.py"]
    subprocess.run([*manage, "migrate"], cwd=tmp_path, env=environment, check=True)
    address = f"127.0.0.1:{free_port()}"
    process = Process([*manage, "runserver", "--noreload", address], environment, tmp_path)

    def answers():
        assert process.popen.poll() is None, process.output
        with contextlib.suppress(httpx.TransportError):
            return httpx.get(f"http://{address}/", verify=NO_CERTIFICATES).is_success

    try:
        wait_for(answers)
        yield f"http://{address}"
    finally:
        process.kill()


class Customer:
    """Signs up, turns typing recognition on, and adds an authenticator."""

    def __init__(self, page, shop_url, watchword, name):
        self.page, self.shop_url = page, shop_url
        others = {each.user for each in watchword.users()}
        self.find_id = lambda: next(it.user for it in watchword.users() if it.user not in others)
        page.goto(f"{shop_url}/accounts/signup/")
        for field, text in {"username": name, "password1": PASSWORD, "password2": PASSWORD}.items():
            page.fill(f"[name={field}]", text)
        assert submit(page, "Sign Up") == "Typing recognition is off"
        assert submit(page, "Turn on") == "Typing recognition is on"
        page.goto(f"{shop_url}/accounts/2fa/totp/activate/")
        page.fill("[name=password]", PASSWORD)
        submit(page, "Confirm")
        totp = pyotp.TOTP(page.input_value("#authenticator_secret"))
        self.codes = (totp.at(time.time() + 30 * step) for step in range(20))
        self.give_code("Activate")

    def open_login(self):
        self.page.context.clear_cookies(name="sessionid")
        self.page.goto(f"{self.shop_url}/accounts/login/")
        wait_for_recorder(self.page)

    def give_code(self, button):
        self.page.fill("[name=code]", next(self.codes))
        return submit(self.page, button)

    def check_typing_only(self):
        self.page.goto(self.shop_url)
        assert self.page.inner_text("body") == "One factor."
        for path in ("/admin/", "/payout/"):
            self.page.goto(self.shop_url + path)
            assert self.page.inner_text("h1") == "Confirm Access"
        self.give_code("Confirm")
        assert self.page.inner_text("body") == "Paid."


def wait_for_recorder(page):
    page.wait_for_selector("form [name=sample]", state="attached")


def test_a_user_signs_up_enrols_skips_the_code_and_still_needs_it_to_pay(
    page, keyboard, shop_url, watchword
):
    def log_in(hands, borrowed=False):
        customer.open_login()
        type_login(page, keyboard, {"[name=login]": NAME, "[name=password]": PASSWORD}, hands)
        page.get_by_label("shared or borrowed").set_checked(borrowed)
        return submit(page, "Sign In")

    customer, owner = Customer(page, shop_url, watchword, NAME), hands_for(1)
    assert log_in(owner) == "Two-Factor Authentication"
    customer.give_code("Sign In")
    # That taught both fields. Four more logins would only repeat it, so the API stands in for them.
    user = customer.find_id()
    name_and_password = sorted(each.phrase for each in watchword.profiles(user))
    for phrase, hand in zip(name_and_password, owner, strict=True):
        watchword.enroll(user, hand.samples(4), phrase=phrase)
    assert log_in(owner) == "Typing recognition is on"
    assert "Chrome, Linux (this browser)" in page.inner_text("body")
    customer.check_typing_only()

    # The same browser and the right password: only the rhythm differs.
    assert log_in(hands_for(2, interval_ms=400, hold_ms=150)) == "Two-Factor Authentication"
    assert log_in(owner, borrowed=True) == "Two-Factor Authentication"
    assert watchword.devices(user) == []


def test_a_user_whose_password_is_filled_in_types_a_sentence_or_takes_the_code(
    page, keyboard, shop_url, watchword
):
    def autofill():
        customer.open_login()
        page.fill("[name=login]", "hopper")
        page.fill("[name=password]", PASSWORD)
        assert submit(page, "Sign In") == "Type a sentence"

    def type_sentence():
        text = page.inner_text(".watchword-text")
        keyboard.play(text, [(key["down"], key["up"]) for key in writer.sample(text)["keys"]])
        return submit(page, "Continue")

    customer, writer = Customer(page, shop_url, watchword, "hopper"), Writer(0)
    autofill()
    assert type_sentence() == "Two-Factor Authentication"
    customer.give_code("Sign In")
    user = customer.find_id()
    texts = [writer.sentence() for _ in range(4)]
    assert watchword.enroll(user, list(map(writer.sample, texts)), texts=texts).samples == 5

    autofill()
    assert type_sentence() == "Typing recognition is on"
    customer.check_typing_only()

    autofill()
    page.wait_for_selector(".watchword-decline")
    assert submit(page, "Use my second factor") == "Two-Factor Authentication"
    page.go_back()
    assert page.inner_text("h1") == "Two-Factor Authentication"


def test_the_login_page_is_recorded_each_time_that_turbo_draws_it(new_page, shop_url, bundles):
    def show(heading, how):
        how()
        page.get_by_role("heading", name=heading).wait_for()
        page.wait_for_selector("html:not([data-turbo-preview]):not([aria-busy])")

    def posted():
        wait_for_recorder(page)
        page.locator("[name=login]").clear()
        page.locator("[name=login]").press_sequentially("ada")
        page.locator("[name=password]").press_sequentially("horse")
        page.get_by_label("shared or borrowed").check()
        body = page.evaluate("String(new URLSearchParams(new FormData(document.forms[0])))")
        return [
            len(json.loads(value)["keys"]) if "sample" in name else value
            for name, value in sorted(parse_qsl(body))
            if "sample" in name or "shared" in name
        ]

    page = new_page(bypass_csp=True)
    page.goto(f"{shop_url}/accounts/signup/")
    page.add_script_tag(path=bundles / "turbo.js")
    for how in [page.get_by_role("link", name="Sign In").first.click] * 2 + [page.go_back]:
        show("Sign In", how)
        assert posted() == [5, 3, "on"]
        show("Sign Up", page.get_by_role("link", name="Sign Up").first.click)
    assert page.evaluate("Boolean(window.Turbo)"), "the page was loaded afresh"
