"""A typing-only session that calls `allauth.headless`, as a page's own script may."""

import pytest
from django.test import Client

from tests.django_package.conftest import outcomes

NEW_PASSWORD = "a thief's own password"


def every_route(client):
    from allauth.headless.urls import build_urlpatterns

    def walk(patterns, prefix):
        for each in patterns:
            path = prefix + str(each.pattern)
            yield from walk(each.url_patterns, path) if hasattr(each, "url_patterns") else [path]

    return [path.removeprefix("v1/") for path in walk(build_urlpatterns(client), "")]


def test_every_route_answers_in_json_and_all_but_four_ask_for_the_factor(typing_only):
    def asks(route):
        reply = typing_only.browser.post(f"/_allauth/browser/v1/{route}", {}, "application/json")
        return reply.status_code == 401 and reply.json()["data"]["flows"] == [
            {"id": "mfa_reauthenticate", "types": ["totp"]}
        ]

    routes = every_route("browser")
    assert len(routes) > 25
    assert {route for route in routes if not asks(route)} == {
        "config",
        "auth/session",
        "auth/2fa/reauthenticate",
        "auth/webauthn/reauthenticate",
    }


def test_it_can_read_its_session_and_sign_out(typing_only):
    assert typing_only.call("GET", "auth/session")["meta"]["is_authenticated"]
    assert not typing_only.call("DELETE", "auth/session")["meta"]["is_authenticated"]
    assert typing_only.open("/signed-in/") == "/accounts/login/"


def test_the_factor_opens_the_rest_and_keeps_it_listed(typing_only):
    ada = typing_only
    assert ada.call("POST", "auth/reauthenticate", password=ada.password)["status"] == 401
    assert ada.call("POST", "auth/2fa/reauthenticate", code=next(ada.codes))["status"] == 200
    assert [each["is_current"] for each in ada.call("GET", "auth/sessions")["data"]] == [True]
    assert not ada.is_typing_only()


def test_three_wrong_codes_are_reported(shop, typing_only):
    for _ in range(3):
        assert typing_only.call("POST", "auth/2fa/reauthenticate", code="000000")["status"] == 400
    assert outcomes(shop) == [False]


def test_its_cookie_is_no_token_for_an_app_except_to_sign_out(typing_only):
    ada, cookies = typing_only, typing_only.browser
    app = {"client": "app", "headers": {"X-Session-Token": cookies.cookies["sessionid"].value}}
    ada.browser = Client()
    change = {"current_password": ada.password, "new_password": NEW_PASSWORD}
    assert ada.call("POST", "auth/reauthenticate", **app, password=ada.password)["status"] == 401
    assert ada.call("POST", "account/password/change", **app, **change)["status"] == 401
    assert ada.browser.get("/signed-in/", headers=app["headers"]).status_code == 401
    ada.user.refresh_from_db()
    assert ada.user.check_password(ada.password)
    ada.call("DELETE", "auth/session", **app)
    assert cookies.get("/signed-in/").status_code == 302


@pytest.mark.parametrize("beside_the_cookie", [False, True])
def test_an_apps_own_session_is_left_alone(typing_only, beside_the_cookie):
    ada = typing_only
    if not beside_the_cookie:
        ada.browser = Client()
    reply = ada.call("POST", "auth/login", "app", username=ada.user.username, password=ada.password)
    token = {"X-Session-Token": reply["meta"]["session_token"]}
    reply = ada.call("POST", "auth/2fa/authenticate", "app", token, code=next(ada.codes))
    token = {"X-Session-Token": reply["meta"]["session_token"]}
    assert ada.call("GET", "account/email", "app", token)["status"] == 200
