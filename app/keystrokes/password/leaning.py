"""Which samples an attempt is scored against, when a profile's come from several devices."""

from statistics import median

import numpy as np
from numpy.typing import NDArray

from app.keystrokes.sample import Timings
from app.keystrokes.sources import REQUIRED_SAMPLES

# Each sample from this device leaves this share of the unlike ones from other devices.
_LEFT_BY_EACH = 0.65
# Samples are alike up to this many times the usual distance from one typing to the next.
_ALIKE = 1.4
_LATEST_COMPARED = 5


def samples_for_device(samples: Timings, same_device: NDArray[np.bool_]) -> Timings:
    """This device's samples last, where they weigh most, after those of the rest that still help.

    A second browser on one keyboard keeps the first one's samples, which are like its own. A desk
    keyboard with 5 samples keeps only 2 of a laptop's 20.
    """
    if np.count_nonzero(same_device) in (0, len(samples)):
        return samples
    own, rest = samples[same_device], samples[~same_device]
    usual = median(_distance(samples[1:], samples[:-1]).tolist())
    keep = _distance(rest[:, None], own[-_LATEST_COMPARED:]).mean(axis=1) <= _ALIKE * usual
    latest = max(round(len(rest) * _LEFT_BY_EACH ** len(own)), REQUIRED_SAMPLES - len(own))
    keep[max(len(rest) - latest, 0) :] = True
    return np.concatenate([rest[keep], own])


def _distance(first: Timings, second: Timings) -> NDArray[np.float32]:
    """The mean gap between log timings. A hesitation, or one that only one side has, counts 0.5."""
    gaps = np.fmin(np.abs(np.log((first + 20) / (second + 20))), 0.5)
    known_to_one = ~(np.isnan(first) & np.isnan(second))
    distance: NDArray[np.float32] = (gaps * known_to_one).mean(axis=(-2, -1))
    return distance
