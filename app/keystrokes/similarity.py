"""How alike two people type, whatever they typed."""

import json
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from app.keystrokes.sample import Timings

Floats = NDArray[np.float64]

METRIC_PATH = Path(__file__).parent / "weights" / "similarity.json"
QUANTILES = [0.05, 0.15, 0.3, 0.5, 0.7, 0.85, 0.95]


def summarise(samples: Timings) -> Floats:
    """Statistics of a profile's timings, pooled over keys, so that they fit any phrase.

    Summaries are stored, and owe nothing to the model or to the metric: either may be refitted.
    """
    hold_ms, interval_ms = samples[:, 0].astype(np.float64), samples[:, 1].astype(np.float64)
    flight_ms = interval_ms[:, 1:] - hold_ms[:, :-1]
    holds = np.log(hold_ms.clip(20, 400))
    intervals = np.log(interval_ms.clip(30, 1500))
    flights = np.arcsinh(flight_ms.clip(-200, 1500) / 50)
    return np.array(
        [
            *_distribution(holds),
            *_distribution(intervals),
            *_distribution(flights),
            np.sqrt((flight_ms < 0).sum() / max(np.isfinite(flight_ms).sum(), 1)),
            _correlation(holds, intervals),
            _correlation(holds[:, :-1], intervals[:, 1:]),
            _correlation(holds[:, :-1], holds[:, 1:]),
        ]
    )


def similarities(summary: Floats, others: Floats) -> Floats:
    """From 1, for the same summary, toward 0, for each row of `others`."""
    squared_distances = (((others - summary) @ _metric()) ** 2).sum(axis=1)
    return np.asarray(1 / (1 + squared_distances))


@cache
def _metric() -> Floats:
    return np.array(json.loads(METRIC_PATH.read_text()))


def _distribution(values: Floats) -> list[float]:
    known = values[np.isfinite(values)]
    return [*np.quantile(known, QUANTILES), known.mean(), known.std()]


def _correlation(first: Floats, second: Floats) -> float:
    both = np.isfinite(first + second)
    if not both.any():
        return 0.0
    first, second = first[both] - first[both].mean(), second[both] - second[both].mean()
    # The constant keeps a typist whose holds all fall on one tick of the clock near zero.
    return float(first @ second / np.sqrt((first @ first) * (second @ second) + 1e-6))
