"""Scores with nothing stored."""

from pydantic import BaseModel, Field

from app.keystrokes.comparison import compare
from app.keystrokes.decision import Reason
from app.keystrokes.profile import Scorer
from app.services.typists.fields import Samples
from app.validation import Closed


class ComparisonRequest(Closed):
    enrollment: Samples = Field(min_length=1, description="Oldest first.")
    probes: Samples


class Comparison(BaseModel):
    log_likelihood_ratios: list[float | None] = Field(description="One a probe, in natural logs.")
    reasons: list[Reason | None] = Field(description="Why each `null` ratio was not scored.")


def run_comparison(scorer: Scorer, request: ComparisonRequest) -> Comparison:
    results = compare(scorer, request.enrollment, request.probes)
    return Comparison(
        log_likelihood_ratios=[None if isinstance(each, str) else each for each in results],
        reasons=[each if isinstance(each, str) else None for each in results],
    )
