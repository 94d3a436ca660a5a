"""Runs the code of docs/integration.md as it stands."""

import functools
from types import SimpleNamespace

import pytest
import watchword_client
from fastapi import FastAPI, Request
from fastapi.responses import HTMLResponse

from tests.examples.running import serving
from tests.support.checkout import ROOT, blocks
from tests.support.hands import Hand

GUIDE = ROOT / "docs" / "integration.md"


def code(language):
    return "\n".join(blocks(GUIDE, language))


@pytest.fixture
def guide(embedded_server, monkeypatch):
    """What the guide's Python defines."""
    monkeypatch.setenv("WATCHWORD_URL", embedded_server.url)
    monkeypatch.setenv("WATCHWORD_API_KEY", embedded_server.new_key())
    patient = functools.partial(watchword_client.Watchword, timeout_s=120)
    monkeypatch.setattr(watchword_client, "Watchword", patient)
    exec(code("python"), names := {})
    return SimpleNamespace(**names)


@pytest.fixture
def type_into_form(page, keyboard, embedded_server):
    """Serves the guide's form from another origin. The function returns the fields it posts."""
    site, posted = FastAPI(), []
    form = code("html").replace("http://127.0.0.1:8000", embedded_server.url)

    @site.api_route("/login", methods=["GET", "POST"])
    async def login(request: Request):
        posted.append(dict(await request.form()))
        return HTMLResponse(form)

    def type_into_form(typist):
        page.focus("[name=password]")
        keyboard.play("lumberjack", [(key["down"], key["up"]) for key in typist.sample()["keys"]])
        with page.expect_navigation():
            page.click("button")
        return posted[-1]

    with serving(site) as url:
        page.goto(f"{url}/login")
        yield type_into_form


@pytest.mark.parametrize("ending", ["password_changed", "account_deleted_or_consent_withdrawn"])
def test_five_confirmed_logins_replace_the_second_factor_until_the_profile_ends(
    guide, type_into_form, ending
):
    owner, other = Hand(seed=1), Hand(seed=2, interval_ms=400, hold_ms=150)
    session = {}

    def asked(typist):
        return guide.needs_second_factor("u1", type_into_form(typist), "laptop", session)

    for _ in range(5):
        assert asked(owner)
        guide.second_factor_finished(session, passed=True)
    assert not asked(owner)
    assert asked(other)
    getattr(guide, ending)("u1")
    assert asked(owner)


def test_a_password_is_suggested(guide):
    assert len(guide.suggested_password()) >= 20
