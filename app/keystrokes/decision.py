"""The one rule by which typing passes or fails."""

import math
from dataclasses import dataclass
from typing import Literal

from app.keystrokes.evidence import Evidence

Decision = Literal["accept", "reject", "inconclusive"]
Reason = Literal[
    "not_enrolled",
    "length_mismatch",
    "not_typed",
    "too_little_evidence",
    "locked",
    "replayed",
    "synthetic",
    "declined",
]
# Why the policy asks for another factor whatever the score.
StepUpReason = Literal["unknown_device", "factor_due", "shadow", "spot_check"]
# With `device_only`, a login that was not typed is accepted for its device alone.
AnyReason = Literal[Reason, StepUpReason, "device_only"]


@dataclass(frozen=True)
class Verdict:
    """A `Reason` says why there is no score, and a `StepUpReason` why a pass did not accept."""

    decision: Decision
    reason: AnyReason | None = None
    posterior: float | None = None
    log_likelihood_ratio: float | None = None
    others_as_high: float | None = None


def decide(
    evidence: Evidence, prior: float, threshold: float, false_accept_rate: float | None
) -> Verdict:
    """Accepts if the posterior meets the threshold, and `others_as_high` meets the rate."""
    ratio, share = evidence.log_likelihood_ratio, evidence.others_as_high
    if not math.isfinite(ratio):
        return unscored("too_little_evidence")
    posterior = expit(logit(prior) + ratio)
    passes = posterior >= threshold and (false_accept_rate is None or share <= false_accept_rate)
    return Verdict("accept" if passes else "reject", None, posterior, ratio, share)


def least_posterior(
    evidence: Evidence, prior: float, threshold: float, false_accept_rate: float | None
) -> float:
    """The posterior below which `decide` rejects: the threshold, or more to meet the rate."""
    if false_accept_rate is None:
        return threshold
    return max(threshold, expit(logit(prior) + evidence.bar(false_accept_rate)))


def unscored(reason: Reason) -> Verdict:
    """A forgery is rejected. Any other lack of a score is inconclusive, and none accepts."""
    return Verdict("reject" if reason in ("replayed", "synthetic") else "inconclusive", reason)


def logit(probability: float) -> float:
    return math.log(probability) - math.log1p(-probability)


def expit(log_odds: float) -> float:
    """The inverse of `logit`, kept strictly between 0 and 1 where a float would round to either."""
    return 1 / (1 + math.exp(-min(max(log_odds, -700.0), 36.0)))
