"""What the network sees: how each key of a probe stands against the same key in the enrolment.

Timings are `[sample, ..., 2, key]`, stacked from `timings_of`. The axes in the middle, which only
training uses, are a batch of profiles.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from app.keystrokes.sample import HOLD, INTERVAL, Floats, Timings

KEY_FEATURES = 4 * 16 + 8
PHRASE_FEATURES = 4

# Older samples than these describe a hand that has since changed.
WINDOW = 100

_LONGEST_MS = 5000.0
# Per channel: hold, press to press, release to press, release to release.
_KNEE_MS = np.array([40, 40, 120, 80], np.float32)
_TYPICAL = np.array([1.6, 2.3, 0.8, 1.6], np.float32)
_TYPICAL_SPREAD = np.array([0.11, 0.2, 0.2, 0.2], np.float32)
_LONGEST_COUNTED_HOLD_MS = 500
_CROWDING_WIDTHS_MS = np.array([2, 6, 20])
_CLOCK_STEPS_MS = np.array([8, 10, 15.625, 16, 50 / 3, 20, 25, 31.25, 100 / 3, 40, 50], np.float32)


class Features(NamedTuple):
    """`keys` is `[probe, ..., key, KEY_FEATURES]`; `phrase` is `[probe, ..., PHRASE_FEATURES]`."""

    keys: Floats
    phrase: Floats

    @property
    def has_hold(self) -> Floats:
        """`[probe, ..., key]`: 1 where both the probe and the enrolment have the key's hold."""
        return self.keys[..., 0]


def compare(enrolled: Timings, probes: Timings) -> Features:
    """Features of each probe against an enrolment, oldest first. All are finite.

    Memory grows with enrolled samples (up to `WINDOW`) times probes times keys.
    """
    enrolled = enrolled[-WINDOW:]
    timings, size = np.concatenate([enrolled, probes]), len(enrolled)
    channels = _channels(timings)
    profile, values = _Profile(channels[:size]), channels[size:]
    usable = ~np.isnan(values) & (profile.coverage > 0)
    withheld = ~usable * profile.coverage
    values = np.where(usable, values, profile.median)

    def less_tempo(residual: Floats) -> Floats:
        tempo = _mean(residual.clip(-0.5, 0.5), usable, axis=-2)[..., None, :]
        return residual - tempo

    from_median, from_recent = values - profile.median, values - profile.recent
    columns = [
        usable,
        values - _TYPICAL,
        profile.median - _TYPICAL,
        np.log(profile.spread / _TYPICAL_SPREAD),
        np.log(profile.core_spread / _TYPICAL_SPREAD),
        np.arcsinh((profile.recent - profile.median) / profile.spread),
        np.arcsinh(4 * from_recent),
        np.arcsinh(from_median / profile.core_spread),
        np.arcsinh(from_recent / profile.spread),
        np.arcsinh(np.abs(from_recent) / profile.spread),
        np.arcsinh(less_tempo(from_recent) / profile.spread),
        *profile.neighbours(values, usable),
    ]
    mask = usable.astype(np.float32)
    signs = _signs_of_a_device(enrolled[..., HOLD, :], probes[..., HOLD, :]) * mask[..., :1]
    keys = np.concatenate([*(column * mask for column in columns), withheld, signs], axis=-1)

    phrase = np.empty((*probes.shape[:-2], PHRASE_FEATURES), np.float32)
    phrase[..., 0] = np.log(min(probes.shape[-1], 32) / 12)
    phrase[..., 1] = np.log(size / 12)
    steps_ms = _clock_step_ms(timings[max(size - 3, 0) :])
    phrase[..., 2] = steps_ms[-len(probes) :] / 20
    phrase[..., 3] = steps_ms[: -len(probes)].mean(axis=0) / 20
    return Features(keys, phrase)


class _Profile:
    """Robust statistics of each key and channel over the enrolled samples."""

    def __init__(self, values: Floats) -> None:
        seen = ~np.isnan(values)
        count = seen.sum(axis=0, dtype=np.float32)
        self.coverage = count / len(values)
        self.median = _median(values, count)
        self.values = np.where(seen, values, self.median)
        age = np.arange(len(values), dtype=np.float32)[::-1].reshape(-1, *[1] * count.ndim)
        self.weights = np.divide(seen, 1 + age / 8, dtype=np.float32)
        self.weights /= self.weights.sum(axis=0) + 1e-9

        residuals = self.values - self.median
        self.spread = _shrunk(_mean(np.abs(residuals), self.weights, axis=0), count)
        self.core_spread = _shrunk(_median(np.abs(values - self.median), count), count)
        # Clipped, so that one hesitation in the latest samples does not move the centre.
        clipped = residuals.clip(-2.5 * self.spread, 2.5 * self.spread)
        recency = np.divide(seen, (1 + age / 4) ** 2, dtype=np.float32)
        self.recent = self.median + _mean(clipped, recency, axis=0)

    def neighbours(self, values: Floats, usable: NDArray[np.bool_]) -> list[Floats]:
        """Where each value lies among the enrolled ones: its rank, densities and nearest sample."""
        weights = self.weights[:, None]
        distances = (values - self.values[:, None]) / (0.5 * (self.spread + self.core_spread))
        squares = distances * distances
        narrow, wide = 1 / (1 + 2 * squares), 1 / (1 + 0.2 * squares)
        rank = (weights * distances.clip(-1, 1)).sum(axis=0)

        likeness = np.einsum("np...kc,p...kc->np...", wide, usable.astype(np.float32))
        likeness *= 30 / (usable.sum(axis=(-2, -1), dtype=np.float32) + 1)
        attention = np.exp(likeness - likeness.max(axis=0))
        attention /= attention.sum(axis=0)
        return [
            rank,
            0.5 * np.log((weights * narrow * narrow).sum(axis=0) + 1e-4) + 1,
            0.5 * np.log((weights * wide * wide).sum(axis=0) + 1e-4) + 0.5,
            np.arcsinh(np.einsum("np...,np...kc->p...kc", attention, distances)),
        ]


