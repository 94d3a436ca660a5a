"""An evaluation as tables of text."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from scipy.special import expit

from app.keystrokes.evidence import Scores
from app.keystrokes.password.scale import DEFAULT_BAR
from app.keystrokes.password.training.evaluation import Evaluation, Outcome, Weighed
from app.keystrokes.password.training.protocols import PUBLISHED, Trials
from app.keystrokes.training import metrics

LEGEND = "In brackets: among the 2nd, 4th, 6th... typists, whom `calibrate --half` leaves out."

_CAPS = (0.1, 0.01)


class Sheet(NamedTuple):
    """A table whose first row names its columns."""

    title: str
    rows: list[list[str]]


def sheets(evaluation: Evaluation) -> list[Sheet]:
    """Each figure is for all typists, then in brackets for the held-out half."""
    phrase, outcomes, usual = evaluation.phrase, evaluation.outcomes, evaluation.usual.protocol.name
    errors = ["Protocol", "Scaled Manhattan", "Robust Manhattan", "Network"]
    decisions = ["Protocol", "Owners accepted", "Others accepted", "Cllr", "Least Cllr"]
    strict = ["Protocol", "Threshold", "Owners accepted"]
    passing = ["Owners accepted", "Others accepted"]
    capped = [f"{who} accepted at {rate}" for rate in _CAPS for who in ("Others", "Owners")]
    conditions = [
        [name, _both(it.ratios, _eer), *_passing(it.by_default), *_passing(it.ratios)]
        for name, it in evaluation.conditions.items()
    ]
    fields = [
        [name, _both(it.ratios, _eer), *_passing(it.by_default), *_under_caps(it)]
        for name, it in evaluation.fields.items()
    ]
    stresses = [[name, _both(trials, _owners)] for name, trials in evaluation.stresses.items()]
    every = [
        Sheet(
            f"{phrase.title}, {len(phrase.typings)} typists: equal-error rate",
            [errors, *map(_errors, outcomes)],
        ),
        Sheet(
            "At prior 0.6, threshold 0.5 and the default policy's cap",
            [decisions, *map(_decisions, outcomes)],
        ),
        Sheet("For 1% false accepts at prior 0.6", [strict, *map(_strict, outcomes)]),
        Sheet(
            "At the bar that a policy's false_accept_rate sets",
            [
                ["Protocol", *capped],
                *([it.protocol.name, *_under_caps(it.network)] for it in outcomes),
            ],
        ),
        Sheet(
            f"On other devices, {usual}",
            [["Everyone has", "EER", *passing, "Owners, no cap", "Others, no cap"], *conditions],
        ),
        Sheet(f"Two fields, {usual}", [["Fields", "EER", *passing, *capped], *fields]),
        Sheet(f"Under stress, {usual}", [["Attempts", "Accepted"], *stresses]),
    ]
    return [sheet for sheet in every if len(sheet.rows) > 1]


def as_markdown(sheet: Sheet) -> str:
    header, *body = sheet.rows
    lines = [f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *body)]
    return "\n".join([f"## {sheet.title}", "", *lines, ""])


def _errors(outcome: Outcome) -> list[str]:
    per_user = outcome.protocol is PUBLISHED

    def rate(trials: Trials) -> str:
        if per_user:
            return f"{metrics.mean_per_user_eer(trials):.1%}"
        return _eer(trials)

    detectors = (outcome.scaled_manhattan, outcome.robust_manhattan, outcome.network.ratios)
    name = f"{outcome.protocol.name}, {'per user' if per_user else 'global'}"
    return [name, *(_both(trials, rate) for trials in detectors)]


def _decisions(outcome: Outcome) -> list[str]:
    trials = outcome.network.ratios
    return [
        outcome.protocol.name,
        *_passing(outcome.network.by_default),
        _both(trials, lambda it: f"{metrics.cllr(it.genuine, it.impostor):.2f}"),
        _both(trials, lambda it: f"{metrics.least_cllr(it.genuine, it.impostor):.2f}"),
    ]


def _strict(outcome: Outcome) -> list[str]:
    def bar(trials: Trials) -> float:
        return metrics.bar_for(0.01, trials.impostor)

    return [
        outcome.protocol.name,
        _both(outcome.network.ratios, lambda it: f"{expit(bar(it) - DEFAULT_BAR):.3f}"),
        _both(outcome.network.ratios, lambda it: _accepted(it.genuine, bar(it))),
    ]


def _under_caps(weighed: Weighed) -> list[str]:
    def within(rate: float, trials: Trials, *, owners: bool) -> str:
        return f"{((trials.genuine if owners else trials.impostor) <= rate).mean():.1%}"

    return [
        _both(weighed.others_as_high, partial(within, rate, owners=owners))
        for rate in _CAPS
        for owners in (False, True)
    ]


def _passing(trials: Trials) -> list[str]:
    return [_both(trials, _owners), _both(trials, _others)]


def _eer(trials: Trials) -> str:
    return f"{metrics.equal_error_rate(trials.genuine, trials.impostor):.1%}"


def _owners(trials: Trials) -> str:
    return _accepted(trials.genuine, DEFAULT_BAR)


def _others(trials: Trials) -> str:
    return _accepted(trials.impostor, DEFAULT_BAR)


def _accepted(ratios: Scores, bar: float) -> str:
    return f"{(ratios >= bar).mean():.1%}"


def _both(trials: Trials, figure: Callable[[Trials], str]) -> str:
    half = trials.held_out()
    if len(set(half.owners)) < 2:
        return figure(trials)
    return f"{figure(trials)} ({figure(half)})"
