import numpy as np
import pytest

from app.keystrokes.password.features import KEY_FEATURES, WINDOW, compare
from app.keystrokes.sample import HOLD, INTERVAL
from tests.support.hands import Hand, on_clock
from tests.support.tables import timings


@pytest.mark.parametrize("seed", range(20))
def test_features_are_finite_whatever_is_missing_or_extreme(seed):
    rng = np.random.default_rng(seed)
    keys, size = rng.choice([6, 11, 256]), rng.choice([1, 5, 30])
    values = [np.nan, 0, 0.001, 80, 200, 60_000]
    samples = rng.choice(values, (size + 3, 2, keys), p=rng.dirichlet([0.3] * 6))
    features = compare(*np.split(samples.astype(np.float32), [size]))
    assert features.keys.shape == (3, keys, KEY_FEATURES)
    assert np.isfinite(features.keys).all() and np.isfinite(features.phrase).all()


def test_a_batch_of_profiles_equals_each_profile_alone():
    batch = np.stack([timings(Hand(seed).samples(12)) for seed in range(3)], axis=1)
    batch[2, 1, HOLD, 4] = batch[10, 2, INTERVAL, 3] = np.nan
    together = compare(batch[:9], batch[9:])
    for profile in range(3):
        alone = compare(batch[:9, profile], batch[9:, profile])
        np.testing.assert_allclose(together.keys[:, profile], alone.keys, atol=1e-4)
        np.testing.assert_allclose(together.phrase[:, profile], alone.phrase, atol=1e-6)


def test_samples_older_than_the_window_change_nothing():
    recent, probes = timings(Hand(1).samples(WINDOW)), timings(Hand(1).samples(2))
    longer = np.concatenate([timings(Hand(2).samples(30)), recent])
    np.testing.assert_array_equal(compare(longer, probes).keys, compare(recent, probes).keys)


def test_a_timing_that_no_enrolled_sample_has_is_ignored():
    enrolled, probe = np.split(timings(Hand(1).samples(9)), [8])
    enrolled[:, HOLD, -1] = np.nan
    changed = probe.copy()
    changed[:, HOLD, -1] *= 5
    np.testing.assert_array_equal(compare(enrolled, probe).keys, compare(enrolled, changed).keys)


@pytest.mark.parametrize("step_ms", [0.1, 8, 50 / 3, 100 / 3, 50])
def test_the_clock_step_is_read_from_the_timings(step_ms):
    samples = timings([on_clock(sample, step_ms) for sample in Hand(3, keys=14).samples(6)])
    seen_ms = 20 * compare(samples[:5], samples[5:]).phrase[0, 2]
    assert seen_ms == pytest.approx(step_ms, abs=0.11)
