"""Timings that someone with the password can send without ever having seen its owner type."""

import numpy as np
from numpy.typing import NDArray

from app.keystrokes.sample import INTERVAL, Timings

# The least and the most hold, then the least and the most interval, in ms.
RANGES_MS = np.array(
    [
        [(10, 300), (10, 1000)],
        [(30, 200), (50, 500)],
        [(50, 150), (80, 400)],
        [(60, 120), (100, 300)],
        [(20, 500), (20, 500)],
    ]
)


def random_timings(count: int, keys: int, rng: np.random.Generator) -> Timings:
    """`[count, 2, key]`, uniform in each of `RANGES_MS` in turn."""
    return uniform_timings(RANGES_MS[np.arange(count) % len(RANGES_MS)], keys, rng)


def uniform_timings(ranges_ms: NDArray[np.float64], keys: int, rng: np.random.Generator) -> Timings:
    """`[count, 2, key]`, from `[count, 2, 2]` ranges laid out like `RANGES_MS`."""
    timings = rng.uniform(ranges_ms[..., :1], ranges_ms[..., 1:], (len(ranges_ms), 2, keys))
    timings[:, INTERVAL, 0] = np.nan
    return timings.astype(np.float32)


def median_timings(samples: Timings) -> Timings:
    """`[1, 2, key]`: the median of each timing over other people's samples."""
    median: Timings = np.ma.median(np.ma.masked_invalid(samples), axis=0).filled(np.nan)
    return median[None]
