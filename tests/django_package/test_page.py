"""The user's page: consent and its record, the remembered browsers, and its languages."""

import gettext
import re
import shutil
import subprocess
from contextlib import chdir

import pytest
from django.conf import settings
from django.core.management import call_command
from django.test import Client, RequestFactory, override_settings
from django.utils import timezone

from tests.django_package.project import PACKAGE, add

PAGE = "/accounts/typing/"
FIREFOX = "Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0"
WEBKIT = "AppleWebKit/537.36 (KHTML, like Gecko)"
IPHONE = f"Mozilla/5.0 (iPhone; CPU iPhone OS 18_5 like Mac OS X) {WEBKIT}"


def test_a_double_click_on_the_page_acts_once(shop, newcomer):
    newcomer.log_in_with_code()
    for action, consents in [("on", 1), ("on", 1), ("off", 0), ("off", 0), ("forget", 0)]:
        assert newcomer.post(PAGE, action=action) == PAGE
        assert shop.models.Consent.objects.filter(user=newcomer.user).count() == consents


def test_the_page_shows_what_is_held_or_that_it_is_out_of_reach(shop, ada):
    ada.log_in_with_code()
    ada.open(PAGE)
    assert "Keyboard: learning, from 1 sign-in." in ada.text
    assert "1 browser is remembered." in ada.text
    shop.line.cut = True
    assert ada.open(PAGE) and "out of reach" in ada.text


def test_each_browser_is_listed_by_name_and_date_and_can_be_forgotten_alone(shop, ada):
    for agent in (FIREFOX, f"{IPHONE} Version/18.5 Mobile/15E148 Safari/604.1"):
        ada.browser = Client(headers={"User-Agent": agent})
        ada.log_in_with_code()
    ada.open(PAGE)
    date = rf"Second factor last given on \S+ \d+, {timezone.localdate().year}\."
    assert re.search(
        rf"Safari, iPhone \(this browser\)\. {date}.*Firefox, Linux\. {date}", ada.text
    )
    ada.post(PAGE, forget=re.search(r'value="(\w+)"[^>]*> Forget Firefox', ada.text)[1])
    assert [each.device_name for each in shop.watchword.devices(ada.id)] == ["Safari, iPhone"]
    assert "Firefox" not in ada.text


def test_a_made_up_browser_holds_up_no_erasure(shop, ada):
    ada.log_in_with_code()
    ada.post(PAGE, forget="x" * 600)
    assert not shop.models.Erasure.objects.exists() and ada.held()[1] == 1


@pytest.mark.parametrize(
    ("agent", "name"),
    [
        (f"(Windows NT 10.0) {WEBKIT} Chrome/138.0 Safari/537.36 Edg/138.0", "Edge, Windows"),
        (f"(Linux; Android 10; K) {WEBKIT} Chrome/138.0 Mobile Safari/537.36", "Chrome, Android"),
        (f"(Macintosh; Intel Mac OS X 10_15_7) {WEBKIT} Safari/605.1.15", "Safari, Mac"),
        (f"{IPHONE} FxiOS/140.0 Mobile/15E148 Safari/605.1.15", "Firefox, iPhone"),
        ("<script>", None),
    ],
)
def test_a_browser_is_named_for_what_it_is_and_not_for_what_it_imitates(project, agent, name):
    from watchword_django.browsers import Browser

    assert Browser(RequestFactory().get("/", headers={"User-Agent": agent})).name == name


def test_each_consent_keeps_its_times_and_the_wording_that_was_shown(newcomer, tmp_path):
    own = """{% extends "watchword/consent.html" %}
    {% block terms %}<p>Our <b>own</b>\n terms &amp; more.</p>{% endblock %}"""
    add(tmp_path, "watchword/consent.html", own)
    newcomer.log_in_with_code()
    start = timezone.now()
    newcomer.post(PAGE, action="on")
    newcomer.post(PAGE, action="off")
    with override_settings(TEMPLATES=[settings.TEMPLATES[0] | {"DIRS": [tmp_path]}]):
        newcomer.post(PAGE, action="on")
    first, second = newcomer.user.watchword_consent_records.all()
    assert start < first.given_at < first.withdrawn_at < second.given_at
    assert re.fullmatch("With it on, we keep .* works without it.", first.wording)
    assert (second.wording, second.withdrawn_at) == ("Our own terms & more.", None)
    newcomer.user.delete()
    assert not type(first).objects.filter(pk__in=[first.pk, second.pk]).exists()


def test_a_german_site_shows_the_page_and_records_the_consent_in_german(newcomer):
    newcomer.browser = Client(headers={"Accept-Language": "de"})
    newcomer.log_in_with_code()
    newcomer.post(PAGE, action="on")
    assert "biometrische Daten" in newcomer.user.watchword_consent_records.get().wording
    newcomer.log_in_with_code()
    newcomer.open(PAGE)
    assert "Tastatur: lernt noch, aus 1 Anmeldung." in newcomer.text
    assert re.search(r"zuletzt am \d+\. \w+ \d{4}", newcomer.text)


def test_every_message_is_translated_and_compiled(project, tmp_path):
    if not shutil.which("xgettext"):
        pytest.skip("install gettext")
    shipped = PACKAGE / "watchword_django"
    with chdir(shutil.copytree(shipped, tmp_path / "package")):
        call_command("makemessages", all=True, verbosity=0)
    for language in ("de", "es", "fr"):
        folder = f"locale/{language}/LC_MESSAGES"
        compiled = tmp_path / f"{language}.mo"
        command = ["msgfmt", "--check", "--statistics", "-o", compiled, "django.po"]
        counts = subprocess.run(
            command, cwd=tmp_path / "package" / folder, capture_output=True, text=True, check=True
        )
        assert re.search(r"^\d+ translated messages\.$", counts.stderr, re.M), counts.stderr
        with compiled.open("rb") as fresh, (shipped / folder / "django.mo").open("rb") as ours:
            catalogs = [gettext.GNUTranslations(file)._catalog | {"": ""} for file in (fresh, ours)]
        assert catalogs[0] == catalogs[1]
