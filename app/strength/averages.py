"""Weighted averages with 95% intervals that allow for what a sample has not seen."""

import math
from typing import NamedTuple

import numpy as np

from app.passwords.logarithms import log2_sum
from app.passwords.rows import Floats

Z = 2.2
"""Standard errors to each side: more than the normal 1.96, because these samples are skewed."""
UNSEEN = 3
"""An event this many times in a sample's size is missed by one sample in twenty."""
FEWEST_EFFECTIVE = 100
"""If fewer terms than this carry a sum, the sample says nothing of how heavy its tail is."""
MARKOV_BITS = math.log2(40)
"""Whatever the tail, a mean of positive terms is 40 times too high in at most 2.5% of samples."""


class Interval(NamedTuple):
    value: float
    low: float
    high: float

    def plus(self, other: "Interval") -> "Interval":
        return Interval(self.value + other.value, self.low + other.low, self.high + other.high)

    def negated(self) -> "Interval":
        return Interval(-self.value, -self.high, -self.low)

    def within(self, low: float, high: float, best_at_least: float = -math.inf) -> "Interval":
        points = (max(self.value, best_at_least), self.low, max(self.high, best_at_least))
        return Interval(*(min(max(point, low), high) for point in points))


def mean(values: Floats, log2_weights: Floats) -> Interval:
    """The weighted mean of values in bits."""
    shares = np.exp2(log2_weights - log2_sum(log2_weights))
    value = float(shares @ values)
    pulls = shares * (values - value)
    unseen = UNSEEN * (float(shares @ shares) + float(np.abs(pulls).max()) / 2)
    spread = Z * math.sqrt(pulls @ pulls) + unseen
    return Interval(value, value - spread, value + spread)


def log2_mean(log2_values: Floats, log2_weights: Floats) -> Interval:
    """The log2 of the weighted mean of positive values."""
    log2_terms = log2_values + log2_weights
    log2_total, log2_weight = log2_sum(log2_terms), log2_sum(log2_weights)
    value = log2_total - log2_weight
    shares = np.exp2(log2_terms - log2_total)
    if shares @ shares > 1 / FEWEST_EFFECTIVE:
        return Interval(value, value - MARKOV_BITS, math.inf)
    pulls = shares - np.exp2(log2_weights - log2_weight)
    error = Z * math.sqrt(pulls @ pulls)
    below, above = error + UNSEEN * float(shares @ shares), error + UNSEEN * float(shares.max())
    return Interval(value, value - below / math.log(2), value + above / math.log(2))
