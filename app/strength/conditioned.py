"""The strength figures of a pipeline that is conditioned on site rules."""

import os
from dataclasses import replace
from functools import partial

from app.passwords.budget import Budget
from app.passwords.generator import Generator
from app.passwords.logarithms import log2_sum
from app.passwords.rules.check import accepted
from app.passwords.rules.counted import Counted
from app.passwords.structure.levels import Levels
from app.passwords.structure.proof import Proof, prove
from app.strength.figures import Figures
from app.strength.sampling import Condition, Progress, sampled_figures

LISTING_LIMIT = 400_000
"""More would take hundreds of megabytes."""
PROOF_WORK = 200_000_000
RARELY_ACCEPTED = 0.05
"""Below this rate, samples are drawn under the rules, and not drawn first and then checked."""


def measure_conditioned(generator: Generator, progress: Progress | None = None) -> Figures:
    """Exact if the allowed passwords can be counted or listed, else from samples."""
    condition, pipeline = generator.condition, generator.pipeline
    assert condition is not None
    if condition.levels:
        return Figures.exact(condition.levels)
    if outputs := condition.outputs(LISTING_LIMIT):
        _, log2_p = outputs
        return Figures.exact(Levels.of(log2_p - log2_sum(log2_p)))
    log2_peak = min(condition.log2_peak, prove(pipeline.form, Budget(PROOF_WORK)).log2_peak)
    rate = condition.log2_rate
    sampled = Condition(
        accepts=partial(accepted, condition.rules),
        log2_rate_low=rate.low,
        log2_rate_high=rate.high,
        log2_count=condition.log2_count,
    )
    if isinstance(condition, Counted) and 2**rate.value < RARELY_ACCEPTED:
        sampled = replace(sampled, draw=partial(condition.draw_widely, randbytes=os.urandom))
    return sampled_figures(pipeline, progress, sampled, proof=Proof(log2_peak))
