"""The condition of any pipeline, with an acceptance rate measured from draws."""

import hashlib
import math
from itertools import count as count_up

from app.passwords.pipeline import Pipeline
from app.passwords.randomness import RandBytes
from app.passwords.rows import Floats, Rows
from app.passwords.rules.check import accepted
from app.passwords.rules.condition import Condition, Propose, Rate, most_proposals, redraw
from app.passwords.rules.rules import Rules

MOST_TRIALS = 200_000
FEWEST_KEPT = 20
"""With fewer, the rate is too uncertain to be of use."""
RISK = 1e-9
"""The chance that the true rate is below its lower bound, and likewise above its upper one."""


class Measured(Condition):
    """`share` of the draws are kept. It is zero if too few were to tell.

    `propose` draws from a part of the pipeline that has a chance of `2**log2_mass` and holds every
    allowed password.
    """

    def __init__(
        self, pipeline: Pipeline, rules: Rules, propose: Propose, log2_mass: float
    ) -> None:
        self.rules = rules
        self._pipeline, self._propose = pipeline, propose
        trials = trials_for(pipeline, rules, MOST_TRIALS)
        randbytes = fixed_bytes()
        kept = 0
        for done in range(0, trials, pipeline.batch_size):
            rows = propose(min(pipeline.batch_size, trials - done), randbytes)
            kept += int(accepted(rules, rows).sum())
        self.share = kept / trials if kept >= FEWEST_KEPT else 0.0
        if self.share:
            self.log2_rate = Rate(*(log2_mass + each for each in rate_of(kept, trials)))
            self.log2_peak = pipeline.quick_proof.log2_peak
            self.log2_count = pipeline.form.outline.log2_count
            self.max_count = max(1, int(self.share * most_proposals(pipeline, rules)))

    def draw_rows(self, count: int, randbytes: RandBytes) -> Rows:
        longest = self._pipeline.max_length
        return redraw(
            lambda size: self._propose(size, randbytes), self.rules, count, self.share, longest
        )

    def outputs(self, limit: int) -> tuple[Rows, Floats] | None:
        return allowed_outputs(self._pipeline, self.rules, limit)


def allowed_outputs(pipeline: Pipeline, rules: Rules, limit: int) -> tuple[Rows, Floats] | None:
    if (outputs := pipeline.outputs(limit)) is None:
        return None
    rows, log2_p = outputs
    kept = accepted(rules, rows)
    return rows[kept], log2_p[kept]


def trials_for(pipeline: Pipeline, rules: Rules, most: int) -> int:
    """As many as take a small part of a second."""
    return max(2 * FEWEST_KEPT, min(most, most_proposals(pipeline, rules) // 70))


def fixed_bytes() -> RandBytes:
    """A fixed stream, so that every process reports the same figures. Never for a password."""
    blocks = count_up()
    return lambda size: hashlib.shake_128(f"trial {next(blocks)}".encode()).digest(size)


def rate_of(kept: int, trials: int) -> Rate:
    """Chernoff's bounds: the rates at which so lopsided a count has a chance of at most `RISK`."""
    share = kept / trials

    def surprise(rate: float) -> float:
        refused = (trials - kept) * math.log((1 - share) / (1 - rate)) if kept < trials else 0.0
        return kept * math.log(share / rate) + refused

    def bound(far: float) -> float:
        near = share
        while near != (middle := (near + far) / 2) != far:
            near, far = (middle, far) if surprise(middle) < -math.log(RISK) else (near, middle)
        return far

    return Rate(math.log2(share), math.log2(bound(0.0)), math.log2(bound(1.0)))
