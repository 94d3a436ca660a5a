import numpy as np
import pytest
from pydantic import ValidationError

from app.keystrokes.sample import Sample, sample_of, timings_of

CORRECTED = Sample(
    keys=[
        {"down": 1e12, "up": 1e12 + 84.5},
        {"down": 1e12 + 50, "up": None},
        {"down": 1e12 + 9000, "up": 1e12 + 9070, "gap": True},
        {"down": 1e12 + 300, "up": 1e12 + 400, "gap": True},
        {"down": 1e12 + 300, "up": 1e12 + 300},
    ]
)


def test_timings_keep_their_precision_at_any_origin_and_mark_what_is_unknown():
    expected = [[84.5, np.nan, 70, 100, 0], [np.nan, 50, np.nan, np.nan, 0]]
    np.testing.assert_array_equal(timings_of(CORRECTED), expected)


def test_an_exported_sample_has_the_timings_that_were_stored():
    stored = timings_of(CORRECTED)
    np.testing.assert_array_equal(timings_of(sample_of(stored, "keyboard")), stored)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ([{"down": 5, "up": 4}], r"keys\[0\] is released before"),
        ([{"down": 5}, {"down": 4}], r"keys\[1\] is pressed before"),
        ([{"down": 5, "key": "a"}], "Extra inputs"),
        ([{"down": float("nan")}], "finite"),
    ],
)
def test_impossible_samples_are_refused(keys, message):
    with pytest.raises(ValidationError, match=message):
        Sample(keys=keys)
