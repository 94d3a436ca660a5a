"""Turns the habits of people who wrote free text into people who type a password again and again.

A password is typed more steadily than an essay, has awkward keys that practice smooths, and comes
out a little differently at each sitting. Times are log times, as in `habits`. The last axis is the
hold and then the interval, and the one before it is the key.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from app.keystrokes.features import INTERVAL, Floats
from app.keystrokes.sample import Timings
from app.keystrokes.training.habits import OFFSET_MS, Habits
from app.keystrokes.training.pairs import Indexes

# Each pair of numbers is for holds, then intervals. All but the first are standard deviations.
_STEADINESS = (0.9, 0.7)
_SAMPLE_TEMPO = (0.02, 0.035)
_SITTING_TEMPO = (0.035, 0.035)
_SITTING_QUIRK = (0.045, 0.08)
_DRIFT = (0.08, 0.13)
_KEY_QUIRK = (0.04, 0.1)

_PHRASE_PACE = (-0.22, -0.1)
_QUIRKINESS = ((0.6, 0.5), (1.3, 1.1))
_OWN_STEADINESS = 0.2
_OWN_AWKWARDNESS = 0.4
_AWKWARD_SHARE = 0.35
_AWKWARDNESS = 0.5
_NOVICE = 0.4
_MOOD = 0.5
_SLIP_SHARE = 0.035
_RELEARN_SHARE = 0.0


@dataclass(frozen=True)
class People:
    """`[person, profile, ...]`: everyone in a profile's column types the same phrase."""

    habits: Habits
    typist: Indexes
    usual: Floats
    spread: Floats
    crowd: Floats
    """`[profile, ...]`: the average of `usual` over everyone."""
    unpractised: Floats
    """What a person who is new to the phrase adds to `usual`."""

    @classmethod
    def draw(
        cls, habits: Habits, people: int, profiles: int, keys: int, rng: np.random.Generator
    ) -> Self:
        pair = rng.choice(len(habits.popularity), (profiles, keys), p=habits.popularity)
        typist = rng.integers(len(habits.paces), size=(people, profiles))
        # Whoever follows the owner in a column is someone else, however few typists there are.
        typist[1:] = (typist[0] + rng.integers(1, len(habits.paces), typist[1:].shape)) % len(
            habits.paces
        )
        cell, shape = (typist[..., None], pair), (people, profiles, keys, 2)
        quirks = habits.quirks[cell] + normal(rng, shape, _KEY_QUIRK)
        quirks *= rng.uniform(*_QUIRKINESS, (profiles, 1, 2))
        crowd = habits.crowd[pair] + normal(rng, (profiles, 1, 2), (0.12, 0.15))
        crowd += _PHRASE_PACE

        # Digits, symbols and Shift slow everyone, but not equally.
        awkward = (rng.random((profiles, keys)) < _AWKWARD_SHARE) * rng.exponential(
            _AWKWARDNESS, (profiles, keys)
        )
        awkward = awkward.clip(max=1.2)
        crowd[..., INTERVAL] += awkward
        quirks[..., INTERVAL] += awkward * normal(rng, shape[:-1], _OWN_AWKWARDNESS)
        usual = crowd + habits.paces[typist][..., None, :] + quirks
        unpractised = np.zeros(shape, np.float32)
        unpractised[..., INTERVAL] = _NOVICE * (0.3 + rng.gamma(0.7, 0.7 + awkward, shape[:-1]))

        spread = habits.spreads[cell] * _STEADINESS * np.exp(normal(rng, (profiles, 1, 1), 0.2))
        spread *= np.exp(normal(rng, (people, profiles, 1, 1), _OWN_STEADINESS))
        return cls(habits, typist, usual, spread.astype(np.float32), crowd, unpractised)

    def type(
        self, person: Indexes, newness: Floats, shift: Floats, rng: np.random.Generator
    ) -> Floats:
        """One typing by each `person`. `newness` is `[typing, profile]`, from 1 (first) to 0."""
        usual, typist = self.usual[person], self.typist[person]
        first = self.habits.first_stray[typist, None]
        count = self.habits.first_stray[typist + 1, None] - first
        # A run of real strays keeps their skew, and the way that neighbouring keys stray together.
        run = rng.integers(2**30, size=first.shape) + np.arange(usual.shape[-2])
        strays = self.habits.strays[first + run % count]

        newness = newness[..., None, None]
        tempo = normal(rng, (*typist.shape, 1, 2), _SAMPLE_TEMPO)
        hesitation = newness * np.exp(normal(rng, newness.shape, _MOOD)) * self.unpractised[person]
        spread = self.spread[person] * (1 + hesitation)
        times: Floats = usual + shift + tempo + hesitation + strays * spread
        slips = rng.random(times.shape[:-1], np.float32) < _SLIP_SHARE
        times[slips, INTERVAL] += rng.exponential(0.7, slips.sum())
        return times


def shifts(starts: NDArray[np.bool_], keys: int, rng: np.random.Generator) -> Floats:
    """How a person strays from sitting to sitting. `starts` marks the first typing of each."""
    sitting = np.cumsum(starts, axis=0)
    shape = (sitting.max() + 1, starts.shape[1], keys, 2)
    of_the_day = normal(rng, shape, _SITTING_QUIRK) + normal(
        rng, (*shape[:2], 1, 2), _SITTING_TEMPO
    )
    steps = normal(rng, shape, _DRIFT)
    # Now and then a person finds another finger for a key, and keeps to it.
    steps[rng.random(shape, np.float32) < _RELEARN_SHARE] *= 6
    drift = np.cumsum(steps, axis=0) / np.sqrt(sitting[-1] + 4, dtype=np.float32)[:, None, None]
    restlessness = np.exp(normal(rng, (starts.shape[1], 1, 1), 0.35))
    shift: Floats = ((of_the_day + drift) * restlessness)[sitting, np.arange(starts.shape[1])]
    return shift


def in_ms(log_times: Floats) -> Timings:
    """`[..., 2, key]`, as `timings_of` gives them."""
    times_ms = (np.exp(log_times.clip(max=9)) - OFFSET_MS).clip(1).swapaxes(-1, -2).copy()
    times_ms[..., INTERVAL, :] = np.roll(times_ms[..., INTERVAL, :], 1, axis=-1)
    times_ms[..., INTERVAL, 0] = np.nan
    return times_ms.astype(np.float32)


def normal(rng: np.random.Generator, shape: tuple[int, ...], deviation: ArrayLike) -> Floats:
    return rng.standard_normal(shape, np.float32) * np.asarray(deviation, np.float32)
