import numpy as np
import pytest

from app.keystrokes.password.leaning import samples_for_device
from tests.support.hands import Hand
from tests.support.tables import timings


def mixed(own, rest):
    """A profile whose own samples are the oldest."""
    return np.concatenate([own, rest]), np.arange(len(own) + len(rest)) < len(own)


@pytest.mark.parametrize("same_device", [True, False])
def test_with_one_device_or_a_new_one_every_sample_counts(same_device):
    samples = timings(Hand(0).samples(12))
    np.testing.assert_array_equal(samples_for_device(samples, np.full(12, same_device)), samples)


def test_a_second_browser_on_one_keyboard_keeps_the_first_ones_samples():
    own, rest = np.split(timings(Hand(0).samples(40)), [10])
    kept = samples_for_device(*mixed(own, rest))
    assert len(kept) >= 37
    np.testing.assert_array_equal(kept[-10:], own)


def test_another_keyboards_samples_fade_as_this_ones_grow_and_five_always_remain():
    own, rest = timings(Hand(0).samples(12)), timings(Hand(1).samples(20))
    borrowed = [len(samples_for_device(*mixed(own[:size], rest))) - size for size in range(1, 13)]
    assert borrowed == sorted(borrowed, reverse=True) and borrowed[0] > 10 and borrowed[-1] == 0
    assert all(
        len(samples_for_device(*mixed(own[:size], rest[: 5 - size]))) == 5 for size in range(1, 5)
    )


def test_samples_without_releases_are_unlike_those_with_them():
    own, rest = np.split(timings(Hand(0).samples(30)), [10])
    own[:, 0] = np.nan
    np.testing.assert_array_equal(samples_for_device(*mixed(own, rest)), own)
