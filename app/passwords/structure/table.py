"""Strings that are listed one by one, each with its probability."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from app.passwords.logarithms import log2_sum_runs, run_starts
from app.passwords.rows import (
    Floats,
    Indexes,
    Rows,
    characters,
    fingerprints,
    lengths,
    pack,
    to_strings,
)
from app.passwords.strings import Strings
from app.passwords.structure.outline import NONE, Characters, Outline, Reading, union

SMALL = 30_000
"""Up to this many strings, it takes only milliseconds to find which ones start others."""

_outlines: WeakKeyDictionary[Strings, Outline] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class Table:
    """One of `strings`. Folding a case step into a table can leave the empty string in it.

    A `Strings` is either a source, which is drawn from uniformly, or was made for one table. So it
    identifies the table, and the costly facts about a word list are shared between pipelines.
    """

    strings: Strings
    log2_p: Floats

    @classmethod
    def uniform(cls, strings: Strings) -> "Table":
        return cls(strings, np.broadcast_to(-math.log2(len(strings)), len(strings)))

    def __hash__(self) -> int:
        return hash(self.strings)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Table) and self.strings is other.strings

    @property
    def outline(self) -> Outline:
        if (outline := _outlines.get(self.strings)) is None:
            outline = _outlines[self.strings] = _outline_of(self)
        return outline

    def mapped(self, change: Callable[[Rows], Rows]) -> "Table":
        """Changes every string. Those that become equal count once, with their summed chance."""
        codes, sizes, hashes, log2_p = [], [], [], []
        for indexes, rows in self.strings.batches():
            changed = pack(change(rows))
            codes.append(changed[changed != 0])
            sizes.append(lengths(changed))
            hashes.append(fingerprints(changed))
            log2_p.append(self.log2_p[indexes])
        kept, merged = merge(np.concatenate(hashes), np.concatenate(log2_p))
        strings = Strings.end_to_end(np.concatenate(codes), np.concatenate(sizes))
        return Table(strings.subset(kept), merged)


def merge(hashes: Indexes, log2_p: Floats) -> tuple[Indexes, Floats]:
    """One index for each distinct hash, and the summed probability of all that share it.

    Among 8 million strings, two share a hash by chance about twice in a million times. They would
    count as one, which errs toward less entropy.
    """
    order = np.argsort(hashes)
    starts = run_starts(hashes[order])
    return order[starts], log2_sum_runs(log2_p[order], starts)


def _outline_of(table: Table) -> Outline:
    strings = table.strings
    if len(strings) <= SMALL:
        texts = to_strings(strings.rows(np.arange(len(strings))))
        peak = float(table.log2_p.max())
        shares = np.exp2(table.log2_p - peak).tolist()
        left = _read_exactly(zip(texts, shares, strict=True), peak)
        right = _read_exactly(zip((text[::-1] for text in texts), shares, strict=True), peak)
    else:
        left, right = _read_roughly(strings)
    return Outline(
        alphabet=strings.alphabet,
        shortest=int(strings.lengths.min()),
        longest=strings.longest,
        log2_peak=float(table.log2_p.max()),
        log2_count=math.log2(len(strings)),
        left=left,
        right=right,
    ).tightened()


def _read_exactly(entries: Iterable[tuple[str, float]], log2_unit: float) -> Reading:
    """In sorted order, the strings that start the current one are all on a stack."""
    first, more, highest = set(), set(), 0.0
    stack: list[tuple[str, float]] = []
    for text, share in sorted(entries):
        while stack and not text.startswith(stack[-1][0]):
            stack.pop()
        if stack:
            more.add(text[len(stack[-1][0])])
            share += stack[-1][1]
        stack.append((text, share))
        first.add(text[:1])
        highest = max(highest, share)
    return Reading(frozenset(first - {""}), frozenset(more), log2_unit + math.log2(highest))


def _read_roughly(strings: Strings) -> tuple[Reading, Reading]:
    """Takes any character that stands past the shortest length as one that may extend a string."""
    shortest = int(strings.lengths.min())
    first = last = late = early = NONE
    for indexes, rows in strings.batches():
        sizes = strings.lengths[indexes, None]
        columns = np.arange(rows.shape[1])
        first = _add(first, rows[:, :1])
        last = _add(last, rows[columns == sizes - 1])
        late = _add(late, rows[:, shortest:])
        early = _add(early, rows[columns < sizes - shortest])
    return Reading(first, late, 0.0), Reading(last, early, 0.0)


def _add(known: Characters, codes: Rows) -> Characters:
    return union([known, characters(codes)])
