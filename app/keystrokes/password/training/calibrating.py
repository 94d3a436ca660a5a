"""Measures how owners and others score, on a grid of lengths, enrolment sizes and holds."""

import hashlib
from collections import defaultdict
from dataclasses import replace
from itertools import pairwise, product

import numpy as np

from app.errors import Invalid
from app.keystrokes.evidence import Scores
from app.keystrokes.password.calibration import Calibration, Grid, Point
from app.keystrokes.password.model import Model
from app.keystrokes.password.network import Network
from app.keystrokes.password.training.conditions import (
    AS_RECORDED,
    CONDITIONS,
    NO_RELEASES,
    SOME_HOLDS_SET,
    part_of,
    two_fields,
    under,
)
from app.keystrokes.password.training.protocols import Protocol, Round, Trials, run
from app.keystrokes.password.training.recordings import Phrase
from app.keystrokes.sample import Input, Timings
from app.keystrokes.training.progress import Track, untracked

_LENGTHS = (6, 8, 11, 16, 24)
_SIZES = (5, 10, 20, 50, 100)
_HOLDS = (AS_RECORDED, SOME_HOLDS_SET, NO_RELEASES)
_ONE_SITTING = 10
_STAGES = 8
# A few dozen typists fix the others' top tenth only to about 2.5 points. A large profile can afford
# to allow for that, as nearly all its owner's tries pass anyway.
_STOPPED_WHEN_GROWN = 0.925
_LEAST_DEVIATION = 0.25
# A few typists can show by chance that fields are independent, which they are not.
_LEAST_CORRELATION = 0.4


def calibrate(network: Network, phrases: list[Phrase], track: Track = untracked) -> Calibration:
    """A grid for each input among the phrases, whose typists the network should not have met.

    Raises Invalid if the network cannot tell an input's typists apart at all.
    """
    inputs: dict[Input, Grid] = {}
    for input in dict.fromkeys(phrase.input for phrase in phrases):
        typed = [phrase for phrase in phrases if phrase.input == input]
        places = track(list(product(_LENGTHS, _SIZES, _HOLDS)), f"Calibrating {input}")
        points = [point for place in places if (point := _measure(network, typed, *place))]
        if not points:
            raise Invalid(
                f"owners score no higher than others on {input}, so there is nothing to calibrate;"
                " train for more steps, or on more typists"
            )
        inputs[input] = Grid(correlation=_correlation(network, typed), points=points)
    return Calibration(weights_sha256=hashlib.sha256(network.to_bytes()).hexdigest(), inputs=inputs)


def recalibrate(model: Model, phrases: list[Phrase], track: Track = untracked) -> Model:
    """The model with new grids for the phrases' inputs, and its old ones for the rest."""
    fitted = calibrate(model.network, phrases, track)
    inputs = model.calibration.inputs | fitted.inputs
    return replace(model, calibration=fitted.model_copy(update={"inputs": inputs}))


def _measure(
    network: Network, phrases: list[Phrase], keys: int, size: int, holds: str
) -> Point | None:
    """A phrase's first and last `keys` keys stand in for shorter phrases."""
    own_holds: list[Scores] = []

    def score(enrolled: Timings, probes: Timings) -> Scores:
        reading = network.read(enrolled, probes)
        own_holds.append(reading.own_holds)
        return reading.scores

    plans = [
        (it, plan) for it in phrases if it.keys >= keys and (plan := _protocol(it, size)).rounds
    ]
    if not plans:
        return None
    stages: dict[int, list[Trials]] = defaultdict(list)
    for phrase, plan in plans:
        for start in sorted({0, phrase.keys - keys}):
            part = under(part_of(phrase, start, keys), CONDITIONS[holds])
            for stage, each in enumerate(plan.rounds):
                stages[stage].append(run(part, plan._replace(rounds=[each]), score))
    by_stage = [Trials.joined(parts) for parts in stages.values()]
    trials = Trials.joined(by_stage)
    genuine, impostor = trials.genuine, trials.impostor
    owner_mean, other_mean = round(genuine.mean(), 3), round(impostor.mean(), 3)
    if owner_mean <= other_mean:
        return None
    tenth, hundredth = np.quantile(impostor, [0.9, 0.99]) - other_mean
    tenth = max(tenth, _LEAST_DEVIATION)
    stopped = _STOPPED_WHEN_GROWN if size > _ONE_SITTING else 0.9
    worst = max(tenth, *(np.quantile(it.impostor, stopped) - other_mean for it in by_stage))
    return Point(
        keys=keys,
        enrolled=size,
        own_holds=round(np.concatenate(own_holds).mean(), 2),
        typists=len({typist for phrase, _ in plans for typist in phrase.typings}),
        owner_mean=owner_mean,
        other_mean=other_mean,
        owner_deviation=round(max(genuine.std(), _LEAST_DEVIATION), 3),
        other_deviation=round(max(impostor.std(), _LEAST_DEVIATION), 3),
        top_tenth=round(tenth, 3),
        worst_tenth=round(worst, 3),
        top_hundredth=round(max(hundredth, worst + _LEAST_DEVIATION), 3),
    )


def _correlation(network: Network, phrases: list[Phrase]) -> float:
    """The correlation of others' scores on two fields that explains the top tenth of their sum."""

    def others(field: Phrase) -> Scores:
        plan = _protocol(field, _SIZES[0])
        return run(field, plan, lambda *timings: network.read(*timings).scores).impostor

    first, second = np.hstack([[others(it) for it in two_fields(phrase)] for phrase in phrases])
    a, b, both = (np.quantile(it, 0.9) - it.mean() for it in (first, second, first + second))
    correlation = (both**2 - a**2 - b**2) / max(2 * a * b, _LEAST_DEVIATION)
    return round(float(np.clip(correlation, _LEAST_CORRELATION, 1)), 2)


def _protocol(phrase: Phrase, size: int) -> Protocol:
    """Cuts the typists' history into eighths, and tries each against what came before.

    The first samples are a new user's. After that, small profiles take turns to hold the latest
    samples, as from one sitting at sign-up, and to be spread over the whole past, as when they grew
    by logging in. Larger ones have always grown so.
    """
    counts = sorted(len(own) for own in phrase.typings.values())
    samples = counts[(len(counts) - 1) // 2]
    edges = {max(size, samples * stage // _STAGES) for stage in range(_STAGES)}
    starts = sorted(edge for edge in edges if edge < samples)
    rounds = []
    for stage, (start, stop) in enumerate(pairwise([*starts, samples])):
        at_once = size <= _ONE_SITTING and stage % 2 == 1
        attempts = _spread(start, stop, 10)
        enrol = _spread(start - size if at_once else 0, start, size)
        rounds.append(Round(enrol, attempts, attempts[::3]))
    return Protocol("calibration", samples, rounds)


def _spread(start: int, stop: int, count: int) -> tuple[int, ...]:
    return tuple(np.unique(np.linspace(start, stop - 1, count).round().astype(int)).tolist())
