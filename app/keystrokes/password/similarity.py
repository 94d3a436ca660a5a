"""How alike two people type, whatever they typed."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from pydantic import FiniteFloat, TypeAdapter, ValidationError

from app.errors import Invalid
from app.keystrokes import SHIPPED
from app.keystrokes.sample import Timings
from app.keystrokes.screening import holds_vary

Floats = NDArray[np.float64]

METRIC_FILE = "similarity.json"
QUANTILES = [0.05, 0.15, 0.3, 0.5, 0.7, 0.85, 0.95]
_STATISTICS = 3 * (len(QUANTILES) + 2) + 4


def can_be_ranked(samples: Timings) -> bool:
    """False if the device sent no holds or set them, which would make all its users look alike."""
    hold_ms = samples[:, 0][np.isfinite(samples[:, 0])]
    return 2 * len(hold_ms) >= samples[:, 0].size and holds_vary(hold_ms.tolist())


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


def similarities(summary: Floats, others: Floats, metric: Floats) -> Floats:
    """From 1, for the same summary, toward 0, for each row of `others`."""
    squared_distances = (((others - summary) @ metric) ** 2).sum(axis=1)
    return np.asarray(1 / (1 + squared_distances))


def load_metric(folder: Path | None) -> Floats:
    """The linear map in a model's folder, by default the shipped one. Raises Invalid."""
    path = (folder or SHIPPED) / METRIC_FILE
    try:
        rows = TypeAdapter(list[list[FiniteFloat]]).validate_json(path.read_bytes())
    except OSError as error:
        raise Invalid(f"{path}: {error.strerror}") from None
    except ValidationError:
        rows = []
    if len(rows) != _STATISTICS or len({len(row) for row in rows}) > 1:
        raise Invalid(f"{path}: expected the {_STATISTICS} rows of `watchword model similarity`")
    return np.array(rows)


def _distribution(values: Floats) -> list[float]:
    known = values[np.isfinite(values)]
    if not len(known):
        return [0.0] * (len(QUANTILES) + 2)
    return [*np.quantile(known, QUANTILES), known.mean(), known.std()]


def _correlation(first: Floats, second: Floats) -> float:
    both = np.isfinite(first + second)
    if not both.any():
        return 0.0
    first, second = first[both] - first[both].mean(), second[both] - second[both].mean()
    # The constant keeps a typist whose holds all fall on one tick of the clock near zero.
    return float(first @ second / np.sqrt((first @ first) * (second @ second) + 1e-6))