def _signs_of_a_device(enrolled_ms: Floats, probes_ms: Floats) -> Floats:
    """`[probe, ..., key, 8]`: what tells a hold that a device set from one that a finger made.

    A device's holds crowd at one value, such as 63 to 67 ms on every key, and a key's hardly vary.
    """
    count = (~np.isnan(enrolled_ms)).sum(axis=0, dtype=np.float32)
    usual_ms = _median(enrolled_ms, count)
    strays_ms = np.fmax(np.abs(enrolled_ms - usual_ms), 0)
    crowding = 2 * _shares_near(enrolled_ms, np.concatenate([usual_ms[None], probes_ms])) - 0.5
    signs = np.empty((*probes_ms.shape, 8), np.float32)
    signs[..., :3], signs[..., 3:6] = crowding[0], crowding[1:]
    signs[..., 6] = np.log(strays_ms.sum(axis=0) / (count + 1e-9) / 10 + 0.1)
    signs[..., 7] = np.log(np.minimum(np.fmax(probes_ms, 0), _LONGEST_MS) / 80 + 0.05)
    return signs


def _shares_near(enrolled_ms: Floats, holds_ms: Floats) -> Floats:
    """For each hold, the share of all its profile's holds that lie within 2, 6 and 20 ms of it."""
    margin = _CROWDING_WIDTHS_MS[-1] + 1
    bins = _LONGEST_COUNTED_HOLD_MS + 2 * margin
    profiles = enrolled_ms[0, ..., :1]
    # One histogram serves the whole batch: each profile has its own stretch of 1 ms bins.
    starts = margin + bins * np.arange(profiles.size).reshape(profiles.shape)

    def place(values_ms: Floats) -> NDArray[np.intp]:
        return np.asarray(starts + np.fmin(values_ms, _LONGEST_COUNTED_HOLD_MS), np.intp)

    known = ~np.isnan(enrolled_ms)
    below = np.bincount(place(enrolled_ms)[known], minlength=bins * profiles.size).cumsum()
    centre = place(holds_ms)[..., None]
    near = below[centre + _CROWDING_WIDTHS_MS] - below[centre - _CROWDING_WIDTHS_MS - 1]
    shares: Floats = near / (known.sum(axis=(0, -1))[..., None, None] + 1)
    return shares


def _channels(timings: Timings) -> Floats:
    """Four durations a key, on a scale that is logarithmic past a knee and keeps overlaps' sign."""
    timings = timings.clip(0, _LONGEST_MS)
    # Each key has the interval that follows it, so the last key has only its hold.
    holds, intervals = timings[..., HOLD, :], timings[..., INTERVAL, 1:]
    durations = np.full((*holds.shape, 4), np.nan, np.float32)
    durations[..., 0], durations[..., :-1, 1] = holds, intervals
    durations[..., :-1, 2] = flights = intervals - holds[..., :-1]
    durations[..., :-1, 3] = flights + holds[..., 1:]
    scaled: Floats = np.arcsinh(durations / _KNEE_MS)
    return scaled


def _mean(values: Floats, weights: Floats | NDArray[np.bool_], axis: int) -> Floats:
    total: Floats = np.add.reduce(values * weights, axis)
    total /= np.add.reduce(weights, axis, np.float32) + 1e-9
    return total


def _median(values: Floats, count: Floats) -> Floats:
    """The median over samples, 0 where none is known. `np.nanmedian` is many times slower."""
    ordered = np.sort(values.reshape(len(values), -1), axis=0)
    known, columns = count.astype(np.intp).ravel(), np.arange(count.size)
    middle = (ordered[(known - 1) // 2, columns] + ordered[known // 2, columns]) / 2
    return np.where(known > 0, middle, 0).reshape(count.shape)


def _shrunk(spread: Floats, count: Floats) -> Floats:
    """A spread from few samples is noisy, so it leans on that of the whole phrase."""
    overall = _mean(spread, count, axis=-2)[..., None, :]
    return np.add((count * spread + 6 * overall) / (count + 6), 0.015)


def _clock_step_ms(timings: Timings) -> Floats:
    """The coarsest common clock step of which all a sample's timings are multiples, else 0."""
    durations = timings.reshape(*timings.shape[:-2], 1, -1)
    steps = _CLOCK_STEPS_MS[:, None]
    off_grid = np.abs(durations - np.rint(durations / steps) * steps) > 1.5
    step: Floats = (~off_grid.any(axis=-1) * _CLOCK_STEPS_MS).max(axis=-1)
    return step
