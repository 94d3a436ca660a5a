"""A distribution of passwords, reduced to how many there are of each probability."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from app.passwords.logarithms import log2_sum, log2_sum_runs, run_starts
from app.passwords.rows import Floats

MAX_BARS = 512


@dataclass(frozen=True, eq=False)
class Histogram:
    """`2**log2_count` passwords have probability `2**log2_p` each, likeliest first.

    One or two digits have two bars: 10 passwords of 1/20, and 100 of 1/200. Past `MAX_BARS`,
    neighbours are pooled. The entropies are carried beside the bars, so pooling never touches them.
    """

    log2_p: Floats
    log2_count: Floats
    shannon_bits: float
    collision_bits: float
    min_entropy_bits: float
    log2_mass: float
    """The share of all draws that gives one of these passwords. The rest is given that one does."""

    @classmethod
    def of(cls, log2_p: Floats) -> "Histogram":
        """From the probability of each distinct password."""
        distinct, counts = np.unique(log2_p, return_counts=True)
        return cls.counted(distinct, np.log2(counts))

    @classmethod
    def uniform(cls, count_bits: float) -> "Histogram":
        return cls.counted(np.array([-count_bits]), np.array([count_bits]))

    @classmethod
    def counted(cls, log2_p: Floats, log2_count: Floats) -> "Histogram":
        """From bars in any order."""
        log2_mass = log2_sum(log2_p + log2_count)
        log2_p = log2_p - log2_mass
        return cls(
            *_pool(log2_p, log2_count),
            shannon_bits=-float(np.average(log2_p, weights=np.exp2(log2_p + log2_count))),
            collision_bits=-log2_sum(2 * log2_p + log2_count),
            min_entropy_bits=-float(log2_p.max()),
            log2_mass=log2_mass,
        )

    @classmethod
    def mixed(cls, options: Sequence["Histogram"], log2_weights: Floats) -> "Histogram":
        """One of several distributions that have no password in common."""
        masses = np.add(log2_weights, [option.log2_mass for option in options])
        pairs = list(zip(options, (masses - log2_sum(masses)).tolist(), strict=True))
        return cls(
            *_pool(
                np.concatenate([option.log2_p + share for option, share in pairs]),
                np.concatenate([option.log2_count for option in options]),
            ),
            shannon_bits=sum(2**share * (option.shannon_bits - share) for option, share in pairs),
            collision_bits=-log2_sum(2 * share - option.collision_bits for option, share in pairs),
            min_entropy_bits=min(option.min_entropy_bits - share for option, share in pairs),
            log2_mass=log2_sum(masses),
        )

    def then(self, other: "Histogram") -> "Histogram":
        """An independent pair, where the password shows which part is which."""
        return Histogram(
            *_pool(
                np.add.outer(self.log2_p, other.log2_p).ravel(),
                np.add.outer(self.log2_count, other.log2_count).ravel(),
            ),
            shannon_bits=self.shannon_bits + other.shannon_bits,
            collision_bits=self.collision_bits + other.collision_bits,
            min_entropy_bits=self.min_entropy_bits + other.min_entropy_bits,
            log2_mass=self.log2_mass + other.log2_mass,
        )

    @property
    def is_uniform(self) -> bool:
        return len(self.log2_p) == 1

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
    if len(starts) > MAX_BARS:
        starts = run_starts(np.floor(below_top * ((MAX_BARS - 1) / below_top[-1])))
    counts = log2_sum_runs(log2_count, starts)
    return log2_sum_runs(log2_p + log2_count, starts) - counts, counts
