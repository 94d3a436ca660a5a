"""Which views ask a typing-only session for the factor with no line of the site's."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import lru_cache
from types import FunctionType
from typing import Any

from django.http import HttpRequest

# Views from these packages change passwords, addresses and factors, or run the site. allauth takes
# the password alone for most of that, since it expects every session to have passed the factor.
GUARDED_PACKAGES = ("allauth.", "django.contrib.admin", "django.contrib.auth.views")
# What is left open of them, by `name_of`: the ways in and out, and to give an authenticator.
OPEN = {
    "account_login",
    "account_logout",
    "logout",
    "mfa_reauthenticate",
    "mfa_reauthenticate_webauthn",
    "headless:config",
    "headless:account:current_session",
    "headless:mfa:reauthenticate",
    "headless:mfa:reauthenticate_webauthn",
}
# Open only to a session that skipped a mailed code.
CODE_VIEWS = {
    "account_request_reauthentication_code",
    "account_confirm_reauthentication_code",
    "headless:account:request_reauthentication_code",
    "headless:account:confirm_reauthentication_code",
    "headless:account:resend_reauthentication_code",
}


def name_of(request: HttpRequest) -> str | None:
    """The URL's name. One of `allauth.headless` keeps its namespaces, except for the client's."""
    if (match := request.resolver_match) is None:
        return None
    if match.namespaces[:1] == ["headless"]:
        return ":".join(["headless", *match.namespaces[2:], match.url_name or ""])
    return match.url_name


def is_guarded(request: HttpRequest, view: Callable[..., Any]) -> bool:
    if name_of(request) in OPEN:
        return False
    in_admin = request.resolver_match is not None and "admin" in request.resolver_match.app_names
    return in_admin or _demands_factor(view)


@lru_cache(maxsize=4096)
def _demands_factor(view: Callable[..., Any]) -> bool:
    # A site's subclass of a guarded view is guarded too.
    classes = view.view_class.__mro__ if hasattr(view, "view_class") else ()
    modules = [getattr(origin, "__module__", None) or "" for origin in classes or [view]]
    handlers = [vars(each).get(name) for each in classes for name in ("dispatch", "get")]
    return (
        any(module.startswith(GUARDED_PACKAGES) for module in modules)
        # This is the trace that `staff_member_required` leaves on a view.
        or (isinstance(url := getattr(view, "login_url", None), str) and url == "admin:login")
        or any(map(_lets_get_through, _layers([view, *handlers], seen=set())))
    )


def _lets_get_through(function: FunctionType) -> bool:
    """Whether it is `reauthentication_required(allow_get=True)`.

    Every other form of that decorator asks the adapter. On a GET this one asks nobody, and it
    leaves no trace on the view but its closure.
    """
    from_allauth = function.__globals__.get("__name__") == "allauth.account.decorators"
    return from_allauth and bool(_closure(function).get("allow_get"))


def _layers(value: object, seen: set[FunctionType]) -> Iterator[FunctionType]:
    """A function and all that it wraps, with the decorators that `method_decorator` holds."""
    if type(value) in (list, tuple):
        for each in value:  # type: ignore[attr-defined]
            yield from _layers(each, seen)
    elif type(value) is FunctionType and value not in seen:
        seen.add(value)
        yield value
        yield from _layers(list(_closure(value).values()), seen)


def _closure(function: FunctionType) -> dict[str, object]:
    values = {}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):  # The variable was never set.
            values[name] = cell.cell_contents
    return values
