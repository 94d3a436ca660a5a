"""What the model card promises of the shipped any-text model, on the public data."""

from functools import cache

import pytest

from app.keystrokes.text.model import TextModel
from app.keystrokes.text.training import evaluation, trials
from app.keystrokes.text.training.protocols import protocols_of
from app.keystrokes.text.training.writers import free_text_of
from app.keystrokes.training.importers import IMPORTERS
from app.keystrokes.training.metrics import equal_error_rate

MODEL = TextModel.load()


@pytest.fixture(autouse=True)
def fewer_tries(monkeypatch):
    monkeypatch.setattr(trials, "_MOST_TRIES", 4_000)


@cache
def protocol_of(data, name):
    [protocol] = protocols_of(free_text_of(IMPORTERS[name](data / f"keystrokes/{name}.parquet")))
    return protocol


@pytest.mark.parametrize(
    ("name", "most"), [("aalto", 0.042), ("villani", 0.051), ("neuroqwerty", 0.046)]
)
def test_the_equal_error_rate_and_the_share_of_impostors_who_pass(data, name, most):
    everyone = protocol_of(data, name)
    protocol = everyone.among(everyone.people[:400])
    owners, impostors = trials.run(MODEL, protocol, protocol.usual_size)
    assert equal_error_rate(owners.ratios, impostors.ratios) <= most
    assert impostors.passed.mean() <= 0.02


def test_an_app_of_the_slowest_or_the_fastest_typists_keeps_the_rate(data):
    apps = evaluation.tenths(protocol_of(data, "aalto"))
    assert len(apps) == 2
    for protocol in apps.values():
        owners, impostors = trials.run(MODEL, protocol, 10)
        assert owners.passed.mean() >= 0.8 and impostors.passed.mean() <= 0.03


@pytest.mark.parametrize(
    "device", ["No releases", "Holds of 1-8 ms on two keys in three", "A 33 ms clock"]
)
def test_with_no_crowd_other_devices_let_in_at_most_three_impostors_in_a_hundred(data, device):
    everyone = protocol_of(data, "aalto")
    protocol = everyone.among(everyone.people[:400])
    protocol = protocol.changed(evaluation.everyone_has()[device], True)
    assert trials.run(MODEL, protocol, 5)[1].passed_unranked.mean() <= 0.03
