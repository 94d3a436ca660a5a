"""The shipped model on the public data sets, held to its targets."""

import pytest

from app.keystrokes.calibration import DEFAULT_BAR
from app.keystrokes.model import Model
from app.keystrokes.training.evaluation import RANDOM, evaluate
from app.keystrokes.training.importers import IMPORTERS
from app.keystrokes.training.metrics import equal_error_rate, mean_per_user_eer
from app.keystrokes.training.recordings import find_phrases


def evaluated(data, importer, file):
    [phrase] = find_phrases(IMPORTERS[importer](data / "keystrokes" / file))
    return evaluate(Model.load(), phrase)


def accepted(ratios):
    return (ratios >= DEFAULT_BAR).mean()


@pytest.fixture(scope="module")
def cmu(data):
    return evaluated(data, "cmu", "DSL-StrongPasswordData.csv")


def test_the_papers_figure_is_reproduced_and_beaten(cmu):
    published = cmu.outcomes[0]
    assert mean_per_user_eer(published.scaled_manhattan) == pytest.approx(0.096, abs=0.001)
    assert mean_per_user_eer(published.network) <= 0.035


def test_owners_are_recognised_on_later_days(cmu):
    next_day, lifetime = (outcome.network for outcome in cmu.outcomes[1:3])
    assert equal_error_rate(next_day.genuine, next_day.impostor) <= 0.09
    assert accepted(next_day.genuine) >= 0.92 and accepted(next_day.impostor) <= 0.12
    assert accepted(lifetime.genuine) >= 0.95 and accepted(lifetime.impostor) <= 0.12


def test_forgeries_fail_and_a_coarse_clock_does_not(cmu):
    assert accepted(cmu.stresses[RANDOM].scores) <= 0.005
    assert accepted(cmu.stresses["The median of the others"].scores) <= 0.2
    assert accepted(cmu.stresses["Owners, 33 ms clock"].scores) >= 0.8


@pytest.mark.parametrize(("file", "most"), [("keypad", 0.11), ("mobile", 0.125)])
def test_keypads_and_touch_screens(data, file, most):
    trials = evaluated(data, "monaco", f"monaco-{file}.csv").usual.network
    assert equal_error_rate(trials.genuine, trials.impostor) <= most
    assert accepted(trials.impostor) <= 0.15
