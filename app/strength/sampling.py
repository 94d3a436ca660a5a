"""Strength figures as averages over drawn passwords, each with its exact probability p.

The count is the mean of 1/p, Shannon entropy the mean of -log2 p, and collision entropy -log2 of
the mean of p. Every interval is clipped to what the pipeline's structure proves.
"""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from app.passwords.budget import Budget, OverBudget
from app.passwords.logarithms import log2_sum
from app.passwords.pipeline import Pipeline
from app.passwords.rows import Floats, Rows, to_strings
from app.passwords.structure.levels import Levels
from app.passwords.structure.proof import Proof
from app.strength.averages import Interval, log2_mean, mean
from app.strength.figures import Bits, Figures
from app.strength.tilted import Draws, TiltedSampler, mean_choice_bits

Progress = Callable[[float], None]

SAMPLES = 6_000
FEWEST_SAMPLES = 200
SCORING_WORK = 5_000_000
"""For the probabilities of all samples, in edges followed."""
DRAWING_WORK = 400_000_000
"""For drawing them, in characters."""


@dataclass(frozen=True)
class Condition:
    """A test that passwords must pass, with proven bounds on the chance that a draw does."""

    accepts: Callable[[Rows], np.typing.NDArray[np.bool_]]
    log2_rate_low: float
    log2_rate_high: float
    draw: Callable[[int], tuple[Rows, Floats]] | None = None
    """If plain draws rarely pass: up to so many that do, with their log2 importance weights."""
    log2_count: float = math.inf
    """A proven limit on how many passwords pass."""


ALWAYS = Condition(lambda rows: np.ones(len(rows), dtype=bool), 0.0, 0.0)


@dataclass(frozen=True)
class _Sample:
    log2_p: Floats
    log2_weights: Floats
    choice_bits: Floats


def sampled_figures(
    pipeline: Pipeline,
    progress: Progress | None = None,
    condition: Condition = ALWAYS,
    *,
    proof: Proof | None = None,
    rng: np.random.Generator | None = None,
    samples: int = SAMPLES,
) -> Figures:
    """The figures of the passwords that pass `condition`. `proof` is the best one at hand."""
    rng = rng or np.random.default_rng()
    sample = _take_sample(pipeline, condition, samples, rng, progress or (lambda _: None))
    most_bits = min(pipeline.form.outline.log2_count, condition.log2_count)
    least_bits = max(0.0, condition.log2_rate_low - (proof or pipeline.quick_proof).log2_peak)
    likeliest_bits = condition.log2_rate_high - sample.log2_p.max(initial=-math.inf)
    min_entropy = Bits.between(least_bits, min(likeliest_bits, most_bits))
    if len(sample.log2_p) < min(FEWEST_SAMPLES, samples):
        return _without_averages(min_entropy)

    rate = _log2_rate(pipeline, condition, rng)
    shannon = _shannon(sample, pipeline, condition).plus(rate).within(least_bits, most_bits)
    count = log2_mean(-sample.log2_p, sample.log2_weights).plus(rate)
    collision = log2_mean(sample.log2_p, sample.log2_weights).negated().plus(rate)
    # Min-entropy <= collision <= Shannon <= count, and collision <= twice the min-entropy.
    count = count.within(shannon.low, most_bits, best_at_least=shannon.value)
    collision = collision.within(least_bits, min(shannon.high, 2 * min_entropy.high))
    log2_p = sample.log2_p - rate.value
    log2_masses = sample.log2_weights - log2_sum(sample.log2_weights)
    return Figures(
        count=Bits.between(count.low, count.high, count.value),
        shannon=Bits.between(shannon.low, shannon.high, shannon.value),
        collision=Bits.between(collision.low, collision.high, min(collision.value, shannon.value)),
        min_entropy=min_entropy,
        levels=Levels.counted(log2_p, log2_masses - log2_p),
        levels_exact=False,
    )


