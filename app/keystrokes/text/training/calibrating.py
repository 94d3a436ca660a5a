"""Measures how owners and impostors score, on a grid of lengths, enrolment sizes and holds."""

from itertools import islice, product

import numpy as np
import torch

from app.errors import Invalid
from app.keystrokes.calibration import Calibration, Grid, Point
from app.keystrokes.model_files import digest_of
from app.keystrokes.sample import Floats, Input
from app.keystrokes.scale import Scale
from app.keystrokes.text.model import TextModel
from app.keystrokes.text.network import Network
from app.keystrokes.text.scorer import TypedText
from app.keystrokes.text.summaries import KEYS, OWN_HOLDS, summarise, votes_of
from app.keystrokes.text.training.writers import Writers, cut, joined, runs_of
from app.keystrokes.training.devices import with_holds
from app.keystrokes.training.progress import Track, untracked

_LENGTHS = (6, 15, 30, 60, 120, 240)
# Texts, and keys in each.
_ENROLMENTS = ((5, 6), (5, 20), (5, 60), (20, 60))
# Of every two keys, how many lack their release.
_WITHOUT_HOLDS = (0, 1, 2)
_PARTS, _ANSWERS = 3, 4
MOST_TYPISTS = 200


def calibrate(
    network: Network, writers: dict[Input, Writers], track: Track = untracked
) -> Calibration:
    """A grid for each input, whose typists the network should not have met. Raises Invalid."""
    inputs = {}
    for input, typists in writers.items():
        people = [joined(samples) for samples in islice(typists.values(), MOST_TYPISTS)]
        points = [
            point
            for without in track(_WITHOUT_HOLDS, f"Calibrating {input} for any text")
            for point in _measure(network, [_thinned(it, without) for it in people])
        ]
        if not points:
            raise Invalid(
                f"owners' texts score no higher than others' on {input}, so there is nothing to"
                " calibrate; train for more steps, or on more typists"
            )
        # An answer is one field, so this correlation between fields is never used.
        inputs[input] = Grid(correlation=1, points=points)
    return Calibration(weights_sha256=digest_of(network), inputs=inputs)


def recalibrate(
    model: TextModel, writers: dict[Input, Writers], track: Track = untracked
) -> TextModel:
    """The model with new grids for the writers' inputs, and its old ones for the rest."""
    fitted = calibrate(model.network, writers, track)
    return TextModel(model.network, model.calibration.updated(fitted))


@torch.inference_mode()
def _measure(network: Network, people: list[TypedText]) -> list[Point]:
    """Each third of a person's typing is tried in turn, against a profile from the other two."""
    thirds = [
        [cut(it, at * (keys := len(it.text) // _PARTS), keys) for at in range(_PARTS)]
        for it in people
    ]
    rests = [[joined(it[:at] + it[at + 1 :]) for at in range(_PARTS)] for it in thirds]
    shortest = min(len(it[0].text) for it in thirds)
    answers = {it: _runs(network, thirds, _ANSWERS, it) for it in _LENGTHS if it <= shortest}
    templates = {n * keys: _runs(network, rests, n, keys).sum(axis=2) for n, keys in _ENROLMENTS}
    longest = answers[max(answers)]
    own_holds = round(float(longest[..., OWN_HOLDS].sum() / longest[..., KEYS].sum()), 2)
    _, owners, claimants, _ = np.indices((_PARTS, len(people), len(people), _ANSWERS)).reshape(
        4, -1
    )
    points = []
    for keys, enrolled in product(answers, templates):
        scores = [
            network.score(
                network.template_rows(votes_of(profiles)),
                network.answer_rows(votes_of(np.concatenate(tries))),
            )
            for profiles, tries in zip(templates[enrolled], answers[keys], strict=True)
        ]
        scale = Scale.fitted(torch.stack(scores).double().numpy().ravel(), owners, claimants)
        measured = {name: round(value, 3) for name, value in scale._asdict().items()}
        if measured["owner_mean"] > measured["impostor_mean"]:
            place = {"keys": keys, "enrolled": enrolled, "own_holds": own_holds, "spread": 0}
            points.append(Point.model_validate(place | {"typists": len(people)} | measured))
    return points


def _runs(network: Network, parts: list[list[TypedText]], count: int, keys: int) -> Floats:
    """`[part, person, run, number]`: summaries of runs from each part of each person's typing."""
    runs = [run for own in parts for part in own for run in runs_of(part, count, keys)]
    return summarise(network, runs).reshape(len(parts), _PARTS, count, -1).swapaxes(0, 1)


def _thinned(typed: TypedText, without: int) -> TypedText:
    lost = np.arange(len(typed.text)) % 2 < without
    return typed._replace(timings=with_holds(typed.timings, np.nan, lost))
