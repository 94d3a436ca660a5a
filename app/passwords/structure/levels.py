"""A distribution of passwords, reduced to how many there are of each probability."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from app.passwords.logarithms import log2_sum, log2_sum_runs, run_starts
from app.passwords.rows import Floats

MAX_LEVELS = 512


@dataclass(frozen=True, eq=False)
class Levels:
    """`2**log2_count` passwords have probability `2**log2_p` each, likeliest first.

    Past `MAX_LEVELS`, neighbouring levels are pooled, keeping their count and their mass. The
    entropies are carried beside the levels, so pooling never touches them.
    """

    log2_p: Floats
    log2_count: Floats
    shannon_bits: float
    collision_bits: float
    min_entropy_bits: float

    @classmethod
    def of(cls, log2_p: Floats) -> "Levels":
        """From the probability of each distinct password."""
        distinct, counts = np.unique(log2_p, return_counts=True)
        return cls.counted(distinct, np.log2(counts))

    @classmethod
    def uniform(cls, count_bits: float) -> "Levels":
        return cls.counted(np.array([-count_bits]), np.array([count_bits]))

    @classmethod
    def counted(cls, log2_p: Floats, log2_count: Floats) -> "Levels":
        """From levels in any order, whose masses add up to one."""
        return cls(
            *_pool(log2_p, log2_count),
            shannon_bits=-float(np.average(log2_p, weights=np.exp2(log2_p + log2_count))),
            collision_bits=-log2_sum(2 * log2_p + log2_count),
            min_entropy_bits=-float(log2_p.max()),
        )

    @classmethod
    def mixed(cls, options: Sequence["Levels"], log2_weights: Sequence[float]) -> "Levels":
        """One of several distributions that have no password in common."""
        pairs = list(zip(options, log2_weights, strict=True))
        return cls(
            *_pool(
                np.concatenate([option.log2_p + weight for option, weight in pairs]),
                np.concatenate([option.log2_count for option in options]),
            ),
            shannon_bits=sum(
                2**weight * (option.shannon_bits - weight) for option, weight in pairs
            ),
            collision_bits=-log2_sum(
                2 * weight - option.collision_bits for option, weight in pairs
            ),
            min_entropy_bits=min(option.min_entropy_bits - weight for option, weight in pairs),
        )

    def then(self, other: "Levels") -> "Levels":
        """An independent pair, where the password shows which part is which."""
        return Levels(
            *_pool(
                np.add.outer(self.log2_p, other.log2_p).ravel(),
                np.add.outer(self.log2_count, other.log2_count).ravel(),
            ),
            shannon_bits=self.shannon_bits + other.shannon_bits,
            collision_bits=self.collision_bits + other.collision_bits,
            min_entropy_bits=self.min_entropy_bits + other.min_entropy_bits,
        )

    @property
    def count_bits(self) -> float:
        return log2_sum(self.log2_count)


def _pool(log2_p: Floats, log2_count: Floats) -> tuple[Floats, Floats]:
    if len(log2_p) == 1:
        return log2_p, log2_count
    order = np.argsort(-log2_p)
    log2_p, log2_count = log2_p[order], log2_count[order]
    below_top = log2_p[0] - log2_p
    starts = run_starts(np.round(below_top, 9))
    if len(starts) > MAX_LEVELS:
        starts = run_starts(np.floor(below_top * ((MAX_LEVELS - 1) / below_top[-1])))
    counts = log2_sum_runs(log2_count, starts)
    return log2_sum_runs(log2_p + log2_count, starts) - counts, counts
