"""A typed client for Watchword: passwords, and typing rhythm at login."""

from watchword_client._client import Watchword
from watchword_client._errors import Refused, Unavailable, WatchwordError
from watchword_client._replies import (
    Enrollment,
    Passwords,
    Profile,
    Sample,
    Skipped,
    Verification,
)

__all__ = [
    "Enrollment",
    "Passwords",
    "Profile",
    "Refused",
    "Sample",
    "Skipped",
    "Unavailable",
    "Verification",
    "Watchword",
    "WatchwordError",
]
