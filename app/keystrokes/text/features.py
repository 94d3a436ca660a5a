"""What the network sees of each key: which it is, and its timings beside most people's."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from app.keystrokes.sample import HOLD, INTERVAL, Floats, Timings

Codes = NDArray[np.int64]

ALPHABET = "abcdefghijklmnopqrstuvwxyz "
# The code of any other character, and of what lies beyond a text's ends.
OTHER, EDGE = len(ALPHABET), len(ALPHABET) + 1
CODES = EDGE + 1
# A key's numbers: its own measures, 9 of the next key's, 2 of the last's, and which those keys are.
_MEASURES = 15
NUMBERS = _MEASURES + 9 + 2 + 3 * CODES
# Among them: 1 if the hold or interval is known, how unusual it is within this text, the flight
# from the last key, and that to the next.
HAS_HOLD, HAS_INTERVAL, OWN_HOLD, OWN_INTERVAL, FLIGHT, NEXT_FLIGHT = 0, 1, 2, 3, 6, _MEASURES + 6

# For a hold and for an interval. No finger's hold is shorter, but an on-screen keyboard's is.
_SHORTEST_MS = np.array([[20], [0]], np.float32)
_LONGEST_MS = np.array([[1_000], [4_000]], np.float32)
# The same two, of `log_ms`; and the most deviations that count toward a text's level.
_MIDDLES = np.array([[4.8], [5.2]], np.float32)
_DEVIATIONS = np.array([[0.2], [0.45]], np.float32)
_MOST_FOR_LEVEL = np.array([[5], [3]], np.float32)
# 99 hands in 100 stray more than 8 ms from their usual hold.
_STEADIEST_HOLDS_MS = 5.5

_WHICH = np.eye(CODES, dtype=np.float32)
_ASCII = np.array([ALPHABET.find(chr(point).lower()) for point in range(128)])
_ASCII[_ASCII < 0] = OTHER


class Usual(NamedTuple):
    """Most people's `log_ms`: of each key's hold, and of the interval within each pair of keys."""

    holds: Floats
    intervals: Floats


class Features(NamedTuple):
    """`numbers` is `[text, key, NUMBERS]`. `pairs` numbers each key with the one before it."""

    numbers: Floats
    pairs: Codes


def codes_of(text: str) -> Codes:
    """A capital counts as its letter. Digits, signs and accented letters all count as `OTHER`."""
    return _ASCII.take(np.fromiter(map(ord, text), np.int64, len(text)), mode="clip")


def log_ms(ms: Floats) -> Floats:
    logs: Floats = np.log(ms + np.float32(20))
    return logs


def rhythm_of(timings: Timings) -> Timings:
    """`[text, 2, key]`, less pauses and holds that no finger made."""
    rhythm = np.where((timings >= _SHORTEST_MS) & (timings < _LONGEST_MS), timings, np.nan)
    holds = rhythm[:, HOLD]
    holds[_mean(np.abs(holds - _mean(holds)))[:, 0] <= _STEADIEST_HOLDS_MS] = np.nan
    rhythm[:, INTERVAL, 0] = np.nan
    return rhythm


def features_of(codes: Codes, timings: Timings, usual: Usual) -> Features:
    """For texts of one length: `codes` is `[text, key]` and `timings` is `[text, 2, key]`."""
    texts, keys = codes.shape
    padded = np.full((texts, keys + 2), EDGE)
    padded[:, 1:-1] = codes
    pairs = padded[:, :-2] * CODES + codes
    rhythm = rhythm_of(timings)
    known, logs = ~np.isnan(rhythm), log_ms(rhythm)

    # Each of these is `[text, 2, key]`, for the hold and the interval.
    expected = np.stack([usual.holds[codes], usual.intervals[pairs]], axis=1)
    odd = ((logs - expected) / _DEVIATIONS).clip(-5, 5)
    # A hesitation says little of how fast someone types.
    level = _mean(np.minimum(odd, _MOST_FOR_LEVEL))
    own = odd - level
    own[:, INTERVAL] = 1.5 * np.tanh(own[:, INTERVAL] / 1.5)

    # `rows` has a margin at each end, so that a shifted view of it shows each key's neighbour.
    rows = np.zeros((texts, _MEASURES, keys + 2), np.float32)
    inner = rows[..., 1:-1]
    inner[:, 0:2], inner[:, 2:4], inner[:, 4:6] = known, own, (logs - _MIDDLES) / _DEVIATIONS
    # From the last key's release to this press: below 0 for one who rolls from key to key.
    flights = rhythm[:, INTERVAL, 1:] - rhythm[:, HOLD, :-1]
    inner[:, 6, 1:] = np.arcsinh(flights / 50) - 0.7
    inner[:, 7, 1:] = np.arcsinh((flights + rhythm[:, HOLD, 1:]) / 60) - 1.7
    inner[:, 8, 1:] = np.tanh(flights / 15)
    inner[:, 9:11], inner[:, 11:13], inner[:, 13:15] = odd, level, 3 * _mean(np.abs(own)) - 2
    rows[np.isnan(rows)] = 0
    measures = np.concatenate([inner, rows[:, :9, 2:], rows[:, 2:4, :-2]], axis=1)
    around = (_WHICH[padded[:, at : at + keys]] for at in range(3))
    return Features(np.concatenate([measures.swapaxes(1, 2), *around], axis=2), pairs)


def _mean(values: Floats) -> Floats:
    """The mean of the known values along the last axis, or 0."""
    known = ~np.isnan(values)
    total = values.sum(axis=-1, keepdims=True, where=known)
    mean: Floats = total / (known.sum(axis=-1, keepdims=True, dtype=np.float32) + 1e-6)
    return mean
