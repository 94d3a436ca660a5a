"""An evaluation as one figure: posteriors, reliability, and the trade between the two errors."""

from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter
from scipy.special import expit, ndtri

from app.keystrokes.decision import logit
from app.keystrokes.password.training.evaluation import Evaluation, Outcome
from app.keystrokes.password.training.protocols import Trials
from app.keystrokes.password.training.stresses import RANDOM
from app.keystrokes.prior import DEFAULT_PRIOR, DEFAULT_THRESHOLD
from app.keystrokes.training.metrics import equal_error_rate, error_rates

_BLUE, _ORANGE, _GREEN, _GREY = "#0072b2", "#d55e00", "#009e73", "#777777"
_DET_TICKS = np.array([0.002, 0.01, 0.05, 0.1, 0.2, 0.4, 0.7])
_FEWEST_IN_A_BIN = 10


def draw(evaluation: Evaluation, path: Path) -> None:
    """Writes the three plots of the evaluation's usual protocol, in the format of the suffix."""
    figure = Figure(figsize=(12.6, 4.4), layout="constrained")
    posteriors, reliability, trade = figure.subplots(1, 3)
    phrase, usual = evaluation.phrase, evaluation.usual
    figure.suptitle(
        f"{phrase.title}; {len(phrase.typings)} typists; {usual.protocol.name}", weight="bold"
    )
    _posteriors(posteriors, usual.network.ratios, evaluation.stresses[RANDOM].ratios)
    _reliability(reliability, usual.network.ratios)
    _det(trade, usual)
    for axes in figure.axes:
        axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=100)


def _posteriors(axes: Axes, trials: Trials, random: Trials) -> None:
    groups = {
        "owners": trials.genuine,
        "impostors": trials.impostor,
        "random timings": random.scores,
    }
    axes.hist(
        [expit(logit(DEFAULT_PRIOR) + ratios) for ratios in groups.values()],
        bins=np.linspace(0, 1, 11).tolist(),
        weights=[np.full(len(ratios), 1 / len(ratios)) for ratios in groups.values()],
        label=list(groups),
        color=[_BLUE, _ORANGE, _GREY],
    )
    axes.axvline(
        DEFAULT_THRESHOLD, ymax=0.65, color="black", linestyle=":", label="default threshold"
    )
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.set(
        title=f"Posteriors at prior {DEFAULT_PRIOR}", xlabel="Posterior", ylabel="Share of attempts"
    )
    axes.legend(frameon=False, loc="upper center")


def _reliability(axes: Axes, trials: Trials) -> None:
    axes.plot([0, 1], [0, 1], color=_GREY, linestyle=":", label="exact; above it is cautious")
    for label, colour, part in (
        ("all typists", _BLUE, trials),
        ("held-out half", _GREEN, trials.held_out()),
    ):
        if len(part.genuine) and len(part.impostor):
            axes.plot(*_stated_and_observed(part), "o-", color=colour, label=label)
    axes.set(
        title=f"Reliability, when {DEFAULT_PRIOR:.0%} of attempts are owners'",
        xlabel="Posterior",
        ylabel="Share that were the owner's",
    )
    axes.legend(frameon=False, loc="lower right")


def _stated_and_observed(trials: Trials) -> tuple[list[float], list[float]]:
    is_owner = trials.owners == trials.claimants
    weights = np.where(
        is_owner, DEFAULT_PRIOR / is_owner.sum(), (1 - DEFAULT_PRIOR) / (~is_owner).sum()
    )
    posteriors = expit(logit(DEFAULT_PRIOR) + trials.scores)
    tenth = np.minimum(posteriors * 10, 9).astype(int)
    bins = [tenth == index for index in range(10) if (tenth == index).sum() >= _FEWEST_IN_A_BIN]
    return (
        [float(np.average(posteriors[rows], weights=weights[rows])) for rows in bins],
        [float(np.average(is_owner[rows], weights=weights[rows])) for rows in bins],
    )


def _det(axes: Axes, outcome: Outcome) -> None:
    for name, colour, trials in (
        ("scaled Manhattan", _GREY, outcome.scaled_manhattan),
        ("robust Manhattan", _ORANGE, outcome.robust_manhattan),
        ("network", _BLUE, outcome.network.ratios),
    ):
        rates = np.clip(error_rates(trials.genuine, trials.impostor), 1e-5, 1 - 1e-5)
        eer = equal_error_rate(trials.genuine, trials.impostor)
        axes.plot(*ndtri(rates), color=colour, label=f"{name}, EER {eer:.1%}")
    ticks, labels = ndtri(_DET_TICKS), [f"{100 * rate:g}%" for rate in _DET_TICKS]
    axes.set_xticks(ticks, labels)
    axes.set_yticks(ticks, labels)
    axes.grid(alpha=0.25)
    limits = (ticks[0], ticks[-1])
    axes.set(
        title="DET curve, one threshold for all",
        xlabel="Impostors accepted",
        ylabel="Owners rejected",
        xlim=limits,
        ylim=limits,
    )
    axes.legend(loc="upper right", edgecolor="none")
