"""What a user's history says before any typing is seen: the prior, and the lock."""

import math
from dataclasses import dataclass, field
from typing import Literal

from app.keystrokes.decision import Decision, expit, logit

DEFAULT_PRIOR = 0.6
DEFAULT_THRESHOLD = 0.5
HIGHEST_EARNED_PRIOR = 0.8

# Moves in natural-log odds. An unknown device takes the default prior from 0.6 to 0.43.
UNKNOWN_DEVICE = -math.log(2)
EACH_REJECT = -math.log(2)
EACH_GENUINE = 0.1
EACH_IMPOSTOR = -math.log(2)
TRUST_RANGE = (-math.log(8), 1.0)

RECENT_S = 7 * 24 * 3600
REJECTS_TO_LOCK = 5
FIRST_LOCK_S = 5 * 60
LOCK_GROWTH = 3
LONGEST_LOCK_S = 24 * 3600
# By this many the lock is at its longest, and no evidence of ordinary strength accepts.
MAX_COUNTED_REJECTS = 12
MAX_DEVICES = 50


@dataclass(frozen=True)
class Factor:
    """One move of the prior, in natural-log odds."""

    name: Literal["confirmed_outcomes", "new_device", "missing_device", "recent_rejects"]
    log_odds: float


@dataclass
class Standing:
    """One user's stored values and history. Times are seconds since 1970."""

    prior: float = DEFAULT_PRIOR
    threshold: float = DEFAULT_THRESHOLD
    trust_log_odds: float = 0.0
    devices: list[str] = field(default_factory=list)
    reject_times: list[float] = field(default_factory=list)
    lock_ends: float = 0.0

    def locked_until(self, now: float) -> float | None:
        return self.lock_ends if now < self.lock_ends else None

    def prior_for(self, device_id: str | None, now: float) -> tuple[float, list[Factor]]:
        """The prior for an attempt from this device, and each move from the stored value."""
        ceiling = max(self.prior, HIGHEST_EARNED_PRIOR)
        trust = min(self.trust_log_odds, logit(ceiling) - logit(self.prior))
        device = self._device_factor(device_id)
        # The owner's good record must not help whoever turns up on another device.
        if device:
            trust = min(trust, 0.0)
        rejects = sum(now - time < RECENT_S for time in self.reject_times)
        moves = [
            Factor("confirmed_outcomes", trust),
            device,
            Factor("recent_rejects", rejects * EACH_REJECT),
        ]
        factors = [move for move in moves if move and move.log_odds]
        if not factors:
            return self.prior, []
        moved = expit(logit(self.prior) + sum(factor.log_odds for factor in factors))
        return min(moved, ceiling), factors

    def note_decision(self, decision: Decision, now: float) -> None:
        """An accept ends the run of rejects. Each reject from the fifth on locks, for longer."""
        if decision == "accept":
            self.reject_times = []
        elif decision == "reject":
            self.reject_times = [*self.reject_times, now][-MAX_COUNTED_REJECTS:]
            if (excess := len(self.reject_times) - REJECTS_TO_LOCK) >= 0:
                self.lock_ends = now + min(FIRST_LOCK_S * LOCK_GROWTH**excess, LONGEST_LOCK_S)

    def note_outcome(self, genuine: bool, device_id: str | None) -> None:
        """Learns what another factor showed. One impostor undoes all the trust earned so far."""
        lowest, highest = TRUST_RANGE
        if genuine:
            self.trust_log_odds = min(self.trust_log_odds + EACH_GENUINE, highest)
            self.reject_times, self.lock_ends = [], 0.0
            self.note_device(device_id)
        else:
            self.trust_log_odds = max(min(self.trust_log_odds, 0.0) + EACH_IMPOSTOR, lowest)

    def note_device(self, device_id: str | None) -> None:
        if device_id is not None:
            others = [known for known in self.devices if known != device_id]
            self.devices = [*others, device_id][-MAX_DEVICES:]

    def _device_factor(self, device_id: str | None) -> Factor | None:
        if device_id is None:
            return Factor("missing_device", UNKNOWN_DEVICE) if self.devices else None
        return None if device_id in self.devices else Factor("new_device", UNKNOWN_DEVICE)
