"""Everything known of one user, and how each event changes it. Times are seconds since 1970."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from app.errors import Invalid
from app.keystrokes.decision import Reason, Verdict, decide, unscored
from app.keystrokes.prior import Factor, Standing
from app.keystrokes.profile import Profile, Scorer, Skipped, flaw_of, input_of, obstacle, select
from app.keystrokes.sample import Input, Sample, Timings, timings_of
from app.keystrokes.screening import repeats

MAX_PROFILES = 24
REMEMBERED_UNSCORED = 20


@dataclass(frozen=True)
class Attempt:
    """One verification. `timings` is None if the sample may never join a profile."""

    phrase: str
    input: Input
    device_id: str | None
    timings: Timings | None
    verdict: Verdict
    prior: float
    prior_factors: list[Factor]
    threshold: float


@dataclass
class Typist:
    """`profiles` go by phrase and input.

    `unscored` holds attempts that had no profile or met the lock, by phrase. They cost their sender
    nothing, so they are kept apart, where a flood of them cannot push real logins out of memory.
    """

    standing: Standing = field(default_factory=Standing)
    profiles: dict[tuple[str, Input], Profile] = field(default_factory=dict)
    unscored: list[tuple[str, Timings]] = field(default_factory=list)
    active_at: float = 0.0

    def enroll(
        self, phrase: str, samples: Sequence[Sample], *, replace: bool, now: float
    ) -> tuple[Input, list[Skipped]]:
        """Adds the samples that may join. Raises Invalid or Conflict, and then changes nothing."""
        input = input_of(samples, "samples")
        joining, skipped = select(samples, None if replace else self.profiles.get((phrase, input)))
        if not joining:
            if replace:
                raise Invalid(
                    f"samples: none can be enrolled (the first is {skipped[0].reason}), so nothing "
                    "was replaced. To start with no samples, delete the profile."
                )
            return input, skipped
        if not self._has_room_for(phrase, input):
            raise Invalid(f"phrase: a user may have {MAX_PROFILES} profiles. Delete one first.")
        length = joining[0].shape[1]
        if replace:
            self._make_way(phrase, input, length)
        profile = self.profiles.setdefault((phrase, input), Profile.empty(length))
        profile.add(np.stack(joining), now)
        return input, skipped

    def verify(
        self,
        scorer: Scorer,
        phrase: str,
        sample: Sample,
        *,
        now: float,
        device_id: str | None = None,
        prior: float | None = None,
        threshold: float | None = None,
    ) -> Attempt:
        """Decides, and charges a reject toward the lock. No profile learns from it."""
        factors: list[Factor] = []
        if prior is None:
            prior, factors = self.standing.prior_for(device_id, now)
        threshold = threshold or self.standing.threshold
        profile, timings = self.profiles.get((phrase, sample.input)), timings_of(sample)
        flaw: Reason | None = flaw_of(sample) or ("replayed" if self._has_met(timings) else None)
        reason = "locked" if self.standing.locked_until(now) else obstacle(sample, flaw, profile)

        if profile and not reason:
            [ratio] = scorer.score(profile.samples, timings[None], sample.input)
            verdict = decide(float(ratio), prior, threshold)
            profile.remember(timings[None])
            if verdict.decision == "accept":
                profile.used_at = now
        else:
            verdict = unscored(reason or "not_enrolled")
            if not flaw:
                self.unscored = [*self.unscored, (phrase, timings)][-REMEMBERED_UNSCORED:]
        self.standing.note_decision(verdict.decision, now)
        learnable = None if flaw else timings
        return Attempt(
            phrase, sample.input, device_id, learnable, verdict, prior, factors, threshold
        )

    def settle(self, attempt: Attempt, genuine: bool, now: float) -> bool:
        """Learns what another factor showed. Returns whether the sample joined its profile."""
        self.standing.note_outcome(genuine, attempt.device_id)
        timings, name = attempt.timings, (attempt.phrase, attempt.input)
        if not genuine or timings is None or not self._has_room_for(*name):
            return False
        profile = self.profiles.get(name)
        # One stray sample of the wrong length must not keep its owner from ever enrolling.
        if profile is None or (len(profile.samples) == 1 and profile.length != timings.shape[1]):
            profile = self.profiles[name] = Profile.empty(timings.shape[1])
        if profile.length != timings.shape[1] or repeats(timings, profile.samples):
            return False
        profile.add(timings[None], now)
        return True

    def forget(self, phrase: str) -> None:
        """Drops every timing of the phrase, on every input."""
        self.profiles = {name: kept for name, kept in self.profiles.items() if name[0] != phrase}
        self.unscored = [(label, timings) for label, timings in self.unscored if label != phrase]

    def expire(self, idle_before: float) -> None:
        """Drops the profiles that have neither learned nor accepted since then."""
        self.profiles = {name: p for name, p in self.profiles.items() if p.used_at >= idle_before}
        phrases = {phrase for phrase, _ in self.profiles}
        self.unscored = [(label, timings) for label, timings in self.unscored if label in phrases]

    def _make_way(self, phrase: str, input: Input, length: int) -> None:
        """Other inputs keep their profiles, unless the length shows that the phrase has changed."""
        spared = {
            name: profile
            for name, profile in self.profiles.items()
            if name[1] != input and profile.length == length
        }
        self.forget(phrase)
        self.profiles |= spared

    def _has_room_for(self, phrase: str, input: Input) -> bool:
        return (phrase, input) in self.profiles or len(self.profiles) < MAX_PROFILES

    def _has_met(self, timings: Timings) -> bool:
        """Looks under every phrase and input, since the sender chooses those labels."""
        alike = [earlier for _, earlier in self.unscored if earlier.shape == timings.shape]
        if alike and repeats(timings, np.stack(alike)):
            return True
        return any(profile.has_met(timings) for profile in self.profiles.values())
