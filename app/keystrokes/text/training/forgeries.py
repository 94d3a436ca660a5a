"""Timings bred to pass for as many of an app's users as they can.

The forger has the model and every user's template, and lacks only the name of the victim.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from app.keystrokes.sample import INTERVAL
from app.keystrokes.text.scorer import TypedText
from app.keystrokes.text.training.trials import App

TEXT = "the quiet farmer paints another green basket near the river"

_KEPT, _CHILDREN = 20, 80
# About the score that the default rate asks for.
_PASSING_SCORE = 3.0


def best_forgeries(app: App, generations: int, rng: np.random.Generator) -> list[TypedText]:
    """The best that were found, the very best first. Each generation tries 80 more."""
    levels = np.log([[100], [180]]) + rng.normal(0, 0.3, (_CHILDREN, 2, 1))
    logs = levels + rng.normal(0, [[0.15], [0.3]], (_CHILDREN, 2, len(TEXT)))
    kept, fitness = logs[:0], np.empty(0)
    for _ in range(generations):
        scores = app.model.score_all(app.model.summarise(_typed(logs)), app.crowd)
        fitness = np.append(fitness, expit(scores - _PASSING_SCORE).sum(axis=0))
        best = np.argsort(-fitness)[:_KEPT]
        kept, fitness = np.concatenate([kept, logs])[best], fitness[best]
        mothers, fathers = kept[rng.integers(_KEPT, size=(2, _CHILDREN))]
        logs = np.where(rng.random(mothers.shape) < 0.5, mothers, fathers)
        logs += rng.normal(0, 0.03, (_CHILDREN, 2, 1))
        logs += rng.normal(0, 0.25, logs.shape) * (rng.random(logs.shape) < 0.1)
    return _typed(kept)


def _typed(log_timings: NDArray[np.floating]) -> list[TypedText]:
    timings = np.exp(log_timings, dtype=np.float32)
    timings[:, INTERVAL, 0] = np.nan
    return [TypedText(TEXT, it) for it in timings]
