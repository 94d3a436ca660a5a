"""The user's page, the page of a challenge, and the scripts."""

from datetime import datetime
from functools import cache
from html import unescape
from typing import Any

from allauth.account.adapter import get_adapter
from allauth.account.stages import LoginStageController
from django.contrib import messages
from django.contrib.auth.decorators import login_not_required, login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template.loader import render_to_string
from django.utils.html import strip_tags
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_http_methods, require_safe

from watchword_django import erasures
from watchword_django.browsers import DEVICE_ID, Browser
from watchword_django.factors import code_follows_password, has_authenticator
from watchword_django.models import Consent, Erasure
from watchword_django.service import client, optional
from watchword_django.stages import TypingStage


@require_http_methods(["GET", "HEAD", "POST"])
@never_cache
@login_required
def consent_page(request: HttpRequest) -> HttpResponse:
    user: Any = request.user
    consent = Consent.of(user)
    if request.method == "POST":
        # Each button names the state that it wants, so a double click does no more than one.
        action, device_id = request.POST.get("action"), request.POST.get("forget", "")
        if action == "on":
            Consent.give(user, _terms(request))
        elif action == "off":
            Consent.objects.filter(user=user.pk).delete()
        elif action == "forget":
            erasures.forget_devices(user.pk)
        # An id that Watchword refused would hold up every erasure behind it.
        elif consent and DEVICE_ID.fullmatch(device_id):
            erasures.request_erasure(consent, Erasure.Kind.DEVICE, device_id)
        return redirect("watchword:consent")

    values = {
        "consent": consent,
        "erasure_pending": not erasures.catch_up(user.pk),
        "has_factor": has_authenticator(user) or code_follows_password(),
        "may_skip": get_adapter(request).may_skip_factor(user),
    }
    if consent and not values["erasure_pending"]:
        values["held"] = _held(consent, Browser.of(request))
    return render(request, "watchword/consent.html", values)


def _terms(request: HttpRequest) -> str:
    """The page's block `terms` as plain text, in the site's wording and the user's language."""
    layout = {"watchword_layout": "watchword/terms_only.html"}
    html = render_to_string("watchword/consent.html", layout, request)
    return " ".join(unescape(strip_tags(html)).split())


def _held(consent: Consent, browser: Browser | None) -> dict[str, Any] | None:
    """None if Watchword cannot be reached."""
    with optional("read a user's profiles"):
        profiles = client().profiles(str(consent.id))
        return {
            "profiles": [each for each in profiles if each.any_text or each.phrase == "password"],
            "devices": [
                vars(each) | {"confirmed_at": datetime.fromisoformat(each.confirmed_at)}
                for each in client().devices(str(consent.id))
            ],
            "this_device_id": browser and browser.id_for(consent),
        }
    return None


@require_http_methods(["GET", "HEAD", "POST"])
@never_cache
@sensitive_post_parameters()
@login_not_required
def challenge_page(request: HttpRequest) -> HttpResponse:
    """A login gets one challenge. Whatever does not pass it goes on to the second factor."""
    stage = LoginStageController.enter(request, TypingStage.key)
    if stage is None or request.user.is_authenticated:
        return redirect("account_login")  # It leads on to wherever the login stands.
    if request.method != "POST":
        return render(request, "watchword/challenge.html", {"challenge": stage.state["challenge"]})
    if request.POST.get("sample") and not stage.answer(request.POST["sample"]):
        thanks = _("Thank you. This time we also need your second factor.")
        get_adapter(request).add_message(request, messages.INFO, message=thanks)
    response: HttpResponse = stage.exit()
    return response


@require_safe
@login_not_required
def script(request: HttpRequest, name: str) -> HttpResponse:
    """Served from here, so that browsers never need to reach Watchword."""
    with optional(f"fetch {name}.js"):
        headers = {"Cache-Control": "max-age=3600"}
        return HttpResponse(_source(name), "text/javascript; charset=utf-8", headers=headers)
    return HttpResponse(status=503)


@cache
def _source(name: str) -> str:
    return client().recorder_js() if name == "recorder" else client().challenge_js()
