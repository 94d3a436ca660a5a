"""The step of a login at which typing may stand in for the second factor."""

import json
from contextlib import suppress
from typing import Any

from allauth.account import app_settings as account_settings
from allauth.account.adapter import get_adapter
from allauth.account.authentication import get_authentication_records
from allauth.account.internal.stagekit import pop_login
from allauth.account.stages import LoginStage
from allauth.core.internal.httpkit import is_headless_request
from django.contrib.auth import SESSION_KEY
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.crypto import salted_hmac
from django.utils.translation import get_language
from django.views.decorators.debug import sensitive_variables
from watchword_client import Verification

from watchword_django import erasures, guard, outcomes
from watchword_django.browsers import Browser
from watchword_django.factors import STAGE_KEYS, factor_due
from watchword_django.models import Consent, Erasure
from watchword_django.service import client

# A password manager fills a field in, or types like a machine.
AUTOFILLED = ("not_typed", "synthetic")
CHALLENGE_LANGUAGES = ("en", "de", "es", "fr")


class TypingStage(LoginStage):
    """Comes before allauth's stages that ask for a factor, and settles them if Watchword accepts.

    Its `state` holds the `factor` that is due, and the `challenge` that the login waits at.
    """

    key = "watchword_typing"
    urlname = "watchword:challenge"

    def __init__(self, controller: Any, request: HttpRequest, login: Any) -> None:
        super().__init__(controller, request, login)
        # A login by mailed code starts at a later stage, and allauth resumes at the first open one.
        if controller.state.get("current") not in (None, self.key):
            controller.set_handled(self.key)

    def handle(self) -> tuple[HttpResponse | None, bool]:
        self._end_earlier_login()
        self.state["factor"] = factor_due(self.controller)
        if self._follows_password() and (known := self._known()):
            if self.request.POST.get("watchword_shared"):
                self._forget_browser(*known)
            elif self._password_calls_for_challenge(*known):
                return redirect(self.urlname), True
        return None, True

    @sensitive_variables()
    def answer(self, sample: str) -> bool:
        """Whether the typing of the challenge settled the factor. Call `exit` either way."""
        if not (known := self._known()):
            return False
        consent, browser = known
        verification = client().answer_challenge(
            str(consent.id), self.state["challenge"]["id"], sample, **_context(consent, browser)
        )
        self._follow(verification, consent)
        return verification.accepted

    def _end_earlier_login(self) -> None:
        """One that was left halfway must not be taken up again without its mark."""
        outcomes.await_none(self.request)
        pop_login(self.request)
        if SESSION_KEY not in self.request.session:
            guard.unmark(self.request)

    def _follows_password(self) -> bool:
        """Not a mailed code, a reset link or another site's word, and not from an app."""
        steps = get_authentication_records(self.request, self.login.user)
        last = [step["method"] for step in steps[-1:]]
        return last == ["password"] and not is_headless_request(self.request)

    def _known(self) -> tuple[Consent, Browser] | None:
        """The user's consent and browser, if typing may stand in for their factor just now."""
        request, user = self.request, self.login.user
        eligible = (
            # There is a factor, and the session could give it later.
            self.state["factor"] in account_settings.REAUTHENTICATION_METHODS
            and SESSION_KEY not in request.session
            and get_adapter(request).may_skip_factor(user)
        )
        # Without the middleware there is no browser, and nothing would guard the session either.
        if not (eligible and (browser := Browser.of(request)) and (consent := Consent.of(user))):
            return None
        erasures.follow_password(consent, user)
        # A profile or a device that awaits erasure must not vouch for anyone.
        return (consent, browser) if erasures.catch_up(user.pk) else None

    def _forget_browser(self, consent: Consent, browser: Browser) -> None:
        if not browser.is_new:
            erasures.request_erasure(consent, Erasure.Kind.DEVICE, browser.id_for(consent))

    @sensitive_variables()
    def _password_calls_for_challenge(self, consent: Consent, browser: Browser) -> bool:
        """Verifies the login form's typing. Where there was none, it opens a challenge."""
        form = self.request.POST
        browser.remember()
        verification = client().verify(
            str(consent.id),
            form.get("sample"),
            also={_name_phrase(form.get("login", ""), consent): form.get("username_sample")},
            **_context(consent, browser),
        )
        self._follow(verification, consent)
        if verification.reason not in AUTOFILLED or not _recorder_ran(form.get("sample", "")):
            return False
        challenge = client().create_challenge(
            str(consent.id), language=_language(), **_context(consent, browser)
        )
        # A new browser must give the factor anyway, so there a text is asked for only to learn.
        if challenge is None or (challenge.ready and not verification.device_known):
            return False
        self.state["challenge"] = vars(challenge)
        return True

    def _follow(self, verification: Verification, consent: Consent) -> None:
        factor = self.state["factor"]
        if verification.id is not None:
            outcomes.await_outcome(self.request, self.login, consent, factor, verification.id)
        if verification.accepted:
            guard.mark_typing_only(self.request, self.login.user, factor)
            for key in STAGE_KEYS.values():
                self.controller.set_handled(key)


def _context(consent: Consent, browser: Browser) -> dict[str, Any]:
    return {"device_id": browser.id_for(consent), "device_name": browser.name}


def _name_phrase(name: str, consent: Consent) -> str:
    """A label for the name that was typed. Each name or address has its own rhythm, so each gets
    its own profile. The hash is keyed, so that Watchword cannot guess at the name."""
    digest = salted_hmac(str(consent.id), name.strip().casefold(), algorithm="sha256").hexdigest()
    return f"name-{digest[:12]}"


@sensitive_variables()
def _recorder_ran(sample: str) -> bool:
    """A browser that ran no recorder could not answer a challenge either."""
    with suppress(ValueError, RecursionError):
        return isinstance(json.loads(sample), dict)
    return False


def _language() -> str:
    language = (get_language() or "").partition("-")[0]
    return language if language in CHALLENGE_LANGUAGES else "en"
