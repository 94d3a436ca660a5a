import math
from collections import Counter
from decimal import Decimal, localcontext

import numpy as np
import pytest
from scipy import stats

from app.strength.occupancy import log_no_collision, occupancy

BITS_PER_DIGIT = math.log2(10)


def with_pairs(samples, pairs, level=0.95):
    return occupancy({1: samples - 2 * pairs, 2: pairs}, level)


def test_five_collisions_in_25_000_give_the_published_interval():
    result = with_pairs(25_000, 5)
    assert result.low_bits / BITS_PER_DIGIT == pytest.approx(7.5, abs=0.05)
    assert result.high_bits / BITS_PER_DIGIT == pytest.approx(8.3, abs=0.05)
    assert (result.samples, result.distinct, result.collision_rate) == (25_000, 24_995, 0.0002)


def test_one_collision_in_a_million_gives_the_published_median():
    assert with_pairs(10**6, 1).median_bits / BITS_PER_DIGIT == pytest.approx(11.86, abs=0.005)


@pytest.mark.parametrize("samples", [10**6, 5 * 10**7, 2 * 10**9])
@pytest.mark.parametrize(("pairs", "level"), [(1, 0.95), (2, 0.5), (40, 0.999999)])
def test_rare_collisions_follow_the_gamma_limit(samples, pairs, level):
    # Collisions are then Poisson with mean C(N, 2) / n, and that mean's posterior is a gamma.
    means = stats.gamma(pairs).ppf([(1 + level) / 2, 0.5, (1 - level) / 2])
    result = with_pairs(samples, pairs, level)
    assert [result.low_bits, result.median_bits, result.high_bits] == pytest.approx(
        np.log2(math.comb(samples, 2) / means), abs=0.005
    )


@pytest.mark.parametrize("size", [1000, 1001, 1099, 1100, 5000, 10**9, 10**18])
def test_the_chance_of_no_collision_matches_the_product_in_high_precision(size):
    with localcontext(prec=60):
        expected = math.prod(1 - Decimal(i) / size for i in range(1000)).ln()
    assert log_no_collision(size, 1000) == pytest.approx(float(expected), abs=1e-8)


@pytest.mark.parametrize(("samples", "distinct"), [(5, 2), (10, 7), (60, 20), (300, 100)])
def test_small_cases_match_a_sum_over_every_size(samples, distinct):
    sizes = range(distinct, 5000)
    cumulative = np.cumsum(
        [math.perm(n, distinct) * 100**samples / n ** (samples + 1) for n in sizes]
    )
    expected = distinct + np.searchsorted(cumulative / cumulative[-1], [0.025, 0.5, 0.975])
    result = occupancy({1: distinct - 1, samples - distinct + 1: 1}, 0.95)
    found = [result.low_bits, result.median_bits, result.high_bits]
    assert np.exp2(found) == pytest.approx(expected)


@pytest.mark.parametrize(("size", "times"), [(1, 50_000_000), (2, 500), (10, 2500), (10**6, 50)])
def test_when_every_password_came_many_times_the_size_is_certain(size, times):
    result = occupancy({times: size}, 0.95)
    assert result.low_bits == result.median_bits == result.high_bits == math.log2(size)


def test_with_no_collision_only_a_lower_bound_is_given():
    result = occupancy({1: 25_000}, 0.95)
    assert (result.median_bits, result.high_bits, result.curve) == (None, None, [])
    assert math.exp(-math.comb(25_000, 2) / 2**result.low_bits) == pytest.approx(0.025, rel=1e-3)


def test_one_draw_shows_only_that_there_is_a_password():
    assert occupancy({1: 1}, 0.95).low_bits == 0


@pytest.mark.parametrize("pairs", [1, 5, 3000])
def test_the_curve_is_a_density_over_bits(pairs):
    curve = with_pairs(25_000, pairs).curve
    area = np.trapezoid([point.density for point in curve], [point.bits for point in curve])
    assert area == pytest.approx(1, abs=0.005)


@pytest.mark.parametrize(("size", "samples"), [(2000, 4000), (10**6, 8000)])
def test_the_95_percent_interval_covers_a_known_size_95_percent_of_the_time(size, samples):
    random = np.random.default_rng(1)
    trials = Counter(len(np.unique(random.integers(size, size=samples))) for _ in range(1500))
    covered = 0
    for distinct, runs in trials.items():
        result = occupancy({1: distinct - 1, samples - distinct + 1: 1}, 0.95)
        covered += runs * (result.low_bits <= math.log2(size) <= result.high_bits)
    assert 0.93 <= covered / 1500 <= 0.97
