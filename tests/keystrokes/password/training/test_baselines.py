import numpy as np
import pytest

from app.keystrokes.password.training.baselines import robust_manhattan, scaled_manhattan

# Two keys: holds of 100±10 and 80±20, an interval of 200±40, and so a flight of 100±30.
ENROLLED = np.array([[[90, 60], [np.nan, 160]], [[110, 100], [np.nan, 240]]], np.float32)


def test_scaled_manhattan_is_the_mean_distance_in_mean_deviations():
    probe = np.array([[[120, 80], [np.nan, 280]]], np.float32)
    assert scaled_manhattan(ENROLLED, probe) == pytest.approx(-(2 + 0 + 2 + 2) / 4)


def test_robust_manhattan_shrinks_deviations_and_caps_a_hesitation():
    probe = np.array([[[125, 80], [np.nan, 5000]]], np.float32)
    assert robust_manhattan(ENROLLED, probe) == pytest.approx(-(25 / 12.5 + 0 + 4 + 4) / 4)


def test_a_missing_timing_is_left_out():
    probe = np.array([[[np.nan, 100], [np.nan, 280]]], np.float32)
    assert scaled_manhattan(ENROLLED, probe) == pytest.approx(-(1 + 2) / 2)
