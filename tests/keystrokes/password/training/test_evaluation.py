"""The shipped model on the public data sets, held to its targets."""

import pytest

from app.keystrokes.password.model import Model
from app.keystrokes.password.scale import DEFAULT_BAR
from app.keystrokes.password.training.evaluation import evaluate
from app.keystrokes.password.training.recordings import find_phrases
from app.keystrokes.password.training.stresses import RANDOM
from app.keystrokes.training.importers import IMPORTERS
from app.keystrokes.training.metrics import equal_error_rate, mean_per_user_eer


def evaluated(data, importer, file):
    [phrase] = find_phrases(IMPORTERS[importer](data / "keystrokes" / file))
    return evaluate(Model.load(), phrase)


def accepted(ratios):
    return (ratios >= DEFAULT_BAR).mean()


def eer(trials):
    return equal_error_rate(trials.genuine, trials.impostor)


def assert_strangers_gain_from_no_device(evaluation):
    for name, weighed in evaluation.conditions.items():
        is_of_holds = name.startswith(("Holds", "No releases"))
        assert accepted(weighed.by_default.impostor) <= (0.12 if is_of_holds else 0.15), name


def test_cmu(data):
    cmu = evaluated(data, "cmu", "DSL-StrongPasswordData.csv")
    published, next_day, lifetime = (outcome.network.ratios for outcome in cmu.outcomes[:3])
    # Killourhy and Maxion's figure.
    assert mean_per_user_eer(cmu.outcomes[0].scaled_manhattan) == pytest.approx(0.096, abs=0.001)
    assert mean_per_user_eer(published) <= 0.036
    assert eer(next_day) <= 0.085 and eer(lifetime) <= 0.06
    assert accepted(next_day.genuine) >= 0.9 and accepted(next_day.impostor) <= 0.12
    assert accepted(lifetime.genuine) >= 0.95 and accepted(lifetime.impostor) <= 0.12

    assert_strangers_gain_from_no_device(cmu)
    assert all(
        accepted(weighed.by_default.genuine) >= 0.55
        for name, weighed in cmu.conditions.items()
        if "clock" not in name
    )
    assert accepted(cmu.conditions["A 33 ms clock"].ratios.genuine) >= 0.8

    first, last, both = cmu.fields.values()
    assert eer(both.ratios) < 0.8 * min(eer(first.ratios), eer(last.ratios))
    for weighed in (*(outcome.network for outcome in cmu.outcomes), both):
        for rate in (0.1, 0.01):
            assert (weighed.others_as_high.held_out().impostor <= rate).mean() <= rate + 0.02

    assert accepted(cmu.stresses[RANDOM].scores) <= 0.005
    assert accepted(cmu.stresses["The median of the others"].scores) <= 0.2
    assert accepted(cmu.stresses["The ten best chosen forgeries"].held_out().scores) <= 0.2


@pytest.mark.parametrize(("file", "most"), [("keypad", 0.085), ("mobile", 0.128)])
def test_keypads_and_touch_screens(data, file, most):
    evaluation = evaluated(data, "monaco", f"monaco-{file}.csv")
    assert eer(evaluation.usual.network.ratios) <= most
    assert_strangers_gain_from_no_device(evaluation)
