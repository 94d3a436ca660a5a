"""How many passwords there are, judged only by how often draws collide.

If `n` passwords are equally likely, `N` draws show `k` distinct ones with a probability that is
proportional to n! / ((n - k)! n^N). The prior is flat in log n.
"""

import math
from collections.abc import Callable, Mapping

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, Field

_NO_COLLISION_CHANCE = 0.025
# The posterior is followed until it has fallen by this many nats from its peak.
_TAIL_NATS = 40
_MOST_BITS = 160.0
_MANY_UNSEEN = 100
_GRID_POINTS = 40_000
_CURVE_POINTS = 200
_CURVE_TAIL = 1e-4

Floats = NDArray[np.float64]


class CurvePoint(BaseModel):
    bits: float = Field(description="log2 of a number of passwords.")
    density: float = Field(description="Posterior probability per bit.")


class Occupancy(BaseModel):
    """The posterior over the number of passwords, assuming that all are equally likely."""

    samples: int
    distinct: int
    collision_rate: float = Field(description="The share of draws that repeated an earlier one.")
    multiplicities: dict[int, int] = Field(description="How many passwords came once, twice...")
    credible_level: float
    median_bits: float | None = Field(description="Null if no draws collided.")
    low_bits: float = Field(
        description="With no collision, the size at which that would have a chance of 2.5%."
    )
    high_bits: float | None = Field(description="Null if no draws collided.")
    curve: list[CurvePoint] = Field(description="Empty if no draws collided.")


def occupancy(multiplicities: Mapping[int, int], credible_level: float) -> Occupancy:
    """The posterior, given for each number of times how many passwords were drawn that often."""
    samples = sum(times * passwords for times, passwords in multiplicities.items())
    distinct = sum(multiplicities.values())
    median = high = None
    curve = []
    if distinct == samples:
        low = _bits_at_which_no_collision_is_rare(samples)
    else:
        bits, density, cumulative = _posterior(samples, distinct)
        tail = (1 - credible_level) / 2
        low, median, high = bits[np.searchsorted(cumulative, [tail, 0.5, 1 - tail])].tolist()
        curve = _curve(bits, density, cumulative, min(tail, _CURVE_TAIL))
    return Occupancy(
        samples=samples,
        distinct=distinct,
        collision_rate=(samples - distinct) / samples,
        multiplicities=dict(sorted(multiplicities.items())),
        credible_level=credible_level,
        median_bits=median,
        low_bits=low,
        high_bits=high,
        curve=curve,
    )


def log_no_collision(size: float, draws: int) -> float:
    """The natural log of the chance that `draws` from `size` equally likely ones all differ."""
    unseen = size - draws
    if unseen < _MANY_UNSEEN:
        return math.lgamma(size + 1) - math.lgamma(max(unseen, 0) + 1) - draws * math.log(size)
    return float(_by_stirling(np.array(float(size)), draws))


def _by_stirling(sizes: Floats, draws: int) -> Floats:
    """`log_no_collision` where many stay unseen, with the series' huge terms cancelled by hand.

    Two log-gammas of 1e18 would be rounded to thousands before they were subtracted.
    """
    unseen = sizes - draws
    return -(unseen + 0.5) * np.log1p(-draws / sizes) - draws + (1 / sizes - 1 / unseen) / 12


def _bits_at_which_no_collision_is_rare(samples: int) -> float:
    return _first(
        lambda bits: log_no_collision(2**bits, samples) >= math.log(_NO_COLLISION_CHANCE),
        math.log2(samples),
    )


def _posterior(samples: int, distinct: int) -> tuple[Floats, Floats, Floats]:
    """A grid of sizes in bits, the density per bit at each, and the cumulative probability."""

    def log_likelihood(size: float) -> float:
        return log_no_collision(size, distinct) - (samples - distinct) * math.log(size)

    # The likelihood peaks at the size from which this many distinct passwords are expected.
    least_bits = math.log2(distinct)
    peak_bits = _first(lambda bits: _expected_distinct(2**bits, samples) >= distinct, least_bits)
    floor = log_likelihood(max(distinct, round(2**peak_bits))) - _TAIL_NATS
    low_bits = _first(lambda bits: log_likelihood(2**bits) >= floor, least_bits, peak_bits)
    high_bits = _first(lambda bits: log_likelihood(2**bits) < floor, peak_bits)

    # Sizes are whole numbers, which matters when nearly every password has been seen.
    span = max(distinct, 2**low_bits - 1), 2**high_bits + 2
    sizes = np.unique(np.round(np.geomspace(*span, _GRID_POINTS)))
    small, large = np.split(sizes, [np.searchsorted(sizes, distinct + _MANY_UNSEEN)])
    log_likelihoods = np.append(
        [log_likelihood(size) for size in small.tolist()],
        _by_stirling(large, distinct) - (samples - distinct) * np.log(large),
    )
    likelihoods = np.exp(log_likelihoods - log_likelihoods.max())
    cumulative = np.cumsum(likelihoods * np.gradient(sizes) / sizes)
    return np.log2(sizes), likelihoods * math.log(2) / cumulative[-1], cumulative / cumulative[-1]


def _expected_distinct(size: float, draws: int) -> float:
    return -size * math.expm1(draws * math.log1p(-1 / size)) if size > 1 else 1.0


def _first(holds: Callable[[float], bool], low: float, high: float = _MOST_BITS) -> float:
    """Where a condition that is false and then true turns, by bisection."""
    if holds(low):
        return low
    for _ in range(60):
        middle = (low + high) / 2
        low, high = (low, middle) if holds(middle) else (middle, high)
    return high


def _curve(bits: Floats, density: Floats, cumulative: Floats, tail: float) -> list[CurvePoint]:
    first, last = np.searchsorted(cumulative, [tail, 1 - tail])
    evenly = np.linspace(bits[first], bits[min(last + 1, len(bits) - 1)], _CURVE_POINTS)
    places = np.unique(np.searchsorted(bits, evenly))
    return [CurvePoint(bits=bits[place], density=density[place]) for place in places]
