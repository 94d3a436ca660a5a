"""Weighted choices."""

import math

import numpy as np

from app.passwords.randomness import Randomness
from app.passwords.rows import Floats, Indexes


class Urn:
    """Draws indexes in proportion to `2**log2_weights`, however far apart those are."""

    def __init__(self, log2_weights: Floats) -> None:
        levels, self._sizes = np.unique(log2_weights, return_counts=True)
        self._order = np.argsort(log2_weights, kind="stable")
        self._starts = np.cumsum(self._sizes) - self._sizes
        self._weights = [
            size * int(2 ** (52 + level % 1)) << math.floor(level)
            for level, size in zip((levels - levels[0]).tolist(), self._sizes.tolist(), strict=True)
        ]

    def draw(self, count: int, randomness: Randomness) -> Indexes:
        if len(self._weights) == 1:
            return randomness.below(len(self._order), count)
        levels = randomness.weighted(self._weights, count)
        return self._order[self._starts[levels] + randomness.below_each(self._sizes[levels])]


def fractions(count: int, randomness: Randomness) -> Floats:
    """Uniform in [0, 1), with all 53 bits of a float."""
    return (randomness.below(2**27, count) + randomness.below(2**26, count) / 2**26) / 2**27