def _take_sample(
    pipeline: Pipeline,
    condition: Condition,
    samples: int,
    rng: np.random.Generator,
    progress: Progress,
) -> _Sample:
    """As many of `samples` as the work limits allow."""
    passwords: list[str] = []
    log2_weights: list[float] = []
    choice_bits: list[float] = []
    with suppress(OverBudget):
        for draws in _passing_draws(pipeline, condition, min(samples, pipeline.batch_size), rng):
            passwords += to_strings(draws.rows)
            log2_weights += draws.log2_weights.tolist()
            choice_bits += draws.choice_bits.tolist()
            progress(0.0)
            if len(passwords) >= samples:
                break
    log2_p = _score(pipeline, passwords[:samples], progress)
    done = len(log2_p)
    return _Sample(np.array(log2_p), np.array(log2_weights[:done]), np.array(choice_bits[:done]))


def _passing_draws(
    pipeline: Pipeline, condition: Condition, size: int, rng: np.random.Generator
) -> Iterator[Draws]:
    """Batch after batch, until OverBudget is raised."""
    budget = Budget(DRAWING_WORK)
    sampler = TiltedSampler(rng, budget)
    while True:
        if condition.draw:
            budget.spend(size * 10 * max(pipeline.max_length, 32))
            rows, log2_weights = condition.draw(size)
            yield Draws(rows, log2_weights, np.zeros(len(rows)))
        else:
            draws = sampler.draw(pipeline.form, size)
            passed = condition.accepts(draws.rows)
            yield Draws(draws.rows[passed], draws.log2_weights[passed], draws.choice_bits[passed])


def _score(pipeline: Pipeline, passwords: list[str], progress: Progress) -> list[float]:
    log2_p: list[float] = []
    budget = Budget(SCORING_WORK)
    try:
        for score in pipeline.score(passwords, budget):
            log2_p.append(score)
            if len(log2_p) % 20 == 0:
                progress(max(len(log2_p) / len(passwords), 1 - budget.left / SCORING_WORK))
    except OverBudget:
        if budget.left >= 0:
            # One password was too hard. Averages over the easy ones alone would be biased.
            return log2_p[: FEWEST_SAMPLES - 1]
    return log2_p


def _shannon(sample: _Sample, pipeline: Pipeline, condition: Condition) -> Interval:
    plain = mean(-sample.log2_p, sample.log2_weights)
    if condition is not ALWAYS:
        return plain
    # Most of the spread in -log2 p often comes from the choices, whose mean is known exactly.
    known = mean_choice_bits(pipeline.form)
    corrected = mean(known - sample.log2_p - sample.choice_bits, sample.log2_weights)
    return min(plain, corrected, key=lambda interval: interval.high - interval.low)


def _log2_rate(pipeline: Pipeline, condition: Condition, rng: np.random.Generator) -> Interval:
    """The chance of passing, from plain draws. Proven bounds are about three times as wide."""
    low, high = condition.log2_rate_low, condition.log2_rate_high
    if low == high:
        return Interval(low, low, high)
    size = min(pipeline.batch_size, pipeline.max_count)
    batches = max(1, min(40, pipeline.max_count // (8 * size)))
    passed = sum(
        int(condition.accepts(pipeline.draw_rows(size, rng.bytes)).sum()) for _ in range(batches)
    )
    if not passed:
        return Interval((low + high) / 2, low, high)
    value = math.log2(passed / (size * batches))
    spread = math.log2(1 + 2 * math.sqrt((1 - 2**value) / passed) + 3 / passed)
    return Interval(value, value - spread, value + spread).within(low, high)


def _without_averages(min_entropy: Bits) -> Figures:
    reason = (
        "the work limit ran out: this pipeline is too large to list, and too few drawn passwords"
        " could be given their exact probability; fewer defect, case and switch steps would help"
    )
    names = ("count_bits", "shannon_bits", "collision_bits", "guesses")
    return Figures(None, None, None, min_entropy, None, False, dict.fromkeys(names, reason))
