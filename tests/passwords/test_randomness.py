import io
import random
from collections import Counter

import numpy as np
import pytest
from scipy.stats import chisquare

from app.passwords.randomness import Randomness


def scripted(data):
    """Gives these bytes first, and then zeros."""
    stream = io.BytesIO(data)
    return Randomness(lambda size: stream.read(size).ljust(size, b"\0"))


@pytest.mark.parametrize(("bound", "size"), [(2, 1), (10, 1), (62, 1), (256, 1), (7776, 2)])
def test_every_value_comes_from_equally_many_byte_patterns(bound, size):
    patterns = np.arange(256**size, dtype=f"<u{size}")[::-1]
    usable = 256**size // bound * bound
    values = scripted(patterns.tobytes()).below(bound, usable)
    assert np.bincount(values).tolist() == [usable // bound] * bound


def test_a_bound_for_each_draw_is_just_as_fair():
    randomness = scripted(np.arange(65536, dtype="<u2").tobytes())
    values = randomness.below_each(np.full(65536, 7))
    # The two patterns at the top are drawn again, and then get the zeros.
    assert np.bincount(values).tolist() == [9362 + 2, *[9362] * 6]


def test_a_run_of_refused_bytes_only_delays_the_draw():
    assert scripted(b"\xff" * 500).below(62, 20).tolist() == [0] * 20


@pytest.mark.parametrize("bound", [3, 200, 40_000, 3_000_000_000])
def test_draws_are_uniform_at_every_width(bound):
    values = Randomness(random.Random(1).randbytes).below(bound, 30_000).astype(np.int64)
    assert values.max() < bound
    bins = min(bound, 10)
    assert chisquare(np.bincount(values * bins // bound)).pvalue > 1e-4


def test_big_integers_are_uniform():
    randomness = Randomness(random.Random(2).randbytes)
    thirds = Counter(randomness.below_big(3 << 200) >> 200 for _ in range(3000))
    assert sorted(thirds) == [0, 1, 2]
    assert chisquare(list(thirds.values())).pvalue > 1e-4


def test_weighted_draws_follow_their_weights():
    choices = Randomness(random.Random(3).randbytes).weighted([1, 0, 6, 3], 50_000)
    counts = np.bincount(choices)
    assert counts[1] == 0
    assert chisquare(counts[[0, 2, 3]], [5000, 30_000, 15_000]).pvalue > 1e-4


def test_a_share_far_below_one_in_65536_is_drawn_exactly_when_its_bits_come():
    weights = [1, 2**40 - 1]
    assert scripted(bytes(2) + (2**16 - 1).to_bytes(5)).weighted(weights, 1).tolist() == [0]
    assert scripted(bytes(2) + (2**16).to_bytes(5)).weighted(weights, 1).tolist() == [1]
