"""The mark on a session that skipped the second factor, and what such a session may not do."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

from allauth import app_settings as allauth_settings
from allauth.account.adapter import get_adapter
from asgiref.sync import iscoroutinefunction, sync_to_async
from django.contrib.auth import SESSION_KEY
from django.contrib.auth.decorators import login_required
from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse

from watchword_django.factors import Factor, confirms, has_authenticator

# Keys of the session: whose factor was skipped, and which.
TYPING_ONLY = "watchword_typing_only"
SKIPPED = "watchword_skipped"

View = TypeVar("View", bound=Callable[..., Any])


def is_typing_only(request: HttpRequest) -> bool:
    """Whether this session was let in by its typing, and has given no second factor since."""
    marked = request.session.get(TYPING_ONLY)
    return marked is not None and marked == request.session.get(SESSION_KEY)


def mark_typing_only(request: HttpRequest, user: Any, skipped: Factor) -> None:
    # It names the user as Django's login will, so a sign-in that stops short marks nobody else.
    request.session.update({TYPING_ONLY: _name(user), SKIPPED: skipped})


def factor_owed(request: HttpRequest, user: Any) -> Factor | None:
    """What ends this user's mark, if the session has one. A code never stands for more."""
    if request.session.get(TYPING_ONLY) != _name(user):
        return None
    by_code = request.session.get(SKIPPED) == "code" and not has_authenticator(user)
    return "code" if by_code else "mfa"


def unmark(request: HttpRequest) -> None:
    if is_typing_only(request):
        _change_session_key(request)
    request.session.pop(TYPING_ONLY, None)
    request.session.pop(SKIPPED, None)


def owed_methods(request: HttpRequest, methods: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Those of allauth's ways to reauthenticate that ask a typing-only session for its factor."""
    owed = factor_owed(request, request.user)
    return [method for method in methods if owed and confirms(method["id"], owed)]


def factor_required(view: View) -> View:
    """Like `login_required`, and a typing-only session must first give the second factor."""

    async def guarded_async(request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        return await sync_to_async(ask_for_factor)(request) or await view(request, *args, **kwargs)

    def guarded(request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        return ask_for_factor(request) or view(request, *args, **kwargs)

    chosen: Callable[..., Any] = guarded_async if iscoroutinefunction(view) else guarded
    return cast(View, login_required(wraps(view)(chosen)))


def ask_for_factor(request: HttpRequest) -> HttpResponse | None:
    """The redirect that a typing-only session gets. It comes back here with the factor given."""
    if not is_typing_only(request):
        return None
    methods = owed_methods(request, get_adapter(request).get_reauthentication_methods(request.user))
    if not methods:
        raise PermissionDenied("This account no longer has a second factor. Sign in again.")
    return redirect_to_login(request.get_full_path(), methods[0]["url"])


def _name(user: Any) -> str | None:
    return user._meta.pk.value_to_string(user) if user.is_authenticated else None


def _change_session_key(request: HttpRequest) -> None:
    """A cookie copied from the weaker session must not gain with it."""
    old_key = request.session.session_key
    request.session.cycle_key()
    if allauth_settings.USERSESSIONS_ENABLED:
        from allauth.usersessions.models import UserSession  # It needs its app to be installed.

        # allauth lists sessions by their keys, and ends only those that it lists.
        listed = UserSession.objects.filter(session_key=old_key)
        listed.update(session_key=request.session.session_key)
