"""What the network sees of each key: which it is, and its timings beside most people's."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from app.keystrokes.sample import HOLD, INTERVAL, Floats, Timings

Codes = NDArray[np.int64]

ALPHABET = "abcdefghijklmnopqrstuvwxyz "
# The code of any other character, and of what lies beyond a text's ends.
OTHER, EDGE = len(ALPHABET), len(ALPHABET) + 1
CODES = EDGE + 1
NUMBERS = 24

# No finger is this quick, but an on-screen keyboard is.
_SHORTEST_HOLD_MS = 20.0
_LONGEST_HOLD_MS = 1_000.0
# Over a sentence, 99 hands in 100 stray more than 8 ms from their usual hold.
_STEADIEST_HOLDS_MS = 5.5
_LONGEST_INTERVAL_MS = 4_000.0

_ASCII = np.array([ALPHABET.find(chr(point).lower()) for point in range(128)])
_ASCII[_ASCII < 0] = OTHER


class Usual(NamedTuple):
    """Most people's `log_ms`: of each key's hold, and of the interval within each pair of keys."""

    holds: Floats
    intervals: Floats


class Features(NamedTuple):
    """`numbers` is `[text, key, NUMBERS]`, and `around` is the codes before, of and after each key.

    The numbers come in twos, for the hold and the interval: first whether each is known, then how
    unusual each is for this typing, then how unusual it is for anyone.
    """

    numbers: Floats
    around: Codes


def codes_of(text: str) -> Codes:
    """A capital counts as its letter. Digits, signs and accented letters all count as `OTHER`."""
    return _ASCII.take(np.fromiter(map(ord, text), np.int64, len(text)), mode="clip")


def log_ms(ms: Floats) -> Floats:
    return np.log(ms + np.float32(20))


def rhythm_of(timings: Timings) -> tuple[Floats, Floats]:
    """The holds and intervals of `[text, 2, key]`, less pauses and holds that no finger made."""
    holds, intervals = timings[:, HOLD], timings[:, INTERVAL]
    holds = np.where((holds >= _SHORTEST_HOLD_MS) & (holds < _LONGEST_HOLD_MS), holds, np.nan)
    holds = np.where(_mean(np.abs(holds - _mean(holds))) > _STEADIEST_HOLDS_MS, holds, np.nan)
    intervals = np.where(intervals < _LONGEST_INTERVAL_MS, intervals, np.nan)
    intervals[:, 0] = np.nan
    return holds, intervals


def features_of(codes: Codes, timings: Timings, usual: Usual) -> Features:
    """For texts of one length: `codes` is `[text, key]` and `timings` is `[text, 2, key]`."""
    holds, intervals = rhythm_of(timings)
    before, log_holds, log_intervals = _shifted(codes, 1, EDGE), log_ms(holds), log_ms(intervals)
    odd_holds = ((log_holds - usual.holds[codes]) / 0.2).clip(-5, 5)
    odd_intervals = ((log_intervals - usual.intervals[before * CODES + codes]) / 0.45).clip(-4, 5)
    # A hesitation says little of how fast someone types.
    hold_level, pace = _mean(odd_holds), _mean(odd_intervals.clip(-3, 3))
    own_holds, own_intervals = odd_holds - hold_level, 1.5 * np.tanh((odd_intervals - pace) / 1.5)
    # From the last key's release to this press: below 0 for one who rolls from key to key.
    flights = intervals - _shifted(holds, 1, np.nan)
    of_next_too = [
        own_holds,
        own_intervals,
        (log_intervals - 5.2) / 0.45,
        np.arcsinh(flights / 50) - 0.7,
        np.arcsinh((flights + holds) / 60) - 1.7,
        np.tanh(flights / 15),
    ]
    known = np.isfinite(holds), np.isfinite(intervals)
    columns = [
        *known,
        *of_next_too[:2],
        odd_holds,
        odd_intervals,
        *of_next_too[2:],
        (log_holds - 4.8) / 0.25,
        hold_level,
        pace,
        2 * _mean(np.abs(own_holds)) - 1.5,
        4 * _mean(np.abs(own_intervals)) - 2.5,
        *(_shifted(column, 1, 0) for column in of_next_too[:2]),
        *(_shifted(column, -1, 0) for column in (known[1], *of_next_too)),
    ]
    numbers = np.empty((NUMBERS, *codes.shape), np.float32)
    for row, column in zip(numbers, columns, strict=True):
        row[:] = column
    numbers[np.isnan(numbers)] = 0
    around = np.stack([before, codes, _shifted(codes, -1, EDGE)], axis=-1)
    return Features(np.ascontiguousarray(numbers.transpose(1, 2, 0)), around)


def _mean(values: Floats) -> Floats:
    """`[text, 1]`: the mean of each text's known values, or 0."""
    known = ~np.isnan(values)
    total = np.where(known, values, 0).sum(axis=1, keepdims=True)
    mean: Floats = total / (known.sum(axis=1, keepdims=True, dtype=np.float32) + 1e-6)
    return mean


def _shifted(values: NDArray[Any], by: int, fill: float) -> NDArray[Any]:
    """For each key, the value of the key before it if `by` is 1, or after it if -1."""
    result = np.empty_like(values)
    if by > 0:
        result[:, 0], result[:, 1:] = fill, values[:, :-1]
    else:
        result[:, -1], result[:, :-1] = fill, values[:, 1:]
    return result
