"""Runs the protocols for a model: beside the baselines, on other devices, and against forgers."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from app.keystrokes.evidence import Evidence, Scores
from app.keystrokes.password.model import Model, Probes
from app.keystrokes.password.scale import DEFAULT_BAR
from app.keystrokes.password.training.baselines import robust_manhattan, scaled_manhattan
from app.keystrokes.password.training.conditions import CONDITIONS, part_of, two_fields, under
from app.keystrokes.password.training.protocols import (
    FIRST_FIVE,
    FIRST_TEN,
    NEXT_DAY,
    PROTOCOLS,
    Protocol,
    Trials,
    logins,
    run,
)
from app.keystrokes.password.training.recordings import Phrase
from app.keystrokes.password.training.stresses import stresses
from app.keystrokes.policy import Policy
from app.keystrokes.sample import Timings
from app.keystrokes.screening import MIN_KEYS
from app.keystrokes.training.progress import Track, untracked

# Two fields are cut from one phrase, and may share one key.
_FEWEST_KEYS_FOR_TWO = 2 * MIN_KEYS - 1
_DEFAULT_CAP = Policy().false_accept_rate


class Weighed(NamedTuple):
    """The same attempts, scored three ways.

    `by_default` reaches `DEFAULT_BAR` where the default prior, threshold and policy all accept.
    """

    ratios: Trials
    others_as_high: Trials
    by_default: Trials


@dataclass(frozen=True)
class Outcome:
    """One protocol on one phrase."""

    protocol: Protocol
    network: Weighed
    scaled_manhattan: Trials
    robust_manhattan: Trials


@dataclass(frozen=True)
class Evaluation:
    """`usual` is the outcome nearest to a new user's logins. The rest follow its protocol."""

    phrase: Phrase
    outcomes: list[Outcome]
    usual: Outcome
    conditions: dict[str, Weighed]
    fields: dict[str, Weighed]
    stresses: dict[str, Trials]


def evaluate(model: Model, phrase: Phrase, track: Track = untracked) -> Evaluation:
    """Every protocol that the phrase has enough samples for. Screening plays no part."""
    suited = [protocol for protocol in PROTOCOLS if protocol.suits(phrase)]
    outcomes = {
        protocol.name: Outcome(
            protocol,
            weigh(model, [phrase], protocol),
            run(phrase, protocol, scaled_manhattan),
            run(phrase, protocol, robust_manhattan),
        )
        for protocol in track(suited, f"Scoring {phrase.title}")
    }
    usual = next(outcomes[it.name] for it in (NEXT_DAY, FIRST_TEN, FIRST_FIVE) if it in suited)
    # The recorder leaves a closing Enter out.
    recorded = part_of(phrase, 0, max(phrase.keys - phrase.ends_with_enter, MIN_KEYS))
    conditions = {
        name: weigh(model, [under(recorded, CONDITIONS[name])], usual.protocol)
        for name in track(list(CONDITIONS), "On other devices")
    }

    def score(enrolled: Timings, probes: Timings) -> Scores:
        weighed = model.weigh_many([Probes(phrase.input, enrolled, probes)])
        return np.array([_by_default(evidence) for evidence in weighed])

    return Evaluation(
        phrase,
        list(outcomes.values()),
        usual,
        conditions,
        _fields(model, phrase, usual.protocol),
        stresses(recorded, usual.protocol, score),
    )


def weigh(model: Model, fields: Sequence[Phrase], protocol: Protocol) -> Weighed:
    """Every attempt of a protocol. The phrases are one login's fields, by the same typists."""
    parts = []
    for login in zip(*(logins(field, protocol) for field in fields), strict=True):
        weighed = model.weigh_many(
            [
                Probes(field.input, it.enrolled, it.attempts)
                for field, it in zip(fields, login, strict=True)
            ]
        )
        figures = [(it.log_likelihood_ratio, it.others_as_high, _by_default(it)) for it in weighed]
        parts.append([login[0].scored(column) for column in np.transpose(figures)])
    return Weighed(*map(Trials.joined, zip(*parts, strict=True)))


def _by_default(evidence: Evidence) -> float:
    """The ratio, less what the default policy adds to the bar."""
    bar = max(evidence.bar(_DEFAULT_CAP), DEFAULT_BAR) if _DEFAULT_CAP else DEFAULT_BAR
    return evidence.log_likelihood_ratio - (bar - DEFAULT_BAR)


def _fields(model: Model, phrase: Phrase, protocol: Protocol) -> dict[str, Weighed]:
    if phrase.keys < _FEWEST_KEYS_FOR_TWO:
        return {}
    first, last = two_fields(phrase)
    choices = {"The first 6 keys": [first], "The last 6 keys": [last], "Both": [first, last]}
    return {name: weigh(model, fields, protocol) for name, fields in choices.items()}
