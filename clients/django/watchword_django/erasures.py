"""Erasures that follow an account's life. Each is a row first, so that no outage can lose it."""

from collections.abc import Collection
from threading import Lock, Timer
from typing import Any

from allauth.account.models import EmailAddress
from allauth.account.signals import email_changed
from django.conf import settings
from django.contrib.auth.base_user import AbstractBaseUser
from django.db import connections, transaction
from django.db.models.signals import post_delete, post_save
from django.dispatch import receiver

from watchword_django.factors import code_follows_password
from watchword_django.models import Consent, Erasure, password_digest
from watchword_django.service import client, optional

RETRY_S = 30.0

_retry_scheduled = Lock()


def erasure_pending(user_pk: object) -> bool:
    """Whether Watchword still holds something that it should erase. The user may be deleted."""
    return Erasure.objects.filter(user_pk=str(user_pk)).exists()


def catch_up(user_pk: object) -> bool:
    """False if an erasure for this user is still pending. It also restarts the retries that an
    earlier process left unfinished."""
    if erasure_pending(user_pk):
        _send_or_retry()
    elif Erasure.objects.exists():
        _retry_later()
    return not erasure_pending(user_pk)


def request_erasure(consent: Consent, kind: Erasure.Kind, device_id: str = "") -> None:
    user_pk = str(consent.serializable_value("user"))
    Erasure.objects.create(watchword_id=consent.id, user_pk=user_pk, kind=kind, device_id=device_id)
    transaction.on_commit(_send_or_retry, robust=True)


def forget_devices(user_pk: object) -> None:
    """For a change of factor: the old one may have been stolen, and it confirmed the devices."""
    if consent := Consent.objects.filter(user=user_pk).first():
        request_erasure(consent, Erasure.Kind.DEVICES)


def send_pending() -> bool:
    """Sends the erasures that wait, oldest first. False if some must wait longer."""
    with optional("erase"):
        while erasure := Erasure.objects.order_by("pk").first():
            _send(erasure)
            erasure.delete()
        return True
    return False


def _send_or_retry() -> None:
    # While a retry is scheduled Watchword is known to be down, and deleting a thousand users
    # should not wait for a thousand timeouts.
    if not _retry_scheduled.locked() and not send_pending():
        _retry_later()


def _retry_later() -> None:
    """Keeps trying in the background, for as long as this process lives."""
    if _retry_scheduled.acquire(blocking=False):
        timer = Timer(RETRY_S, _retry)
        timer.daemon = True
        timer.start()


def follow_password(consent: Consent, user: AbstractBaseUser) -> None:
    """Erases what belongs to an earlier password, if the user's has changed."""
    if consent.password_digest != password_digest(user):
        with transaction.atomic():
            _adopt_password(consent, user)
            request_erasure(consent, Erasure.Kind.PASSWORD)


def _adopt_password(consent: Consent, user: AbstractBaseUser) -> None:
    Consent.objects.filter(pk=consent.pk).update(password_digest=password_digest(user))


def _send(erasure: Erasure) -> None:
    user = str(erasure.watchword_id)
    if erasure.kind == Erasure.Kind.EVERYTHING:
        client().delete_user(user)
    elif erasure.kind == Erasure.Kind.DEVICE:
        client().forget_device(user, erasure.device_id)
    else:
        if erasure.kind == Erasure.Kind.PASSWORD:
            client().delete_profile(user)
        client().forget_devices(user)


def _retry() -> None:
    _retry_scheduled.release()
    try:
        _send_or_retry()
    finally:
        connections.close_all()


@receiver(post_delete, sender=Consent)
def _consent_ended(instance: Consent, **_: Any) -> None:
    instance.record_withdrawal()
    request_erasure(instance, Erasure.Kind.EVERYTHING)


@receiver(post_delete, sender=EmailAddress)
def _address_removed(instance: EmailAddress, **_: Any) -> None:
    if instance.verified and code_follows_password():
        forget_devices(instance.user_id)


@receiver(email_changed)
def _address_changed(user: AbstractBaseUser, **_: Any) -> None:
    if code_follows_password():
        forget_devices(user.pk)


@receiver(post_save, sender=settings.AUTH_USER_MODEL)
def _user_saved(
    instance: AbstractBaseUser, update_fields: Collection[str] | None, raw: bool, **_: Any
) -> None:
    if raw or (update_fields is not None and "password" not in update_fields):
        return
    if (consent := Consent.of(instance)) is None:
        return
    if _is_rehash(instance, update_fields):
        _adopt_password(consent, instance)
    else:
        follow_password(consent, instance)


def _is_rehash(user: AbstractBaseUser, update_fields: Collection[str] | None) -> bool:
    """Whether this is Django saving the same password under a stronger hash, as it does at login.

    `check_password` then clears `_password`, which `set_password` had left on the instance.
    """
    cleared = vars(user).get("_password", "never set") is None
    return cleared and update_fields == {"password"} and user.has_usable_password()
