"""One user's samples of one phrase on one input, and which samples may join them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from app.errors import Conflict, Invalid
from app.keystrokes.decision import Reason
from app.keystrokes.features import WINDOW
from app.keystrokes.sample import Input, Sample, Timings, timings_of
from app.keystrokes.screening import MIN_KEYS, is_synthetic, repeats, unusable

REQUIRED_SAMPLES = 5
REMEMBERED_ATTEMPTS = 200

SkipReason = Literal[
    "duplicate", "not_typed", "too_short", "odd_length", "too_little_evidence", "synthetic"
]


class Scorer(Protocol):
    """What deciding needs of a model, without importing torch."""

    def score(self, enrolled: Timings, probes: Timings, input: Input) -> NDArray[np.floating]: ...


@dataclass(frozen=True)
class Skipped:
    """A sample that did not join, by its place in the request."""

    index: int
    reason: SkipReason


@dataclass
class Profile:
    """`samples` are scored against. `seen` are other past typings, kept only to catch replays.

    Both have the shape (count, 2, keys), oldest first. `used_at` is in seconds since 1970.
    """

    samples: Timings
    seen: NDArray[np.float16]
    used_at: float = 0.0

    @classmethod
    def empty(cls, length: int) -> Self:
        return cls(np.empty((0, 2, length), np.float32), np.empty((0, 2, length), np.float16))

    @property
    def length(self) -> int:
        return int(self.samples.shape[2])

    @property
    def ready(self) -> bool:
        return len(self.samples) >= REQUIRED_SAMPLES

    def add(self, samples: Timings, now: float) -> None:
        everything = np.concatenate([self.samples, samples])
        self.remember(everything[:-WINDOW])
        self.samples, self.used_at = everything[-WINDOW:], now

    def remember(self, samples: Timings) -> None:
        self.seen = np.concatenate([self.seen, samples.astype(np.float16)])[-REMEMBERED_ATTEMPTS:]

    def has_met(self, timings: Timings) -> bool:
        return self.length == timings.shape[1] and repeats(
            timings, np.concatenate([self.samples, self.seen])
        )


def flaw_of(sample: Sample) -> Literal["not_typed", "too_little_evidence", "synthetic"] | None:
    """What is wrong with the sample in itself, whoever sent it."""
    return unusable(sample) or ("synthetic" if is_synthetic(sample) else None)


def obstacle(sample: Sample, flaw: Reason | None, profile: Profile | None) -> Reason | None:
    """The first reason not to score a sample, given its own `flaw`, against this profile."""
    if flaw == "not_typed":
        return flaw
    if profile is None or not profile.ready:
        return "not_enrolled"
    return flaw if len(sample.keys) == profile.length else "length_mismatch"


def input_of(samples: Sequence[Sample], place: str) -> Input:
    """The one input of an enrolment. Raises Invalid, naming `place`, if it mixes several."""
    typed = [(index, s.input) for index, s in enumerate(samples) if s.keys and not s.flags]
    for index, input in typed:
        if input != typed[0][1]:
            raise Invalid(
                f"{place}[{index}].input: differs from {place}[{typed[0][0]}].input; "
                "each input has its own profile, so send each in its own request."
            )
    return typed[0][1] if typed else samples[0].input


def select(samples: Sequence[Sample], held: Profile | None) -> tuple[list[Timings], list[Skipped]]:
    """The samples that may join `held`, and why each other may not.

    The phrase's length is the commonest among them. Raises Conflict if `held` has another.
    """
    reasons = [_skip_reason(sample) for sample in samples]
    lengths = Counter(len(s.keys) for s, reason in zip(samples, reasons, strict=True) if not reason)
    held_length = held.length if held else 0
    length = max(lengths, key=lambda n: (lengths[n], n == held_length), default=held_length)
    if held and length != held_length:
        raise Conflict(
            "samples: their length differs from the stored profile's. "
            "If the phrase has changed, send `replace: true`."
        )
    pool = before = (held or Profile.empty(length)).samples
    for index, sample in enumerate(samples):
        if reasons[index]:
            continue
        if len(sample.keys) != length:
            reasons[index] = "odd_length"
        elif repeats(timings := timings_of(sample), pool):
            reasons[index] = "duplicate"
        else:
            pool = np.concatenate([pool, timings[None]])
    skipped = [Skipped(index, reason) for index, reason in enumerate(reasons) if reason]
    return list(pool[len(before) :]), skipped


def _skip_reason(sample: Sample) -> SkipReason | None:
    flaw = flaw_of(sample)
    return "too_short" if flaw != "not_typed" and len(sample.keys) < MIN_KEYS else flaw
