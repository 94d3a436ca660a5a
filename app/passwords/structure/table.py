"""Strings that are listed one by one, each with its probability."""

import math
from collections.abc import Callable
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
)
from app.passwords.strings import Strings
from app.passwords.structure.outline import NONE, Characters, Outline, Reading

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
            changed = change(rows)
            codes.append(changed[changed != 0])
            sizes.append(lengths(changed))
            hashes.append(fingerprints(changed))
            log2_p.append(self.log2_p[indexes])
        kept, merged = merge(np.concatenate(hashes), np.concatenate(log2_p))
        strings = Strings.end_to_end(np.concatenate(codes), np.concatenate(sizes))
        order = np.argsort(kept)
        return Table(strings.subset(kept[order]), merged[order])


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
        rows = strings.rows(np.arange(len(strings)))
        alphabet = characters(rows)
        left, right = (_read_exactly(way, table.log2_p) for way in (rows, pack(rows[:, ::-1])))
    else:
        alphabet, left, right = _read_roughly(strings)
    return Outline(
        alphabet=alphabet,
        shortest=int(strings.lengths.min()),
        longest=strings.longest,
        log2_peak=float(table.log2_p.max()),
        log2_count=math.log2(len(strings)),
        left=left,
        right=right,
    ).tightened()


def _read_exactly(rows: Rows, log2_p: Floats) -> Reading:
    """In sorted order, a string is followed directly by all the strings that it starts."""
    rows = np.pad(rows, ((0, 0), (0, 1)))
    order = np.argsort(rows.view(f"S{rows[0].nbytes}")[:, 0])
    rows, peak = rows[order], float(log2_p.max())
    sizes, shares = lengths(rows), np.exp2(log2_p[order] - peak)
    in_common = np.concatenate([[-1], (rows[1:] != rows[:-1]).argmax(axis=1)])
    totals, more = shares.copy(), NONE
    for size in np.unique(sizes[:-1][sizes[:-1] == in_common[1:]]):
        # The first of the strings that share each one's first `size` characters.
        heads = np.maximum.accumulate(np.arange(len(rows)) * (in_common < size))
        extended = np.flatnonzero((sizes[heads] == size) & (sizes > size))
        totals[extended] += shares[heads[extended]]
        more |= characters(rows[extended, size])
    return Reading(characters(rows[:, 0]), more, peak + math.log2(totals.max()))


def _read_roughly(strings: Strings) -> tuple[Characters, Reading, Reading]:
    """The alphabet and both readings. Any character that is not at an end may extend a string."""
    size = int(strings.codes.max(initial=0)) + 1
    totals = sum(np.bincount(rows.ravel(), minlength=size) for _, rows in strings.batches())
    alphabet = characters(np.flatnonzero(totals))
    filled = strings.lengths > 0

    def read(places: Indexes) -> Reading:
        at_end = np.bincount(strings.codes[places[filled]], minlength=size)
        more = characters(np.flatnonzero(totals > at_end)) if filled.all() else alphabet
        return Reading(characters(np.flatnonzero(at_end)), more, 0.0)

    return alphabet, read(strings.starts), read(strings.starts + strings.lengths - 1)
