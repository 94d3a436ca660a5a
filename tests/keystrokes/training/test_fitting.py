import numpy as np
import pytest

from app.keystrokes.network import Network
from app.keystrokes.training.calibrating import calibrate
from app.keystrokes.training.episodes import ATTEMPTS, draw_episodes
from app.keystrokes.training.fitting import fit
from app.keystrokes.training.habits import OFFSET_MS, learn_habits
from app.keystrokes.training.metrics import equal_error_rate
from app.keystrokes.training.pairs import pairs_typed
from app.keystrokes.training.protocols import FIRST_TEN, run
from app.keystrokes.training.recordings import Phrase, find_phrases
from tests.support.tables import essay_table, fixed_table


def habits_of(table):
    return learn_habits(pairs_typed(table), np.random.default_rng(0))


def test_habits_add_up_to_each_typists_median_times():
    table = fixed_table(typists=3, samples=9, phrase="abcdefgh")
    habits = habits_of(table)
    usual_ms = np.exp(habits.crowd + habits.paces[:, None] + habits.quirks) - OFFSET_MS
    down_ms, up_ms = table.down_ms.reshape(3, 9, 8), table.up_ms.reshape(3, 9, 8)
    expected = np.stack([(up_ms - down_ms)[..., :-1], np.diff(down_ms)], axis=-1)
    np.testing.assert_allclose(usual_ms, np.median(expected, axis=1), rtol=1e-4)


def test_in_episodes_owners_lie_nearer_to_the_enrolment_and_lose_fewer_timings():
    habits, rng = habits_of(essay_table()), np.random.default_rng(0)
    distances, losses = [], []
    for _ in range(20):
        enrolled, probes = draw_episodes(habits, rng)
        assert not (probes < 0).any() and not np.isinf(probes).any()
        errors = np.abs(probes - enrolled[-1]).reshape(2, -1)
        distances.append(np.nanmedian(errors, axis=1))
        losses.append(np.isnan([probes[:ATTEMPTS], probes[ATTEMPTS:]]).reshape(2, -1).mean(axis=1))
    for owners, impostors in (np.mean(distances, axis=0), np.mean(losses, axis=0)):
        assert owners < impostors


def test_training_on_essays_learns_to_verify_a_phrase():
    network = fit(habits_of(essay_table()), layers=1, steps=80, rng=np.random.default_rng(0))
    trials = run(find_phrases(fixed_table())[0], FIRST_TEN, network.score)
    assert equal_error_rate(trials.genuine, trials.impostor) < 0.05


def test_a_seed_fixes_the_weights():
    habits = habits_of(essay_table())
    first, again, other = (
        fit(habits, layers=1, steps=3, rng=np.random.default_rng(seed)).to_bytes()
        for seed in (1, 1, 2)
    )
    assert first == again != other


def test_calibration_recovers_the_normals_that_scores_were_drawn_from():
    rng = np.random.default_rng(0)

    class Oracle(Network):
        def score(self, enrolled, probes):
            is_owner = probes[:, 0, 0] == enrolled[0, 0, 0]
            return rng.normal(np.where(is_owner, 3, -5), np.where(is_owner, 2, 4))

    typings = {f"t{n}": np.full((40, 2, 8), n, np.float32) for n in range(12)}
    fitted = calibrate(Oracle(1), [Phrase("touch", typings)]).inputs
    assert list(fitted) == ["touch"]
    assert {(it.keys, it.enrolled) for it in fitted["touch"]} == {
        (keys, enrolled) for keys in (6, 8) for enrolled in (5, 10, 20)
    }
    for it in fitted["touch"]:
        moments = [it.owner_mean, it.owner_deviation, it.other_mean, it.other_deviation]
        assert moments == pytest.approx([3, 2, -5, 4], abs=0.5)
