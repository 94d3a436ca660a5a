"""Fits the owners' and the others' normals on a grid of phrase lengths and enrolment sizes."""

import hashlib
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from app.errors import Invalid
from app.keystrokes.calibration import Calibration, Normals
from app.keystrokes.features import INTERVAL
from app.keystrokes.model import Model
from app.keystrokes.network import Network
from app.keystrokes.sample import Input
from app.keystrokes.training.progress import Track, untracked
from app.keystrokes.training.protocols import Protocol, Round, Trials, run
from app.keystrokes.training.recordings import Phrase

_LENGTHS = (6, 8, 11, 16, 24)
_SIZES = (5, 10, 20, 50, 100)
_ONE_SITTING = 10
_STAGES = 8
_LEAST_DEVIATION = 0.25


def calibrate(network: Network, phrases: list[Phrase], track: Track = untracked) -> Calibration:
    """Normals for each input among the phrases, whose typists the network should not have met.

    Raises Invalid if the network cannot tell an input's typists apart at all.
    """
    inputs: dict[Input, list[Normals]] = {phrase.input: [] for phrase in phrases}
    grid = [(input, keys, size) for input in inputs for keys in _LENGTHS for size in _SIZES]
    for input, keys, size in track(grid, "Calibrating"):
        fitting = [phrase for phrase in phrases if phrase.input == input and phrase.keys >= keys]
        if normals := _fit(network, fitting, keys, size):
            inputs[input].append(normals)
    for input, fitted in inputs.items():
        if not fitted:
            raise Invalid(
                f"owners score no higher than others on {input}, so there is nothing to calibrate;"
                " train for more steps, or on more typists"
            )
    return Calibration(weights_sha256=hashlib.sha256(network.to_bytes()).hexdigest(), inputs=inputs)


def recalibrate(model: Model, phrases: list[Phrase], track: Track = untracked) -> Model:
    """The model with new normals for the phrases' inputs, and its old ones for the rest."""
    fitted = calibrate(model.network, phrases, track)
    inputs = model.calibration.inputs | fitted.inputs
    return Model(model.network, fitted.model_copy(update={"inputs": inputs}))


def _fit(network: Network, phrases: list[Phrase], keys: int, size: int) -> Normals | None:
    plans = [(phrase, plan) for phrase in phrases if (plan := _protocol(phrase, size)).rounds]
    if not plans:
        return None
    trials = Trials.joined(
        [run(part, plan, network.score) for phrase, plan in plans for part in _ends(phrase, keys)]
    )
    genuine, impostor = trials.genuine, trials.impostor
    owner_mean, other_mean = round(genuine.mean(), 3), round(impostor.mean(), 3)
    if owner_mean <= other_mean:
        return None
    return Normals(
        keys=keys,
        enrolled=size,
        typists=len({typist for phrase, _ in plans for typist in phrase.typings}),
        owner_mean=owner_mean,
        owner_deviation=max(round(genuine.std(), 3), _LEAST_DEVIATION),
        other_mean=other_mean,
        other_deviation=max(round(impostor.std(), 3), _LEAST_DEVIATION),
    )


def _protocol(phrase: Phrase, size: int) -> Protocol:
    """Cuts the typists' history into eighths, and tries each eighth against what came before.

    A small profile holds the latest samples, as from one sitting at sign-up. A larger one has grown
    by logging in, so its samples are spread over the whole past.
    """
    counts = sorted(len(own) for own in phrase.typings.values())
    samples = counts[(len(counts) - 1) // 2]
    edges = {max(size, samples * stage // _STAGES) for stage in range(1, _STAGES)}
    starts = sorted(edge for edge in edges if edge < samples)
    rounds = []
    for start, stop in zip(starts, [*starts[1:], samples], strict=False):
        attempts = _spread(start, stop, 10)
        enrol = _spread(start - size if size <= _ONE_SITTING else 0, start, size)
        rounds.append(Round(enrol, attempts, attempts[::3]))
    return Protocol("calibration", samples, rounds)


def _spread(start: int, stop: int, count: int) -> tuple[int, ...]:
    return tuple(np.unique(np.linspace(start, stop - 1, count).round().astype(int)).tolist())


def _ends(phrase: Phrase, keys: int) -> Iterator[Phrase]:
    """The phrase's first and last `keys` keys, which stand in for shorter phrases."""
    for start in sorted({0, phrase.keys - keys}):
        typings = {
            name: own[..., start : start + keys].copy() for name, own in phrase.typings.items()
        }
        for own in typings.values():
            own[:, INTERVAL, 0] = np.nan
        yield replace(phrase, typings=typings)
