"""Tells at start-up what is missing from the site's settings."""

from collections.abc import Iterator
from typing import Any

from allauth import app_settings as allauth_settings
from allauth.account import app_settings as account_settings
from django.conf import settings
from django.core import checks
from django.urls import NoReverseMatch, reverse
from django.utils.module_loading import import_string

from watchword_django.adapter import STAGE, AccountAdapter
from watchword_django.factors import STAGE_KEYS, code_follows_password

MIDDLEWARE = "watchword_django.middleware.WatchwordMiddleware"


@checks.register(checks.Tags.security)
def check_settings(**_: Any) -> list[checks.CheckMessage]:
    return list(_problems())


def _problems() -> Iterator[checks.CheckMessage]:
    for name in ("WATCHWORD_URL", "WATCHWORD_API_KEY"):
        if not getattr(settings, name, None):
            yield checks.Error(f"Set {name}.", id="watchword.E001")
    if MIDDLEWARE not in settings.MIDDLEWARE:
        yield checks.Error(f"Add {MIDDLEWARE!r} to MIDDLEWARE.", id="watchword.E002")
    adapter = import_string(account_settings.ADAPTER)
    if not issubclass(adapter, AccountAdapter):
        yield checks.Error(
            "Set ACCOUNT_ADAPTER to 'watchword_django.adapter.AccountAdapter', or to a subclass.",
            id="watchword.E003",
        )
    elif not _typing_comes_first(adapter().get_login_stages()):
        yield checks.Error(
            f"{adapter.__name__}.get_login_stages() must list {STAGE!r} before the stages that "
            "ask for a second factor, or Watchword is never called.",
            hint="Start from super().get_login_stages().",
            id="watchword.E006",
        )
    try:
        reverse("watchword:recorder")
    except NoReverseMatch:
        yield checks.Error("Include 'watchword_django.urls' in your URLs.", id="watchword.E004")
    if allauth_settings.MFA_ENABLED and "mfa" not in account_settings.REAUTHENTICATION_METHODS:
        yield checks.Error(
            "Add 'mfa' to ACCOUNT_REAUTHENTICATION_METHODS, or a session that skipped the second "
            "factor could never give it.",
            id="watchword.E005",
        )
    if code_follows_password() and "code" not in account_settings.REAUTHENTICATION_METHODS:
        yield checks.Warning(
            "A mailed code is never skipped, since a session could not give it later.",
            hint="Add 'code' to ACCOUNT_REAUTHENTICATION_METHODS.",
            id="watchword.W002",
        )
    for name in ("MFA_TRUST_ENABLED", "ACCOUNT_LOGIN_BY_CODE_TRUST_ENABLED"):
        if getattr(settings, name, False):
            yield checks.Warning(
                f"With {name}, a trusted browser skips the second factor whoever types.",
                hint="Turn it off: Watchword remembers devices in its place.",
                id="watchword.W001",
            )


def _typing_comes_first(paths: list[str]) -> bool:
    if STAGE not in paths:
        return False
    earlier = paths[: paths.index(STAGE)]
    return not any(import_string(path).key in STAGE_KEYS.values() for path in earlier)
