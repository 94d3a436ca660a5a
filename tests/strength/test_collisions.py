import itertools
import random
from collections import Counter

import pytest

from app.strength import collisions
from app.strength.collisions import count_collisions


def count(passwords, max_count=10_000, progress=lambda share: None, batches=None):
    supply = iter(passwords)

    def draw(size):
        if batches is not None:
            batches.append(size)
        return list(itertools.islice(supply, size))

    return count_collisions(draw, len(passwords), max_count, progress).multiplicities


@pytest.mark.parametrize("size", [1, 3, 400, 10**9])
@pytest.mark.parametrize("block", [1, 7, 1000, 10**6])
def test_repeats_are_tallied_as_a_counter_would(size, block, monkeypatch):
    monkeypatch.setattr(collisions, "_SCAN_BLOCK", block)
    passwords = list(map(str, random.Random(0).choices(range(size), k=1000)))
    assert count(passwords) == Counter(Counter(passwords).values())


def test_passwords_that_differ_slightly_do_not_collide():
    long = "x" * 1023
    passwords = ["", "\0", "a", "a\0", "ab", "\u6261", long + "a", long + "b", "a" + long]
    assert count(passwords) == {1: len(passwords)}


def test_batches_stay_within_what_the_generator_allows():
    batches = []
    count(["a"] * 1000, max_count=30, batches=batches)
    assert max(batches) == 30


def test_batches_of_long_passwords_stay_small():
    batches = []
    count(["x" * 1024] * 20_000, batches=batches)
    assert max(batches) < 2000


def test_progress_rises_to_one():
    shares = []
    count(["a"] * 5000, progress=shares.append)
    assert len(shares) > 2
    assert shares == sorted(shares)
    assert shares[-1] == 1
