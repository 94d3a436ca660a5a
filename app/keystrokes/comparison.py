"""Scores against an enrolment that is given, not stored."""

from collections.abc import Sequence

import numpy as np

from app.keystrokes.decision import Reason
from app.keystrokes.profile import Profile, Scorer, flaw_of, input_of, obstacle, select
from app.keystrokes.sample import Sample, timings_of


def compare(
    scorer: Scorer, enrollment: Sequence[Sample], probes: Sequence[Sample]
) -> list[float | Reason]:
    """For each probe, the log-likelihood ratio that verifying it alone would give, or why none."""
    input = input_of(enrollment, "enrollment")
    joining, _ = select(enrollment, held=None)
    profile = Profile.empty(joining[0].shape[1] if joining else 0)
    if joining:
        profile.add(np.stack(joining), now=0.0)

    def reason_for(probe: Sample) -> Reason | None:
        flaw = flaw_of(probe) or ("replayed" if profile.has_met(timings_of(probe)) else None)
        return obstacle(probe, flaw, profile if probe.input == input else None)

    reasons = [reason_for(probe) for probe in probes]
    fit = [timings_of(probe) for probe, reason in zip(probes, reasons, strict=True) if not reason]
    ratios = iter(scorer.score(profile.samples, np.stack(fit), input) if fit else [])
    return [reason or float(next(ratios)) for reason in reasons]
