"""The Better Auth example as it stands, on the real package."""

import json
import os

import pyotp
import pytest

from tests.browser.test_hosted_check import type_the_text
from tests.support.checkout import ROOT
from tests.support.checks import Checked
from tests.support.node import new_project
from tests.support.processes import Process, free_port, wait_for
from tests.support.requests import ok

EXAMPLE = ROOT / "examples/better-auth"
PASSWORD = "a long enough password"


class Visitor:
    """Signs up as it is made, and is then signed out."""

    def __init__(self, page, url, email):
        self.page, self.url, self.email = page, url, email
        self._send_password("Sign up")
        key = page.get_by_text("authenticator app").text_content().split()[-1]
        self.authenticator = pyotp.TOTP(key)
        self.give_code()
        self.id = self.session()["user"]["id"]
        self.sign_out()

    def sign_in(self):
        with self.page.expect_navigation(url=lambda url: "/check/" in url or "/code" in url):
            self._send_password("Sign in")

    def give_code(self):
        self.page.get_by_label("Code").fill(self.authenticator.now())
        self.page.get_by_role("button", name="Confirm").click()
        self.page.get_by_text("Signed in as").wait_for()

    def post_code(self, code):
        path, origin = f"{self.url}/api/auth/two-factor/verify-totp", {"Origin": self.url}
        return self.page.request.post(path, data={"code": code}, headers=origin).status

    def sign_out(self):
        with self.page.expect_navigation():
            self.page.get_by_role("button", name="Sign out").click()

    def session(self):
        return self.page.request.get(f"{self.url}/api/auth/get-session").json()

    def _send_password(self, button):
        self.page.goto(self.url)
        self.page.get_by_label("Email").fill(self.email)
        self.page.get_by_label("Password").fill(PASSWORD)
        self.page.get_by_role("button", name=button).click()


@pytest.fixture
def example(tmp_path, shared_cache, embedded_site):
    """The site's address, its Watchword, and a client with its key."""
    project, port = new_project(tmp_path, shared_cache), free_port()
    wanted = json.loads((EXAMPLE / "package.json").read_text())["dependencies"]["better-auth"]
    assert f'"better-auth": "{wanted}"' in (project / "package.json").read_text()
    for name in ("server.js", "watchword.js", "page.html"):
        # A busy machine may need longer than the client's default.
        code = (EXAMPLE / name).read_text()
        (project / name).write_text(code.replace("_KEY),", "_KEY, { timeoutMs: 120000 }),"))
    server, key = embedded_site.serve(), embedded_site.new_key()
    settings = {"WATCHWORD_URL": server.url, "WATCHWORD_API_KEY": key, "PORT": str(port)}
    node = Process(["node", "server.js"], os.environ | settings, project)
    try:
        wait_for(lambda: "Open" in node.output or node.popen.poll() is not None)
        assert node.popen.poll() is None, node.output
        with server.client(key) as api:
            ok(api.put("/v1/policy", json={"challenge_length": 30}))
            yield f"http://localhost:{port}", server, api
    finally:
        node.kill()


def test_typing_stands_in_for_the_code_until_it_fails_or_watchword_is_down(example, page):
    url, server, api = example
    visitor = Visitor(page, url, "owner@example.com")
    user = Checked(api, visitor.id)

    def type_texts(count):
        for _ in range(count):
            type_the_text(page)
            with page.expect_navigation():
                page.keyboard.press("Enter")

    def asked_for_the_code():
        page.wait_for_url(f"{url}/code")
        return visitor.session() is None

    visitor.sign_in()
    page.get_by_role("button", name="I agree").click()
    type_texts(5)
    assert asked_for_the_code()
    assert visitor.post_code("wrong") == 401
    visitor.give_code()
    assert user.texts_held() == 5

    user.pass_any_typing()
    visitor.sign_out()
    visitor.sign_in()
    type_texts(1)
    page.get_by_text("Signed in as owner@example.com").wait_for()

    visitor.sign_out()
    visitor.sign_in()
    page.get_by_role("button", name="Use my second factor instead").click()
    assert asked_for_the_code()
    assert [visitor.post_code("wrong") for _ in range(3)] == [401] * 3
    visitor.sign_in()
    type_texts(1)
    assert asked_for_the_code()
    history = user.get("/verifications")["verifications"]
    assert [(it["reason"], it["genuine"]) for it in history] == [
        *(("factor_due", None), ("declined", False), (None, None), ("not_enrolled", True))
    ]

    server.kill()
    visitor.sign_in()
    assert asked_for_the_code()
    visitor.give_code()


def test_a_right_code_for_another_account_confirms_nothing(example, new_page):
    url, _, api = example
    victim, thief = (Visitor(new_page(), url, f"{it}@example.com") for it in ("victim", "thief"))
    for visitor in (victim, thief):
        visitor.sign_in()
        visitor.page.get_by_role("button", name="Use my second factor instead").click()
        visitor.page.wait_for_url(f"{url}/code")
    thief.give_code()
    # The thief knows the victim's password, and so can have that sign-in open too.
    thief.page.context.add_cookies(
        [it for it in victim.page.context.cookies() if "two_factor" in it["name"]]
    )
    assert thief.post_code(thief.authenticator.now()) == 200
    [attempt] = Checked(api, victim.id).get("/verifications")["verifications"]
    assert attempt["genuine"] is None
