"""Odd attempts on ordinary profiles: forgeries, withheld timings, and owners on a bad day."""

import numpy as np

from app.keystrokes.evidence import Scores
from app.keystrokes.password.scale import DEFAULT_BAR
from app.keystrokes.password.training import forgeries
from app.keystrokes.password.training.protocols import (
    SAMPLES_A_DAY,
    Login,
    Protocol,
    Scorer,
    Trials,
    logins,
)
from app.keystrokes.password.training.recordings import Phrase
from app.keystrokes.sample import HOLD, INTERVAL, Timings
from app.keystrokes.training.devices import on_clock, with_holds

RANDOM = "Random timings"

_RANDOM_SAMPLES = 2000
_COARSE_CLOCK_MS = 100 / 3
# About the most intervals that screening lets a sample lack.
_WITHHELD_SHARE = 0.45
_MOST_CANDIDATES = 500


def stresses(phrase: Phrase, protocol: Protocol, scorer: Scorer) -> dict[str, Trials]:
    """Every attempt counts as the owner's own here, so that they can be split by profile."""
    rng = np.random.default_rng(0)
    profiles = list(logins(phrase, protocol))
    each = -(-_RANDOM_SAMPLES // len(profiles))
    last_key = np.arange(phrase.keys) == phrase.keys - 1
    found: dict[str, list[Trials]] = {}
    for owner, enrolled, attempts, claimants in profiles:
        own, others = attempts[claimants == owner], attempts[claimants != owner]
        tries: dict[str, Timings] = {
            "Owners, their first attempt": own[:1],
            "Owners, last release missing": with_holds(own, np.nan, last_key),
            "Owners, 33 ms clock since enrolling": on_clock(own, _COARSE_CLOCK_MS, rng),
            "Others, 33 ms clock since enrolling": on_clock(others, _COARSE_CLOCK_MS, rng),
            "Others, 45% of releases withheld": forgeries.withheld(
                others, HOLD, _WITHHELD_SHARE, rng
            ),
            "Others, every release withheld": with_holds(others, np.nan),
            "Others, 45% of intervals withheld": forgeries.withheld(
                others, INTERVAL, _WITHHELD_SHARE, rng
            ),
            "The median of the others": forgeries.median_timings(others),
            RANDOM: forgeries.random_timings(each, phrase.keys, rng),
        }
        for name, probes in tries.items():
            found.setdefault(name, []).append(_on_profile(owner, scorer(enrolled, probes)))
    joined = {name: Trials.joined(parts) for name, parts in found.items()}
    return joined | chosen_forgeries(phrase, profiles, scorer)


def chosen_forgeries(phrase: Phrase, profiles: list[Login], scorer: Scorer) -> dict[str, Trials]:
    """Medians of one typist's day, ranked by how many of the 1st, 3rd, 5th... profiles they pass.

    No median meets its own typist's profile.
    """
    days = [
        (typist, forgeries.median_timings(own[start : start + SAMPLES_A_DAY]))
        for typist, own in enumerate(phrase.typings.values())
        for start in range(0, len(own), SAMPLES_A_DAY)
    ][:_MOST_CANDIDATES]
    medians = np.concatenate([median for _, median in days])
    owners = np.array([profile.owner for profile in profiles])
    scores = np.array([scorer(profile.enrolled, medians) for profile in profiles])
    foreign = owners[:, None] != [typist for typist, _ in days]
    passes = ((scores >= DEFAULT_BAR) & foreign)[owners % 2 == 0].sum(axis=0)
    ranked = np.argsort(-passes, kind="stable")

    def trials(count: int) -> Trials:
        profile, choice = np.nonzero(foreign[:, ranked[:count]])
        return Trials(scores[profile, ranked[choice]], owners[profile], owners[profile])

    return {"The best chosen forgery": trials(1), "The ten best chosen forgeries": trials(10)}


def _on_profile(owner: int, scores: Scores) -> Trials:
    owners = np.full(len(scores), owner)
    return Trials(scores, owners, owners)
