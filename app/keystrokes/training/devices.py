"""What a keyboard, a browser or a remote desktop does to everyone's typing alike.

Each function takes timings `[..., 2, key]` and returns a changed copy.
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from app.keystrokes.sample import HOLD, INTERVAL, Timings


def with_holds(timings: Timings, holds_ms: ArrayLike, where: ArrayLike = True) -> Timings:
    """The device sets these holds, as an on-screen keyboard does. NaN is a release never sent."""
    changed = timings.copy()
    changed[..., HOLD, :] = np.where(where, holds_ms, timings[..., HOLD, :])
    return changed


def on_clock(
    timings: Timings, step_ms: float | NDArray[np.floating], rng: np.random.Generator
) -> Timings:
    """What a clock that ticks every `step_ms` records. An array of steps is `[..., 1]`."""
    holds, intervals = timings[..., HOLD, :], timings[..., INTERVAL, :]
    down = np.nancumsum(intervals, axis=-1) / step_ms + rng.random((*holds.shape[:-1], 1))
    pressed, released = np.floor(down), np.floor(down + holds / step_ms)
    ticks = np.stack([released - pressed, np.diff(pressed, prepend=0)], axis=-2)
    ticks_ms = ticks * np.asarray(step_ms)[..., None]
    return np.where(np.isnan(timings), np.nan, ticks_ms).astype(np.float32)


def delayed(timings: Timings, mean_ms: float | Timings, rng: np.random.Generator) -> Timings:
    """Each press and release is late by its own random time, as over a network or on a busy page.

    An array of means is `[..., 1, 1]`.
    """
    press, release = np.moveaxis(rng.exponential(size=timings.shape) * mean_ms, -2, 0)
    change = np.stack([release - press, np.diff(press, prepend=0)], axis=-2)
    return np.asarray(timings + change, np.float32).clip(0)


def withheld(timings: Timings, row: int, share: float, rng: np.random.Generator) -> Timings:
    """A copy that lacks about this share of its holds or intervals, picked at random."""
    keys = timings.shape[-1]
    lost = rng.random((len(timings), keys)).argsort(axis=-1) < round(share * keys)
    thinned = timings.copy()
    thinned[:, row][lost] = np.nan
    return thinned
