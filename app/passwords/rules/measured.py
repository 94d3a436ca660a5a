"""The condition of any pipeline, with an acceptance rate measured from draws."""

import hashlib
import math
from itertools import count as count_up

from app.passwords.logarithms import NEVER
from app.passwords.pipeline import Pipeline
from app.passwords.randomness import RandBytes
from app.passwords.rows import Floats, Rows
from app.passwords.rules.check import accepted
from app.passwords.rules.condition import Condition, Rate, redraw, redraw_limit
from app.passwords.rules.rules import Rules

MOST_TRIALS = 200_000
FEWEST_KEPT = 20
"""With fewer, the rate is too uncertain to be of use."""
RISK = 1e-9
"""The chance that the true rate is below its lower bound, and likewise above its upper one."""


class Measured(Condition):
    """`share` of the draws are kept. It is zero if too few were to tell."""

    def __init__(self, pipeline: Pipeline, rules: Rules) -> None:
        self.rules = rules
        self._pipeline = pipeline
        trials = trials_for(pipeline, MOST_TRIALS)
        randbytes = fixed_bytes()
        kept = 0
        for done in range(0, trials, pipeline.batch_size):
            rows = pipeline.draw_rows(min(pipeline.batch_size, trials - done), randbytes)
            kept += int(accepted(rules, rows).sum())
        self.share = kept / trials if kept >= FEWEST_KEPT else 0.0
        self.log2_rate = rate_of(kept, trials) if self.share else Rate(NEVER, NEVER, 0.0)
        self.log2_peak = pipeline.quick_proof.log2_peak
        self.log2_count = pipeline.form.outline.log2_count
        self.max_count = redraw_limit(self.share, pipeline.max_length, pipeline.max_count)

    def draw_rows(self, count: int, randbytes: RandBytes) -> Rows:
        def propose(size: int) -> Rows:
            return self._pipeline.draw_rows(size, randbytes)

        return redraw(propose, self.rules, count, self.share, self._pipeline.max_length)

    def outputs(self, limit: int) -> tuple[Rows, Floats] | None:
        return allowed_outputs(self._pipeline, self.rules, limit)


def allowed_outputs(pipeline: Pipeline, rules: Rules, limit: int) -> tuple[Rows, Floats] | None:
    if (outputs := pipeline.outputs(limit)) is None:
        return None
    rows, log2_p = outputs
    kept = accepted(rules, rows)
    return rows[kept], log2_p[kept]


def trials_for(pipeline: Pipeline, most: int) -> int:
    """As many as take a small part of a second."""
    return max(
        2 * FEWEST_KEPT, min(most, pipeline.max_count // 100, 10**7 // (pipeline.max_length + 1))
    )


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
