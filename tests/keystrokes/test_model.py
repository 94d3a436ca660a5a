import hashlib
import io
import json
import shutil
import tracemalloc

import numpy as np
import pytest
import torch

from app.errors import Invalid
from app.keystrokes.calibration import DEFAULT_BAR
from app.keystrokes.features import HOLD, INTERVAL, compare
from app.keystrokes.model import CALIBRATION_FILE, SHIPPED, WEIGHTS_FILE, Model
from app.keystrokes.sample import Sample
from app.keystrokes.training.forgeries import random_timings, withheld
from tests.support.hands import Hand, retimed
from tests.support.tables import timings


@pytest.fixture(scope="module")
def model():
    return Model.load()


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(SHIPPED, tmp_path / "model")


def replace_weights(folder, content):
    (folder / WEIGHTS_FILE).write_bytes(content)
    calibration = json.loads((folder / CALIBRATION_FILE).read_text())
    calibration["weights_sha256"] = hashlib.sha256(content).hexdigest()
    (folder / CALIBRATION_FILE).write_text(json.dumps(calibration))


@pytest.mark.parametrize("input", ["keyboard", "keypad", "touch"])
@pytest.mark.parametrize(("keys", "size"), [(6, 5), (12, 10), (25, 50), (256, 10)])
def test_owners_are_accepted_and_others_are_not(model, input, keys, size):
    accepted = []
    for seed in range(5):
        owner, others = Hand(seed, keys), [Hand(seed + 10 * n, keys) for n in range(1, 11)]
        probes = owner.samples(10) + [other.sample() for other in others]
        ratios = model.score(timings(owner.samples(size)), timings(probes), input)
        accepted.append(ratios >= DEFAULT_BAR)
    assert np.mean(accepted, axis=0)[:10].mean() > 0.8
    assert np.mean(accepted, axis=0)[10:].mean() < 0.1


def test_random_timings_are_refused(model):
    probes = random_timings(1000, 10, np.random.default_rng(0))
    ratios = [
        model.score(timings(Hand(seed).samples(10)), probes, "keyboard") for seed in range(20)
    ]
    assert (np.array(ratios) >= DEFAULT_BAR).mean() <= 0.005


@pytest.mark.parametrize("row", [HOLD, INTERVAL])
@pytest.mark.parametrize("share", [0.2, 0.45])
def test_withholding_timings_does_not_help_a_near_miss(model, row, share):
    rng = np.random.default_rng(0)
    enrolled, owner = np.split(timings(Hand(1).samples(310)), [10])
    alike = owner * rng.lognormal(0, 0.25, owner.shape).astype(np.float32)
    whole, thinned = (
        (model.score(enrolled, probes, "keyboard") >= DEFAULT_BAR).mean()
        for probes in (alike, withheld(alike, row, share, rng))
    )
    assert 0 < whole < 0.5 and thinned <= whole


def test_an_owner_whose_last_key_was_still_down_is_accepted(model):
    enrolled, probes = np.split(timings(Hand(1).samples(60)), [10])
    probes[:, HOLD, -1] = np.nan
    assert (model.score(enrolled, probes, "keyboard") >= DEFAULT_BAR).mean() > 0.9


def test_a_ratio_depends_on_neither_the_origin_nor_the_other_probes(model):
    hand = Hand(1)
    enrollment = [Sample(**sample) for sample in hand.samples(8)]
    probes = hand.samples(200) + Hand(2).samples(200)
    together = model.log_likelihood_ratios(enrollment, [Sample(**each) for each in probes])
    for index in (0, 199, 399):
        later = Sample(**retimed(probes[index], lambda time: time + 1.7e9))
        alone = model.log_likelihood_ratios(enrollment, [later])
        assert alone == [pytest.approx(together[index], abs=1e-4)]
    assert model.log_likelihood_ratios(enrollment, []) == []


def test_scoring_gives_what_the_torch_network_does(model):
    enrolled, probes = timings(Hand(1).samples(10)), timings(Hand(1).samples(20))
    expected = model.network(*map(torch.from_numpy, compare(enrolled, probes))).detach()
    np.testing.assert_allclose(model.network.score(enrolled, probes), expected, atol=1e-4)


def test_samples_of_different_lengths_are_refused(model):
    enrollment = [Sample(**sample) for sample in Hand(1).samples(5)]
    with pytest.raises(Invalid, match="one length"):
        model.log_likelihood_ratios(enrollment, [Sample(**Hand(1, keys=11).sample())])


def test_the_largest_comparison_takes_bounded_memory(model):
    samples = random_timings(1000, 256, np.random.default_rng(0))
    tracemalloc.start()
    ratios = model.score(samples[:500], samples[500:], "keyboard")
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert np.isfinite(ratios).all() and peak_bytes < 50e6


def test_a_saved_model_has_the_bytes_that_it_was_loaded_from(model, tmp_path):
    model.save(tmp_path)
    for name in (WEIGHTS_FILE, CALIBRATION_FILE):
        assert (tmp_path / name).read_bytes() == (SHIPPED / name).read_bytes()
    assert sum(file.stat().st_size for file in tmp_path.iterdir()) < 5e6


def test_a_missing_model_says_what_is_expected(tmp_path):
    with pytest.raises(Invalid, match="folder that `watchword model train` writes"):
        Model.load(tmp_path / "absent")


def test_weights_that_the_calibration_was_not_fitted_to_are_refused(folder):
    (folder / WEIGHTS_FILE).write_bytes((folder / WEIGHTS_FILE).read_bytes()[:-1])
    with pytest.raises(Invalid, match=r"network\.npz is damaged"):
        Model.load(folder)


def test_a_bad_calibration_names_the_place(folder):
    calibration = json.loads((folder / CALIBRATION_FILE).read_text())
    calibration["inputs"]["touch"][1]["owner_deviation"] = 0
    (folder / CALIBRATION_FILE).write_text(json.dumps(calibration))
    with pytest.raises(Invalid, match="inputs: touch: 1: owner_deviation"):
        Model.load(folder)


def test_pickled_objects_in_the_weights_are_never_run(folder, tmp_path):
    class MakesAFile:
        def __reduce__(self):
            return (tmp_path / "ran").touch, ()

    content = io.BytesIO()
    np.savez(content, weights=np.array([MakesAFile()]))
    replace_weights(folder, content.getvalue())
    with pytest.raises(Invalid, match="not weights"):
        Model.load(folder)
    assert not (tmp_path / "ran").exists()


def test_weights_that_are_not_finite_are_refused(folder):
    network = Model.load().network
    next(network.parameters()).data[0] = np.nan
    replace_weights(folder, network.to_bytes())
    with pytest.raises(Invalid, match="not finite"):
        Model.load(folder)
