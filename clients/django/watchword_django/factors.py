"""allauth's two kinds of second factor: an authenticator, and a code that is mailed or texted."""

from typing import Any, Literal

from allauth import app_settings as allauth_settings
from allauth.account import app_settings as account_settings
from allauth.account.adapter import get_adapter

Factor = Literal["mfa", "code"]
"""As allauth names them in its records, and in `ACCOUNT_REAUTHENTICATION_METHODS`."""

# The login stage that asks for each. Where a login has both, the first is the one that counts.
STAGE_KEYS: dict[Factor, str] = {"mfa": "mfa_authenticate", "code": "login_by_code"}


def has_authenticator(user: Any) -> bool:
    if not allauth_settings.MFA_ENABLED:
        return False
    from allauth.mfa.utils import is_mfa_enabled  # It needs its app to be installed.

    return bool(is_mfa_enabled(user, ["totp", "webauthn"]))  # Recovery codes only stand in.


def code_follows_password() -> bool:
    required = account_settings.LOGIN_BY_CODE_REQUIRED
    return required is True or "password" in (required or ())


def factor_due(controller: Any) -> Factor | None:
    """What allauth's own stages are going to ask of this login, if anything."""
    mfa, code = (controller.get_stage(key) for key in STAGE_KEYS.values())
    if mfa and mfa._should_handle(controller.request):
        return "mfa"
    if code and get_adapter(controller.request).is_login_by_code_required(controller.login):
        return None if code._is_trusted() else "code"
    return None


def confirms(method_id: str, factor: Factor) -> bool:
    """Whether one of allauth's ways to reauthenticate asks for this factor."""
    return method_id.startswith("mfa_" if factor == "mfa" else "reauthenticate_by_code")
