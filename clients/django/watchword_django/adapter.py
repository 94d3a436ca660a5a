"""Where this package joins django-allauth."""

from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from allauth.core import context
from django.http import HttpRequest

from watchword_django import guard

STAGE = "watchword_django.stages.TypingStage"


class AccountAdapter(DefaultAccountAdapter):
    """Name it in `ACCOUNT_ADAPTER`, or make it the base of the site's own adapter."""

    def may_skip_factor(self, user: Any) -> bool:
        """Whether typing may ever stand in for this user's second factor.

        Not for staff, whose rights reach views that no package can list.
        """
        return not (getattr(user, "is_staff", False) or getattr(user, "is_superuser", False))

    def get_login_stages(self) -> list[str]:
        return [STAGE, *super().get_login_stages()]

    def login(self, request: HttpRequest, user: Any) -> None:
        """Django empties a session that names another user, and the mark must outlast that."""
        owed = guard.factor_owed(request, user)
        super().login(request, user)
        if owed:
            guard.mark_typing_only(request, user, owed)

    def is_reauthentication_required(self, *, app: str, **kwargs: Any) -> bool:
        """An app that asks for none counts on every session to have passed the factor."""
        return _is_typing_only() or bool(super().is_reauthentication_required(app=app, **kwargs))

    def get_reauthentication_methods(self, user: Any) -> list[dict[str, Any]]:
        """A typing-only session has shown the password already, so it must show the factor."""
        methods: list[dict[str, Any]] = super().get_reauthentication_methods(user)
        return guard.owed_methods(context.request, methods) if _is_typing_only() else methods


def _is_typing_only() -> bool:
    return context.request is not None and guard.is_typing_only(context.request)
