"""Runs the protocols for a model, beside the baselines and against forged or coarse timings."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from app.keystrokes.calibration import Scores
from app.keystrokes.features import HOLD, INTERVAL
from app.keystrokes.model import Model
from app.keystrokes.sample import Timings
from app.keystrokes.training import forgeries
from app.keystrokes.training.baselines import robust_manhattan, scaled_manhattan
from app.keystrokes.training.progress import Track, untracked
from app.keystrokes.training.protocols import (
    FIRST_FIVE,
    FIRST_TEN,
    NEXT_DAY,
    PROTOCOLS,
    Protocol,
    Scorer,
    Trials,
    logins,
    run,
)
from app.keystrokes.training.recordings import Phrase

RANDOM_SAMPLES = 2000
RANDOM = "Random timings"

_COARSE_CLOCK_MS = 100 / 3
# Half of the holds, or of the intervals, is about the most that screening lets a sample lack.
_WITHHELD_SHARE = 0.45


@dataclass(frozen=True)
class Outcome:
    """One protocol on one phrase. The network's scores are log likelihood ratios."""

    protocol: Protocol
    network: Trials
    scaled_manhattan: Trials
    robust_manhattan: Trials


@dataclass(frozen=True)
class Evaluation:
    """`usual` is the outcome nearest to a new user's logins; `stresses` meet its profiles."""

    phrase: Phrase
    outcomes: list[Outcome]
    usual: Outcome
    stresses: dict[str, Trials]


def evaluate(model: Model, phrase: Phrase, track: Track = untracked) -> Evaluation:
    """Every protocol that the phrase has enough samples for. Screening plays no part."""
    scorer = partial(model.score, input=phrase.input)
    suited = [protocol for protocol in PROTOCOLS if protocol.suits(phrase)]
    outcomes = {
        protocol.name: Outcome(
            protocol,
            *(run(phrase, protocol, it) for it in (scorer, scaled_manhattan, robust_manhattan)),
        )
        for protocol in track(suited, f"Scoring {phrase.title}")
    }
    usual = next(outcomes[it.name] for it in (NEXT_DAY, FIRST_TEN, FIRST_FIVE) if it in suited)
    stresses = _stresses(phrase, usual, scorer)
    return Evaluation(phrase, list(outcomes.values()), usual, stresses)


def _stresses(phrase: Phrase, usual: Outcome, scorer: Scorer) -> dict[str, Trials]:
    """Forgeries count as the owner's own attempts here, so that they can be split by profile."""
    rng = np.random.default_rng(0)
    profiles = list(logins(phrase, usual.protocol))
    each = -(-RANDOM_SAMPLES // len(profiles))
    coarse = partial(forgeries.on_clock, step_ms=_COARSE_CLOCK_MS, rng=rng)
    found: dict[str, list[Trials]] = {}
    for owner, enrolled, attempts, claimants in profiles:
        own, others = attempts[claimants == owner], attempts[claimants != owner]
        tries: dict[str, tuple[Timings, Timings]] = {
            "Owners": (enrolled, own),
            "Owners, last release missing": (enrolled, _without_last_release(own)),
            "Owners, 33 ms clock": (coarse(enrolled), coarse(own)),
            "Owners, 33 ms clock since enrolling": (enrolled, coarse(own)),
            "Others": (enrolled, others),
            "Others, 33 ms clock": (coarse(enrolled), coarse(others)),
            "Others, 33 ms clock since enrolling": (enrolled, coarse(others)),
            "Others, releases withheld": (
                enrolled,
                forgeries.withheld(others, HOLD, _WITHHELD_SHARE, rng),
            ),
            "Others, gaps claimed": (
                enrolled,
                forgeries.withheld(others, INTERVAL, _WITHHELD_SHARE, rng),
            ),
            "The median of the others": (enrolled, forgeries.median_timings(others)),
            RANDOM: (enrolled, forgeries.random_timings(each, phrase.keys, rng)),
        }
        for name, (profile, probes) in tries.items():
            found.setdefault(name, []).append(_on_profile(owner, scorer(profile, probes)))
    return {name: Trials.joined(parts) for name, parts in found.items()}


def _on_profile(owner: int, scores: Scores) -> Trials:
    owners = np.full(len(scores), owner)
    return Trials(scores, owners, owners)


def _without_last_release(timings: Timings) -> Timings:
    cut = timings.copy()
    cut[:, HOLD, -1] = np.nan
    return cut
