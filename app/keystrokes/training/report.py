"""An evaluation as tables of text."""

from collections.abc import Callable
from typing import NamedTuple

from scipy.special import expit

from app.keystrokes.calibration import DEFAULT_BAR, Scores
from app.keystrokes.training import metrics
from app.keystrokes.training.evaluation import Evaluation, Outcome
from app.keystrokes.training.protocols import PUBLISHED, Trials

LEGEND = "In brackets: among the 2nd, 4th, 6th... typists, whom `calibrate --half` leaves out."


class Sheet(NamedTuple):
    """A table whose first row names its columns."""

    title: str
    rows: list[list[str]]


def sheets(evaluation: Evaluation) -> list[Sheet]:
    """Each figure is for all typists, then in brackets for the held-out half."""
    phrase, outcomes = evaluation.phrase, evaluation.outcomes
    errors = ["Protocol", "Scaled Manhattan", "Robust Manhattan", "Network"]
    decisions = ["Protocol", "Owners accepted", "Others rejected", "Cllr", "Least Cllr"]
    strict = ["Protocol", "Threshold", "Owners accepted"]
    stresses = [
        [name, _both(trials, lambda it: _accepted(it.scores, DEFAULT_BAR))]
        for name, trials in evaluation.stresses.items()
    ]
    return [
        Sheet(
            f"{phrase.title}, {len(phrase.typings)} typists: equal-error rate",
            [errors, *map(_errors, outcomes)],
        ),
        Sheet("At prior 0.6 and threshold 0.5", [decisions, *map(_decisions, outcomes)]),
        Sheet("For 1% false accepts at prior 0.6", [strict, *map(_strict, outcomes)]),
        Sheet(
            f"Under stress, {evaluation.usual.protocol.name}",
            [["Attempts", "Accepted"], *stresses],
        ),
    ]


def as_markdown(sheet: Sheet) -> str:
    header, *body = sheet.rows
    lines = [f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *body)]
    return "\n".join([f"## {sheet.title}", "", *lines, ""])


def _errors(outcome: Outcome) -> list[str]:
    per_user = outcome.protocol is PUBLISHED

    def rate(trials: Trials) -> str:
        if per_user:
            return f"{metrics.mean_per_user_eer(trials):.1%}"
        return f"{metrics.equal_error_rate(trials.genuine, trials.impostor):.1%}"

    detectors = (outcome.scaled_manhattan, outcome.robust_manhattan, outcome.network)
    name = f"{outcome.protocol.name}, {'per user' if per_user else 'global'}"
    return [name, *(_both(trials, rate) for trials in detectors)]


def _decisions(outcome: Outcome) -> list[str]:
    trials = outcome.network
    return [
        outcome.protocol.name,
        _both(trials, lambda it: _accepted(it.genuine, DEFAULT_BAR)),
        _both(trials, lambda it: f"{(it.impostor < DEFAULT_BAR).mean():.1%}"),
        _both(trials, lambda it: f"{metrics.cllr(it.genuine, it.impostor):.2f}"),
        _both(trials, lambda it: f"{metrics.least_cllr(it.genuine, it.impostor):.2f}"),
    ]


def _strict(outcome: Outcome) -> list[str]:
    def bar(trials: Trials) -> float:
        return metrics.bar_for(0.01, trials.impostor)

    return [
        outcome.protocol.name,
        _both(outcome.network, lambda it: f"{expit(bar(it) - DEFAULT_BAR):.3f}"),
        _both(outcome.network, lambda it: _accepted(it.genuine, bar(it))),
    ]


def _accepted(ratios: Scores, bar: float) -> str:
    return f"{(ratios >= bar).mean():.1%}"


def _both(trials: Trials, figure: Callable[[Trials], str]) -> str:
    half = trials.held_out()
    if len(set(half.owners)) < 2:
        return figure(trials)
    return f"{figure(trials)} ({figure(half)})"
