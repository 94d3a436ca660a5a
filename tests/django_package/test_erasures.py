"""What each turn in an account's life erases."""

import re

import pytest
from django.contrib.auth.hashers import make_password
from django.core import mail
from django.core.management import CommandError, call_command
from django.db import transaction
from django.test import Client, override_settings

PAGE = "/accounts/typing/"
NEW_PASSWORD = "TWELVE CHARS!"
NOTHING = ({}, 0)


@pytest.fixture
def known(ada):
    """Ada, after one confirmed login."""
    ada.log_in_with_code()
    assert ada.held() == ({"password": 1, "name": 1}, 1)
    return ada


def change_in_the_form(ada):
    form = {"oldpassword": ada.password, "password1": NEW_PASSWORD, "password2": NEW_PASSWORD}
    ada.post("/accounts/password/change/", **form)


def reset_by_mail(ada):
    ada.browser = Client()
    ada.post("/accounts/password/reset/", email=ada.user.email)
    page = ada.open(re.search(r"http://testserver(\S+)", mail.outbox[-1].body)[1])
    ada.post(page, password1=NEW_PASSWORD, password2=NEW_PASSWORD)


def set_in_code(ada):
    ada.user.set_password(NEW_PASSWORD)
    ada.user.save(update_fields=["password"])


def make_unusable(ada):
    ada.user.set_unusable_password()
    ada.user.save(update_fields=["password"])


def remove_the_authenticator(ada):
    ada.user.authenticator_set.all().delete()


def forget_browsers(ada):
    ada.post(PAGE, action="forget")


def withdraw(ada):
    ada.post(PAGE, action="off")


def delete(ada):
    type(ada.user).objects.filter(pk=ada.user.pk).delete()


LEFT_AFTER = {
    change_in_the_form: ({"name": 1}, 0),
    reset_by_mail: ({"name": 1}, 0),
    set_in_code: ({"name": 1}, 0),
    make_unusable: ({"name": 1}, 0),
    remove_the_authenticator: ({"password": 1, "name": 1}, 0),
    forget_browsers: ({"password": 1, "name": 1}, 0),
    withdraw: NOTHING,
    delete: NOTHING,
}


@pytest.mark.parametrize("event", LEFT_AFTER)
def test_each_event_erases_at_once(shop, known, event):
    event(known)
    assert known.held() == LEFT_AFTER[event]
    assert not shop.erasures.erasure_pending(known.user.pk)


@pytest.mark.parametrize("event", [change_in_the_form, forget_browsers, withdraw, delete])
def test_an_erasure_outlasts_an_outage_and_waits_for_no_request(shop, known, event):
    shop.line.cut = True
    event(known)
    shop.timers.pop()()
    assert shop.erasures.erasure_pending(known.user.pk)
    shop.line.cut = False
    shop.timers.pop()()
    assert known.held() == LEFT_AFTER[event] and shop.timers == []


def test_the_page_says_that_an_erasure_is_pending_until_it_is_done(shop, known):
    shop.line.cut = True
    withdraw(known)
    assert "is off" in known.text and "pending" in known.text
    shop.line.cut = False
    shop.timers.pop()()
    assert known.open(PAGE) and "pending" not in known.text


def test_what_awaits_erasure_vouches_for_nobody(shop, enrolled):
    shop.line.cut = True
    forget_browsers(enrolled)
    shop.line.cut = False
    assert enrolled.log_in() == "/accounts/2fa/authenticate/"
    assert shop.line.replies("verifications") == []


def test_after_a_restart_anyones_login_resumes_the_retries(shop, known, newcomer):
    shop.models.Erasure.objects.create(watchword_id=known.id, user_pk="gone", kind="everything")
    shop.models.Consent.give(newcomer.user)
    newcomer.log_in()
    shop.timers.pop()()
    assert known.held() == NOTHING


def test_the_command_fails_until_it_has_erased(shop, known):
    shop.line.cut = True
    delete(known)
    with pytest.raises(CommandError, match="still pending"):
        call_command("watchword_erase")
    shop.line.cut = False
    call_command("watchword_erase")
    assert known.held() == NOTHING


def test_a_deletion_that_is_rolled_back_erases_nothing(known):
    with transaction.atomic():
        delete(known)
        transaction.set_rollback(True)
    assert known.held()[1] == 1


def test_a_password_changed_behind_djangos_back_is_noticed_at_the_next_login(enrolled):
    enrolled.password = enrolled.password.upper()
    users = type(enrolled.user).objects.filter(pk=enrolled.user.pk)
    users.update(password=make_password(enrolled.password))
    enrolled.log_in_with_code()
    assert enrolled.held() == ({"password": 1, "name": 6}, 1)


def test_a_stronger_hash_of_the_same_password_keeps_the_profile(enrolled):
    hashers = [f"django.contrib.auth.hashers.{name}PasswordHasher" for name in ("Scrypt", "MD5")]
    with override_settings(PASSWORD_HASHERS=hashers):
        assert enrolled.log_in() == "/"
    enrolled.user.refresh_from_db()
    assert enrolled.user.password.startswith("scrypt")
