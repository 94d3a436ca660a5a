import numpy as np
import pytest

from app.keystrokes.password.similarity import can_be_ranked, load_metric, similarities, summarise
from app.keystrokes.password.training import similarity as training
from app.keystrokes.training.table import Table, repeated
from tests.support.hands import Hand, metronome
from tests.support.tables import timings


@pytest.mark.filterwarnings("error")
def test_a_summary_is_finite_with_missing_or_unvarying_timings():
    sparse = timings(Hand(0, keys=11).samples(5))
    sparse[:, 0, 1::2] = np.nan
    for samples in (sparse, timings([metronome()] * 5)):
        assert np.isfinite(summarise(samples)).all()


@pytest.mark.parametrize(("hold_ms", "ranked"), [(None, True), (np.nan, False), (65, False)])
def test_a_profile_is_ranked_only_if_its_holds_are_its_typists(hold_ms, ranked):
    samples = timings(Hand(0).samples(5))
    if hold_ms:
        samples[:, 0] = hold_ms + np.random.default_rng(0).uniform(-2, 2, (5, 10))
    assert can_be_ranked(samples) == ranked


def test_similarity_is_symmetric_and_one_only_for_the_same_summary():
    summaries = np.array([summarise(timings(Hand(seed).samples(5))) for seed in range(4)])
    matrix = np.array(
        [similarities(summary, summaries, load_metric(None)) for summary in summaries]
    )
    np.testing.assert_allclose(matrix, matrix.T)
    np.testing.assert_array_equal(matrix == 1, np.eye(4))


def test_the_fitted_metric_ignores_what_varies_within_a_typist(monkeypatch):
    monkeypatch.setattr(training, "STEPS", 20)
    rng = np.random.default_rng(0)
    traits = rng.normal(size=(200, 1, 1, 15)) * ([1] * 5 + [0] * 10)
    summaries = traits + rng.normal(size=(200, 2, 2, 15)) * ([0.05] * 5 + [10] * 10)
    points = summaries[150:, :, 0] @ training.fit_metric(summaries[:150], rng)
    distances = np.linalg.norm(points[:, None, 0] - points[None, :, 1], axis=-1)
    np.testing.assert_array_equal(distances.argmin(axis=1), range(50))


def test_a_made_up_phrase_keeps_each_hold_with_the_interval_that_followed_it():
    keys = np.array([*"abc", "Backspace"] * 400, dtype=object)
    down_ms = np.tile([9000.0, 100, 200, 300], 400).cumsum()
    up_ms = down_ms + np.tile([10, 20, 30, 40], 400)
    table = Table(repeated("a", 1600), np.ones(1600, int), keys, down_ms, up_ms)
    assert not list(training.essays(table, held_out=False))
    [essay] = training.essays(table, held_out=True)
    phrase = essay.phrase(samples=5, keys=8, rng=np.random.default_rng(0))
    pairs = zip(phrase[:, 0, :-1].ravel(), phrase[:, 1, 1:].ravel(), strict=True)
    assert set(pairs) == {(10, 100), (20, 200)}
