"""What `allauth.headless` tells a typing-only session. Import it only on a site with that app."""

from http import HTTPStatus
from typing import Any

from allauth.headless import app_settings
from allauth.headless.base.response import ReauthenticationResponse
from allauth.headless.internal.decorators import browser_view
from django.http import HttpRequest, HttpResponse, JsonResponse

from watchword_django.guard import TYPING_ONLY, is_typing_only, owed_methods
from watchword_django.guarded_views import name_of


class FactorRequired(ReauthenticationResponse):
    """allauth's own 401, whose `flows` offer only the factor."""

    def _get_flows(self, request: HttpRequest, user: Any) -> list[dict[str, Any]]:
        return owed_methods(request, super()._get_flows(request, user))


def ask_for_factor(request: HttpRequest) -> HttpResponse | None:
    match = request.resolver_match
    # An app's calls go by their token, whatever cookie comes with them.
    if match is None or "browser" not in match.namespaces or not is_typing_only(request):
        return None
    response: HttpResponse = browser_view(FactorRequired)(request)
    return response


def refuse_token(request: HttpRequest) -> HttpResponse | None:
    """A session's key also works as an app's token, and no guard on the cookie would see that.

    Apps never skip the factor, so a token that names such a session is a browser's cookie.
    """
    strategy = app_settings.TOKEN_STRATEGY
    token = strategy.get_session_token(request)
    session = strategy.lookup_session(token) if token else None
    if session is None or TYPING_ONLY not in session:
        return None
    if name_of(request) == "headless:account:current_session":  # It may still sign out.
        return None
    status = HTTPStatus.UNAUTHORIZED
    body = {"status": status, "data": {"flows": []}, "meta": {"is_authenticated": False}}
    return JsonResponse(body, status=status)
