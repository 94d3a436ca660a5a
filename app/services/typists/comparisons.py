"""Scores with nothing stored, in two stages: the pool has no model, and the server no time."""

from anyio import to_thread
from pydantic import BaseModel, Field

from app.keystrokes.decision import Reason
from app.keystrokes.evidence import Scorer
from app.keystrokes.password.batch import Skipped
from app.keystrokes.password.comparison import Screened, screen
from app.keystrokes.password.profile import REQUIRED_SAMPLES
from app.keystrokes.policy import Policy
from app.services.typists.fields import Samples
from app.validation import Closed


class ComparisonRequest(Closed):
    enrollment: Samples = Field(min_length=1, description="Oldest first.")
    probes: Samples


class Comparison(BaseModel):
    log_likelihood_ratios: list[float | None] = Field(description="One a probe, in natural logs.")
    reasons: list[Reason | None] = Field(description="Why each `null` ratio was not scored.")
    samples: int = Field(description="How many of the enrolment's samples are scored against.")
    required: int
    skipped: list[Skipped] = Field(description="The enrolment's samples that were left out.")
    least_log_likelihood_ratio: float | None = Field(
        description="Below this, the default policy never accepts. `null` until `required` is met."
    )


def prepare(request: ComparisonRequest) -> Screened:
    """Runs in the pool."""
    return screen(request.enrollment, request.probes)


async def score(scorer: Scorer, screened: Screened) -> Comparison:
    """Runs in the server, a batch at a time, so that it can be cancelled between them."""
    scored: list[float] = []
    for batch in screened.batches:
        scored += await to_thread.run_sync(screened.score, scorer, batch)
    rate = Policy().false_accept_rate
    bar = rate and await to_thread.run_sync(screened.bar, scorer, rate)
    ratios = iter(scored)
    return Comparison(
        log_likelihood_ratios=[None if reason else next(ratios) for reason in screened.reasons],
        reasons=screened.reasons,
        samples=len(screened.profile.samples),
        required=REQUIRED_SAMPLES,
        skipped=screened.skipped,
        least_log_likelihood_ratio=bar,
    )
