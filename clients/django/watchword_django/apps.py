from allauth import app_settings as allauth_settings
from django.apps import AppConfig


class WatchwordConfig(AppConfig):
    name = "watchword_django"
    label = "watchword"
    verbose_name = "Watchword"
    default_auto_field = "django.db.models.BigAutoField"

    def ready(self) -> None:
        from watchword_django import checks, erasures, outcomes  # noqa: F401 (they register)

        if allauth_settings.MFA_ENABLED:
            from watchword_django import authenticators  # noqa: F401
