"""The Auth0 Action, between a stand-in for Auth0 and a real Watchword."""

import json
import shutil
import socket
from pathlib import Path

import httpx
import pytest

from tests.support.checkout import ROOT, blocks
from tests.support.checks import Browser, Checked
from tests.support.node import run
from tests.support.processes import free_port

FOLDER = ROOT / "examples/auth0"
MFA = {"mfa": {"provider": "any", "allowRememberBrowser": False}}


class Tenant:
    def __init__(self, url, key):
        self.event = {
            "secrets": {"WATCHWORD_URL": url, "WATCHWORD_API_KEY": key},
            "user": {"user_id": "auth0|7", "multifactor": ["guardian"]},
            "authentication": {"methods": [{"name": "pwd"}]},
            "transaction": {"protocol": "oidc-basic-profile", "locale": "fr-CA"},
            "request": {"hostname": "tenant.example", "query": {}},
        }
        self.environment = {}

    def run(self, handler="onExecutePostLogin", **changes):
        event = self.event | {name: self.event[name] | it for name, it in changes.items()}
        command = "node", "auth0.cjs", FOLDER / "action.cjs", handler, json.dumps(event)
        return json.loads(run(Path(__file__).parent, *command, **self.environment).splitlines()[-1])

    def send_away(self, browser):
        """Returns what Auth0 holds and gets when the browser is back."""
        asked = self.run()
        assert set(asked) == {"redirect", "metadata"}
        back = httpx.URL(browser.open({"url": asked["redirect"] + "?state=S"}).type_all().way_back)
        assert (back.host, back.path, back.params["state"]) == ("tenant.example", "/continue", "S")
        return {
            "transaction": {"metadata": asked["metadata"]},
            "request": {"query": dict(back.params)},
        }

    def resume(self, **changes):
        return self.run("onContinuePostLogin", **changes)


@pytest.fixture
def tenant(embedded_server):
    if not shutil.which("node"):
        pytest.skip("put node on PATH")
    return Tenant(embedded_server.url, embedded_server.new_key())


def test_mfa_is_asked_until_the_users_own_check_is_an_accept(embedded_server, tenant, laptop):
    asked = tenant.resume(**tenant.send_away(laptop))
    assert '<html lang="fr">' in laptop.reply.text
    [(claim, verification_id)] = asked.pop("claims").items()
    assert asked == MFA
    assert f'claims["{claim}"]' in blocks(FOLDER / "README.md", "js")[0]
    with embedded_server.client(tenant.event["secrets"]["WATCHWORD_API_KEY"]) as api:
        user = Checked(api, "auth0|7")
        user.report({"id": verification_id})
        user.pass_any_typing()

    mine, another = tenant.send_away(laptop), tenant.send_away(laptop)
    assert tenant.resume(**mine | {"request": another["request"]}) == MFA
    assert tenant.resume(request=mine["request"]) == MFA
    assert tenant.resume(**another, user={"user_id": "auth0|8"}) == MFA
    accepted = tenant.resume(**mine)
    assert set(accepted) == {"method"}
    assert tenant.resume(**mine) == MFA
    assert tenant.run(authentication={"methods": [{"name": accepted["method"]}]}) == {}
    assert "mfa" in tenant.resume(**tenant.send_away(Browser()))


def test_logins_that_cannot_or_need_not_be_checked(tenant):
    assert tenant.run(transaction={"protocol": "oauth2-password"}) == MFA
    assert tenant.run(user={"multifactor": []}) == MFA
    assert tenant.run(transaction={"protocol": "oauth2-refresh-token"}) == {}
    assert tenant.run(authentication={"methods": [{"name": "mfa"}]}) == {}


def test_mfa_is_asked_when_watchword_refuses_is_down_or_hangs(tenant, laptop):
    back, down = tenant.send_away(laptop), {"WATCHWORD_URL": f"http://127.0.0.1:{free_port()}"}
    assert tenant.run(secrets={"WATCHWORD_API_KEY": "wrong"}) == MFA
    assert tenant.run(secrets=down) == tenant.resume(**back, secrets=down) == MFA
    tenant.environment["IMPATIENT"] = "1"
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"http://127.0.0.1:{silent.getsockname()[1]}"
        assert tenant.run(secrets={"WATCHWORD_URL": url}) == MFA
