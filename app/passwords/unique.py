"""Batches in which no password comes twice. Each is drawn from those not yet taken."""

import math

import numpy as np

from app.errors import Invalid
from app.passwords.logarithms import log2_add, round_down
from app.passwords.pipeline import Pipeline
from app.passwords.randomness import RandBytes, Randomness
from app.passwords.rows import to_strings

# Collecting all of n equally likely passwords takes more than 40 n draws once in e**40 / n times.
_DRAWS_PER_PASSWORD = 40
_SPARE_DRAWS = 200_000


def unique_bits(pipeline: Pipeline, count: int) -> float:
    """What is proven of each password of a batch, against someone who knows all the others.

    They take away at most `count - 1` times the highest chance. If chances are uneven, the later
    passwords also hint that an earlier one was a likely one, which costs at most as much again.
    """
    bits, histogram = pipeline.min_entropy_bits, pipeline.conditioned.histogram
    if (left := 1 - (count - 1) * 2**-bits) <= 0:
        return 0.0
    return round_down(bits + (1 if histogram and histogram.is_uniform else 2) * math.log2(left))


def bits_for_unique(bits: float, count: int) -> float:
    """A pipeline that proves this much has `unique_bits` of at least `bits`."""
    return log2_add(bits, math.log2(2 * count))


def draw_unique(pipeline: Pipeline, count: int, randbytes: RandBytes) -> list[str]:
    """Raises Invalid if the pipeline has too few passwords, or new ones stop coming."""
    conditioned = pipeline.conditioned
    crowded = count > 2 ** min(pipeline.min_entropy_bits - 1, 64)
    table = conditioned.listed() if crowded else None
    log2_count = math.log2(len(table.strings)) if table else min(conditioned.log2_count, 64)
    if count > (most := math.floor(2**log2_count * (1 + 1e-9))):
        raise Invalid(
            f"count: {count:,} unique passwords are more than the recipe has; it has at most"
            f" {most:,}"
        )
    if table:
        # The first to arrive, if each password arrives after a wait that shrinks with its chance.
        with np.errstate(divide="ignore"):
            log2_waits = np.log2(-np.log1p(-Randomness(randbytes).fractions(most))) - table.log2_p
        return to_strings(table.strings.rows(np.argsort(log2_waits)[:count]))

    found: dict[str, None] = {}
    drawn, most = 0, min(conditioned.max_count, _DRAWS_PER_PASSWORD * count + _SPARE_DRAWS)
    while (missing := count - len(found)) > 0:
        if drawn >= most:
            raise Invalid(
                f"count: {drawn:,} draws gave only {len(found):,} unique passwords; ask for fewer"
            )
        size = min(max(missing, drawn - len(found)), most - drawn, max(count, _SPARE_DRAWS))
        found.update(dict.fromkeys(pipeline.draw(size, randbytes)))
        drawn += size
    return list(found)[:count]
