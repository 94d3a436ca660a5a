"""Follows the authenticators of `allauth.mfa`, on a site that has that app."""

from typing import Any

from allauth.mfa.models import Authenticator
from allauth.mfa.signals import authentication_failed
from django.db.models.signals import post_delete, post_save
from django.dispatch import receiver

from watchword_django import erasures, outcomes

authentication_failed.connect(outcomes.note_wrong_try)


@receiver(post_delete, sender=Authenticator)
def _removed(instance: Authenticator, **_: Any) -> None:
    erasures.forget_devices(instance.user_id)


@receiver(post_save, sender=Authenticator)
def _added(instance: Authenticator, created: bool, raw: bool, **_: Any) -> None:
    """A browser that only ever gave a mailed code must not skip the user's first authenticator."""
    if created and not raw and Authenticator.objects.filter(user=instance.user_id).count() == 1:
        erasures.forget_devices(instance.user_id)
