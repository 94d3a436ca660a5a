"""Proven facts about a random string, and how they carry over when strings are combined.

The aim is a bound on the likeliest string. That multiplies across a join only if the joined string
shows where one part ends, so an outline also says how its strings start, end and extend each other.
Every set here may hold too much and every bound may be too high, never the reverse.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from itertools import combinations

import numpy as np

from app.passwords.logarithms import log2_sum

Characters = frozenset[str]
NONE: Characters = frozenset()


@dataclass(frozen=True)
class Reading:
    """The strings as read from one end. The wording is for the left; the right is its mirror."""

    first: Characters
    """What a string can start with."""
    more: Characters
    """What can come next where a whole string is the start of a longer one."""
    log2_prefix: float
    """The highest chance, for any text, that the string is the start of that text."""


@dataclass(frozen=True)
class Outline:
    alphabet: Characters
    shortest: int
    longest: int
    log2_peak: float
    """The highest chance of any one string."""
    log2_count: float
    """The most distinct strings there can be."""
    left: Reading
    right: Reading

    def tightened(self) -> "Outline":
        """Sharpens each bound by what the others imply."""
        peak = min(0.0, self.log2_peak, self.left.log2_prefix, self.right.log2_prefix)
        log2_lengths = math.log2(self.longest - self.shortest + 1)
        spellings = log2_lengths + self.longest * math.log2(len(self.alphabet) or 1)

        def tighten(reading: Reading) -> Reading:
            if not reading.more or not log2_lengths:
                return Reading(reading.first, NONE, peak)
            return replace(reading, log2_prefix=min(0.0, reading.log2_prefix, peak + log2_lengths))

        return replace(
            self,
            log2_peak=peak,
            log2_count=min(self.log2_count, spellings),
            left=tighten(self.left),
            right=tighten(self.right),
        )


NOTHING = Outline(NONE, 0, 0, 0.0, 0.0, Reading(NONE, NONE, 0.0), Reading(NONE, NONE, 0.0))


def union(sets: Iterable[Characters]) -> Characters:
    """Reuses a set that already holds the others, since alphabets can be large."""
    return reduce(lambda a, b: a if a is b or b <= a else b if a <= b else a | b, sets, NONE)


def separable(before: Outline, after: Outline) -> bool:
    """Whether the joined string always shows where the first part ends."""
    return _stops(before.left, after.left) or _stops(after.right, before.right)


def countable(item: Outline) -> bool:
    """Whether a run of such strings always shows where each one ends."""
    return item.shortest > 0 and separable(item, item)


def disjoint(options: Sequence[Outline]) -> bool:
    """Whether no two options can give the same string."""
    return all(_differ(one, other) for one, other in combinations(options, 2))


def joined(before: Outline, after: Outline) -> Outline:
    alphabet = union([before.alphabet, after.alphabet])

    def read(near: Outline, head: Reading, far: Outline, tail: Reading) -> Reading:
        first = head.first if near.shortest else union([head.first, tail.first])
        if not _stops(head, tail):
            return Reading(first, alphabet, head.log2_prefix + tail.log2_prefix)
        if far.shortest:
            return Reading(first, tail.more, near.log2_peak + tail.log2_prefix)
        return Reading(first, union([head.more, tail.more]), head.log2_prefix + tail.log2_prefix)

    if separable(before, after):
        peak = before.log2_peak + after.log2_peak
    else:
        peak = min(
            before.left.log2_prefix + after.log2_peak, before.log2_peak + after.right.log2_prefix
        )
    return Outline(
        alphabet=alphabet,
        shortest=before.shortest + after.shortest,
        longest=before.longest + after.longest,
        log2_peak=peak,
        log2_count=before.log2_count + after.log2_count,
        left=read(before, before.left, after, after.left),
        right=read(after, after.right, before, before.right),
    ).tightened()


def repeated(item: Outline, fewest: int, most: int) -> Outline:
    """A uniformly drawn number of independent items in a row."""
    counts = np.arange(fewest, most + 1)
    log2_share = -math.log2(len(counts))

    def averaged(log2_last: float, log2_others: float) -> float:
        terms = np.where(counts > 0, log2_last + (counts - 1) * log2_others, 0.0)
        return log2_share + log2_sum(terms)

    def read(reading: Reading) -> Reading:
        if not item.shortest or not _stops(reading, reading):
            prefix = averaged(reading.log2_prefix, reading.log2_prefix)
            return Reading(reading.first, item.alphabet, prefix)
        more = reading.more if fewest == most else union([reading.more, reading.first])
        return Reading(reading.first, more, averaged(reading.log2_prefix, item.log2_peak))

    if countable(item):
        peak = log2_share + fewest * item.log2_peak
    else:
        peak = averaged(item.log2_peak, min(item.left.log2_prefix, item.right.log2_prefix))
    return Outline(
        alphabet=item.alphabet,
        shortest=fewest * item.shortest,
        longest=most * item.longest,
        log2_peak=peak,
        log2_count=log2_sum(counts * item.log2_count),
        left=read(item.left),
        right=read(item.right),
    ).tightened()


def mixed(options: Sequence[Outline], log2_weights: Sequence[float]) -> Outline:
    alphabet = union(option.alphabet for option in options)
    shortest = min(option.shortest for option in options)

    def read(readings: list[Reading]) -> Reading:
        first = union(reading.first for reading in readings)
        prefixes = np.add([reading.log2_prefix for reading in readings], log2_weights)
        if shortest and len(first) == sum(len(reading.first) for reading in readings):
            return Reading(first, union(reading.more for reading in readings), float(max(prefixes)))
        return Reading(first, alphabet, log2_sum(prefixes))

    peaks = np.add([option.log2_peak for option in options], log2_weights)
    return Outline(
        alphabet=alphabet,
        shortest=shortest,
        longest=max(option.longest for option in options),
        log2_peak=float(max(peaks)) if disjoint(options) else log2_sum(peaks),
        log2_count=log2_sum(option.log2_count for option in options),
        left=read([option.left for option in options]),
        right=read([option.right for option in options]),
    ).tightened()


def _stops(head: Reading, tail: Reading) -> bool:
    return head.more.isdisjoint(tail.first)


def _differ(one: Outline, other: Outline) -> bool:
    if one.longest < other.shortest or other.longest < one.shortest:
        return True
    return bool(one.shortest or other.shortest) and (
        one.left.first.isdisjoint(other.left.first) or one.right.first.isdisjoint(other.right.first)
    )
