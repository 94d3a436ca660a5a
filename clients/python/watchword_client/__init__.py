"""A typed client for Watchword: passwords, and typing rhythm at login."""

from watchword_client._client import Watchword
from watchword_client._errors import Refused, Unavailable, WatchwordError
from watchword_client._replies import (
    AlsoResult,
    Challenge,
    Check,
    CheckResult,
    Comparison,
    Device,
    Enrollment,
    Event,
    Events,
    ListedUser,
    Passwords,
    PastVerification,
    Policy,
    PriorFactor,
    Profile,
    Sample,
    Skipped,
    Verification,
)

__all__ = [
    "AlsoResult",
    "Challenge",
    "Check",
    "CheckResult",
    "Comparison",
    "Device",
    "Enrollment",
    "Event",
    "Events",
    "ListedUser",
    "Passwords",
    "PastVerification",
    "Policy",
    "PriorFactor",
    "Profile",
    "Refused",
    "Sample",
    "Skipped",
    "Unavailable",
    "Verification",
    "Watchword",
    "WatchwordError",
]
