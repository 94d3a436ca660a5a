"""The samples of one enrolment, and which of them may join a profile."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from app.errors import Conflict, Invalid
from app.keystrokes.password.profile import Profile, flaw_of
from app.keystrokes.sample import Input, Sample, Timings, timings_of
from app.keystrokes.screening import MIN_KEYS, repeats

SkipReason = Literal[
    "duplicate", "not_typed", "too_short", "odd_length", "too_little_evidence", "synthetic"
]


@dataclass(frozen=True)
class Skipped:
    """A sample that did not join, by its place in the request."""

    index: int
    reason: SkipReason


Selection = tuple[list[Timings], list[Skipped]]


class EnrollmentBatch:
    """Screening many samples is slow, so it is done once, and can be done before taking a lock.

    Raises Invalid, naming `place`, if the samples mix several inputs.
    """

    def __init__(self, samples: Sequence[Sample], place: str = "samples") -> None:
        self.input = _input_of(samples, place)
        self._screened = [(_skip_reason(sample), timings_of(sample)) for sample in samples]
        self._selections: dict[tuple[int, bytes], Selection] = {}

    def select(self, held: Profile | None) -> Selection:
        """The samples that may join `held`, and why each other may not.

        The phrase's length is the commonest among them. Raises Conflict if `held` has another.
        """
        lengths = Counter(timings.shape[1] for reason, timings in self._screened if not reason)
        held_length = held.length if held else 0
        length = max(lengths, key=lambda n: (lengths[n], n == held_length), default=held_length)
        if held and length != held_length:
            raise Conflict(
                "samples: their length differs from the stored profile's. "
                "If the phrase has changed, send `replace: true`."
            )
        before = (held or Profile.empty(length)).samples
        if (key := (length, before.tobytes())) not in self._selections:
            self._selections[key] = self._beside(before)
        return self._selections[key]

    def _beside(self, before: Timings) -> Selection:
        pool, skipped = before, []
        for index, (reason, timings) in enumerate(self._screened):
            if reason:
                skipped.append(Skipped(index, reason))
            elif timings.shape != before.shape[1:]:
                skipped.append(Skipped(index, "odd_length"))
            elif repeats(timings, pool):
                skipped.append(Skipped(index, "duplicate"))
            else:
                pool = np.concatenate([pool, timings[None]])
        return list(pool[len(before) :]), skipped


def _input_of(samples: Sequence[Sample], place: str) -> Input:
    typed = [(index, s.input) for index, s in enumerate(samples) if s.keys and not s.flags]
    for index, input in typed:
        if input != typed[0][1]:
            raise Invalid(
                f"{place}[{index}].input: differs from {place}[{typed[0][0]}].input; "
                "each input has its own profile, so send each in its own request."
            )
    return typed[0][1] if typed else samples[0].input


def _skip_reason(sample: Sample) -> SkipReason | None:
    flaw = flaw_of(sample)
    return "too_short" if flaw != "not_typed" and len(sample.keys) < MIN_KEYS else flaw
