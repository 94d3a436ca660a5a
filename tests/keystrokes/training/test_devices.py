import numpy as np

from app.keystrokes.password.training.recorders import record
from app.keystrokes.sample import HOLD, INTERVAL
from app.keystrokes.training import devices
from tests.support.hands import Hand
from tests.support.tables import timings

SAMPLES = timings(Hand(0).samples(400))


def test_a_coarse_clock_gives_whole_ticks_without_bias_or_drift():
    coarse = devices.on_clock(SAMPLES, 25.0, np.random.default_rng(0))
    errors = coarse - SAMPLES
    assert (np.isnan(coarse) == np.isnan(SAMPLES)).all()
    assert np.nanmax(coarse % 25) == 0
    assert abs(np.nanmean(errors)) < 0.5
    assert np.abs(np.nancumsum(errors[:, INTERVAL], axis=-1)).max() < 25


def test_delays_move_each_event_and_do_not_pile_up():
    errors = devices.delayed(SAMPLES, 5, np.random.default_rng(0)) - SAMPLES
    # The difference of two exponential delays has twice the variance of one.
    np.testing.assert_allclose(np.nanstd(errors, axis=(0, 2)), 5 * 2**0.5, rtol=0.06)
    assert np.nansum(errors[:, INTERVAL], axis=-1).std() < 10


def test_a_hold_that_is_labelled_the_devices_owes_nothing_to_the_typist():
    quick, slow = (np.stack([SAMPLES[:12] * pace] * 300, axis=1) for pace in (1, 2))
    (quick, own_holds), (slow, _) = (
        record(it, 6, np.random.default_rng(0)) for it in (quick, slow)
    )
    gaps_ms = np.abs(quick - slow)[6:, :, HOLD]
    assert 0.05 < (own_holds == 0).mean() < 0.3
    assert np.nanmedian(gaps_ms[own_holds == 0]) == 0 and np.nanmin(gaps_ms[own_holds == 1]) > 0


def test_withholding_drops_the_share_asked_for_from_one_row():
    thinned = devices.withheld(SAMPLES, HOLD, 0.4, np.random.default_rng(0))
    assert (np.isnan(thinned[:, HOLD]).sum(axis=-1) == 4).all()
    np.testing.assert_array_equal(thinned[:, INTERVAL], SAMPLES[:, INTERVAL])
