"""One login: as it arrives, as it waits for its outcome, and as the history keeps it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

from app.keystrokes.decision import Decision, Reason, StepUpReason, Verdict
from app.keystrokes.prior import Factor
from app.keystrokes.sample import Input, Sample, Timings


@dataclass(frozen=True)
class Login:
    """`samples` go by phrase. The first must be scored for there to be a score.

    A `prior` or `threshold` replaces the user's, and lifts the policy's `false_accept_rate`.
    """

    samples: Mapping[str, Sample]
    device_id: str | None = None
    prior: float | None = None
    threshold: float | None = None


@dataclass(frozen=True)
class Entry:
    """One field of an attempt. `timings` is None if the sample may never join a profile.

    `reason` says why the field could not be scored.
    """

    phrase: str
    input: Input
    timings: Timings | None
    reason: Reason | None


@dataclass(frozen=True)
class Attempt:
    """One verification. `learned` says that it was a strong accept, and joined its profiles.

    `hold` is set if the factor was to be asked whatever the score. `passes_from` is the lowest
    `false_accept_rate` under which the typing passes, and None if it passes under none.
    """

    entries: list[Entry]
    device_id: str | None
    device_known: bool
    verdict: Verdict
    prior: float
    prior_factors: list[Factor]
    threshold: float
    hold: StepUpReason | None
    passes_from: float | None
    learned: bool

    def has_phrase(self, phrase: str) -> bool:
        return any(entry.phrase == phrase for entry in self.entries)


@dataclass(slots=True)
class Record:
    """An attempt without its timings. `genuine` is its outcome, once there is one."""

    id: str
    created_at: float
    device_id: str | None
    device_known: bool
    phrase: str
    input: Input
    decision: Decision
    reason: Reason | StepUpReason | None
    posterior: float | None
    log_likelihood_ratio: float | None
    others_as_high: float | None
    prior: float
    threshold: float
    genuine: bool | None
    learned: bool

    @classmethod
    def of(cls, attempt: Attempt, id: str, now: float) -> Self:
        return cls(
            id=id,
            created_at=now,
            device_id=attempt.device_id,
            device_known=attempt.device_known,
            phrase=attempt.entries[0].phrase,
            input=attempt.entries[0].input,
            **vars(attempt.verdict),
            prior=attempt.prior,
            threshold=attempt.threshold,
            genuine=None,
            learned=attempt.learned,
        )
