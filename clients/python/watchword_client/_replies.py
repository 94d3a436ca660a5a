"""The service's replies. Fields that a newer service adds are ignored."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any, Literal, TypeVar

from watchword_client._errors import Unavailable

Sample = Mapping[str, Any]
"""What the recorder's `sample()` returns."""


@dataclass(frozen=True)
class Passwords:
    passwords: list[str] = field(repr=False)
    min_entropy_bits: float
    warnings: list[str]


@dataclass(frozen=True)
class Verification:
    """For your backend only: a score shown to the browser teaches a thief how to type."""

    id: str | None
    """None if the service recorded nothing, and then there is no outcome to report."""
    decision: Literal["accept", "reject", "inconclusive"]
    reason: str | None
    posterior: float | None = None
    prior: float | None = None
    threshold: float | None = None
    log_likelihood_ratio: float | None = None
    locked_until: str | None = None

    @property
    def accepted(self) -> bool:
        """Ask for another factor unless this is true."""
        return self.decision == "accept"

    def __bool__(self) -> bool:
        # Objects are true by default, so `if client.verify(...)` would let everyone in.
        return self.accepted


@dataclass(frozen=True)
class Skipped:
    index: int
    reason: str


@dataclass(frozen=True)
class Enrollment:
    samples: int
    required: int
    ready: bool
    skipped: list[Skipped]


@dataclass(frozen=True)
class Profile:
    phrase: str
    input: Literal["keyboard", "keypad", "touch"]
    samples: int
    ready: bool


Reply = TypeVar("Reply", Passwords, Verification, Skipped, Enrollment, Profile)


def parse(kind: type[Reply], body: Mapping[str, Any]) -> Reply:
    """Raises Unavailable if `body` lacks a field, as it will when the URL is another service's."""
    try:
        return kind(**{each.name: body[each.name] for each in fields(kind)})
    except KeyError as missing:
        raise Unavailable(f"the reply has no {missing}, so it is not Watchword's") from None
