import numpy as np

from app.keystrokes.features import HOLD, INTERVAL
from app.keystrokes.training import forgeries
from tests.support.hands import Hand
from tests.support.tables import timings

SAMPLES = timings(Hand(0).samples(400))


def test_a_coarse_clock_gives_whole_ticks_without_bias_or_drift():
    coarse = forgeries.on_clock(SAMPLES, 25.0, np.random.default_rng(0))
    errors = coarse - SAMPLES
    assert (np.isnan(coarse) == np.isnan(SAMPLES)).all()
    assert np.nanmax(coarse % 25) == 0
    assert abs(np.nanmean(errors)) < 0.5
    assert np.abs(np.nancumsum(errors[:, INTERVAL], axis=-1)).max() < 25


def test_withholding_drops_the_share_asked_for_from_one_row():
    thinned = forgeries.withheld(SAMPLES, HOLD, 0.4, np.random.default_rng(0))
    assert (np.isnan(thinned[:, HOLD]).sum(axis=-1) == 4).all()
    np.testing.assert_array_equal(thinned[:, INTERVAL], SAMPLES[:, INTERVAL])
