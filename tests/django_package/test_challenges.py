"""A user whose password is filled in, and who types a sentence instead."""

import html
import json
import re

import pytest
from django.core import mail
from django.test import Client, override_settings
from django.views.debug import ExceptionReporter

from tests.django_package.conftest import CODE_PAGE, CONFIRM_PAGE, outcomes, reasons
from tests.support.hands import metronome
from tests.support.writers import Writer

CHALLENGE_PAGE = "/accounts/typing/challenge/"
AUTOFILLED = json.dumps({"keys": [], "flags": ["autofilled"]})


def autofill(person, sample=AUTOFILLED, **fields):
    return person.log_in(sample=sample, username_sample=AUTOFILLED, **fields)


def sentence(person):
    return html.unescape(re.search(r'<watchword-challenge text="(.+?)"', person.text)[1])


def type_sentence(person, writer=None):
    sample = (writer or person.writer).sample(sentence(person))
    return person.post(CHALLENGE_PAGE, sample=json.dumps(sample))


def sentences_held(person):
    return sum(each.samples for each in person.shop.watchword.profiles(person.id) if each.any_text)


@pytest.fixture
def ready(shop, ada):
    """Ada, in a remembered browser, with five sentences learned."""
    ada.log_in_with_code()
    texts = [ada.writer.sentence() for _ in range(5)]
    assert shop.watchword.enroll(ada.id, list(map(ada.writer.sample, texts)), texts=texts).ready
    shop.line.exchanges.clear()
    return ada


def test_five_logins_teach_the_sentences_and_the_sixth_is_typing_only(ada):
    for number in range(1, 6):
        assert autofill(ada) == CHALLENGE_PAGE and f"number {number} of 5" in ada.text
        assert type_sentence(ada) == CODE_PAGE and ada.give_code() == "/"
    assert autofill(ada, next="/signed-in/") == CHALLENGE_PAGE
    assert type_sentence(ada) == "/signed-in/" and ada.is_typing_only()
    assert ada.open("/payout/") == CONFIRM_PAGE
    assert ada.open("/accounts/typing/") and "Keyboard (sentences): ready" in ada.text


def test_a_sentence_with_no_factor_after_it_teaches_nothing(ada):
    autofill(ada)
    type_sentence(ada)
    assert sentences_held(ada) == 0


def test_a_stranger_gets_one_sentence_and_then_the_factor(shop, ready):
    autofill(ready)
    text = sentence(ready)
    assert type_sentence(ready, Writer(1)) == CODE_PAGE and "also need your second" in ready.text
    assert ready.open(CHALLENGE_PAGE) == CODE_PAGE
    assert ready.post(CHALLENGE_PAGE, sample=json.dumps(ready.writer.sample(text))) == CODE_PAGE
    for _ in range(3):
        ready.give_code("000000")
    assert outcomes(shop) == [False] and reasons(shop) == ["not_typed", None]


def test_the_factor_is_always_on_offer_and_gives_a_full_session(shop, ready):
    autofill(ready)
    assert 'name="declined"' in ready.text
    assert ready.post(CHALLENGE_PAGE, declined="1", sample="") == CODE_PAGE
    assert ready.give_code() == "/" and not ready.is_typing_only()
    assert reasons(shop) == ["not_typed"] and outcomes(shop) == [True]


def test_a_waiting_login_is_not_signed_in_and_a_reload_keeps_its_sentence(ready):
    autofill(ready)
    text = sentence(ready)
    assert ready.open("/signed-in/") == CHALLENGE_PAGE and sentence(ready) == text
    assert ready.post("/accounts/logout/", next=CHALLENGE_PAGE) == "/accounts/login/"


def test_a_manager_that_types_like_a_machine_gets_a_sentence_too(enrolled):
    assert autofill(enrolled, json.dumps(metronome())) == CHALLENGE_PAGE


def test_a_new_browser_goes_straight_to_the_factor_and_then_gets_sentences(ready):
    ready.browser = Client()
    assert autofill(ready) == CODE_PAGE and ready.give_code() == "/"
    assert autofill(ready) == CHALLENGE_PAGE


def test_neither_a_borrowed_computer_nor_a_user_without_consent_gets_one(ready, newcomer):
    assert autofill(ready, watchword_shared="on") == autofill(newcomer) == CODE_PAGE


def test_a_mailed_code_is_sent_only_once_the_sentence_has_failed(ready):
    with override_settings(ACCOUNT_LOGIN_BY_CODE_REQUIRED=True):
        mail.outbox = []
        autofill(ready)
        assert type_sentence(ready) == "/" and ready.is_typing_only() and mail.outbox == []
        autofill(ready)
        assert type_sentence(ready, Writer(1)) == "/accounts/login/code/confirm/"
        assert len(mail.outbox) == 1


def cut_the_line(person):
    person.shop.line.cut = True


def withdraw(person):
    person.user.watchword_consent.delete()


def join_the_staff(person):
    type(person.user).objects.filter(pk=person.user.pk).update(is_staff=True)


def forget_browsers(person):
    person.shop.erasures.forget_devices(person.user.pk)


def move_to_another_browser(person):
    del person.browser.cookies["watchword_device"]


@pytest.mark.parametrize(
    "event", [cut_the_line, withdraw, join_the_staff, forget_browsers, move_to_another_browser]
)
def test_the_owners_sentence_leads_to_the_factor_after(ready, event):
    autofill(ready)
    event(ready)
    assert type_sentence(ready) == CODE_PAGE and ready.give_code() == "/"


@pytest.mark.parametrize("sample", ["{", "[1]", '{"keys": []}'])
def test_a_broken_answer_leads_to_the_factor(ready, sample):
    autofill(ready)
    assert ready.post(CHALLENGE_PAGE, sample=sample) == CODE_PAGE


def test_under_trust_device_the_login_after_a_sentence_needs_none(shop, ada, admin_client):
    admin_client.set_policy(autofill="trust_device")
    while autofill(ada) == CHALLENGE_PAGE:
        assert sentences_held(ada) < 5
        type_sentence(ada)
        ada.give_code()
    assert reasons(shop)[-1] == "device_only" and ada.is_typing_only()


def test_a_german_site_asks_in_german(shop, ada):
    ada.browser = Client(headers={"Accept-Language": "de"})
    autofill(ada)
    assert json.loads(shop.line.exchanges[-1][0].content)["language"] == "de"
    assert 'data-unfinished="Noch zu tippen: {rest}"' in ada.text


def test_an_error_report_holds_no_timings(shop, ready, monkeypatch):
    autofill(ready)
    sample = ready.writer.sample(sentence(ready))
    monkeypatch.setattr(shop.line, "handle_request", lambda _: 1 / 0)
    ready.browser.raise_request_exception = False
    with override_settings(DEBUG=False):
        ready.post(CHALLENGE_PAGE, sample=json.dumps(sample))
        error = ExceptionReporter(ready.page.wsgi_request, *ready.page.exc_info)
        report = error.get_traceback_html()
    assert "ZeroDivisionError" in report and str(sample["keys"][-1]["up"]) not in report
