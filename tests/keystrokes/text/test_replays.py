import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.keystrokes.sample import HOLD, INTERVAL
from app.keystrokes.text.replays import reuses


def typing(seed, keys, spread=0.3):
    rng = np.random.default_rng(seed)
    timings = np.array([[90], [160]]) * rng.lognormal(0, [[spread / 2], [spread]], (2, keys))
    timings[INTERVAL, 0] = np.nan
    return timings.astype(np.float32)


@given(st.integers(0, 999), st.integers(30, 256), st.integers(30, 256), st.integers(0, 100))
def test_an_answer_is_caught_when_cut_shifted_repeated_or_slightly_blurred(seed, old, new, shift):
    answer = typing(seed, old)
    earlier = np.hstack([typing(seed + 1, 500), answer, typing(seed + 2, 500)])
    copied = answer[:, min(shift, old - 30) :]
    copy = np.tile(copied, 9)[:, :new] + np.random.default_rng(seed).uniform(-6, 6, (2, new))
    assert reuses(copy.astype(np.float32), earlier)


@pytest.mark.parametrize("disguise", ["no holds", "new holds", "half the intervals"])
def test_hiding_or_replacing_some_timings_is_no_disguise(disguise):
    answer = typing(0, 60)
    copy = answer.copy()
    if disguise == "half the intervals":
        copy[INTERVAL, ::2] = np.nan
    else:
        copy[HOLD] = np.nan if disguise == "no holds" else typing(1, 60)[HOLD]
    assert reuses(copy, answer)


@pytest.mark.parametrize("clock_ms", [1, 16.7, 33.3])
@pytest.mark.parametrize("fixed_holds", [False, True])
def test_a_steady_hand_does_not_match_itself(clock_ms, fixed_holds):
    def recorded(seed, keys):
        timings = np.round(typing(seed, keys) / clock_ms) * clock_ms
        timings[HOLD] = 65 if fixed_holds else timings[HOLD]
        return timings

    earlier = recorded(0, 4800)
    assert not any(reuses(recorded(seed, 60), earlier) for seed in range(1, 100))
