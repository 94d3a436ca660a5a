"""Lists every output of a form, a batch at a time, within a budget counted in characters."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from app.passwords.budget import Budget, OverBudget
from app.passwords.rows import (
    Floats,
    Indexes,
    Rows,
    batch_size,
    empty,
    fingerprints,
    join,
    stack,
)
from app.passwords.structure.forms import Chain, Form, Mixture, Outputs, Repeat, Rewritten
from app.passwords.structure.table import Table, merge

BATCH_WORK = 10_000
"""Handling one batch costs about as much as this many characters, however small it is."""
ROW_WORK = 32
"""And so does one string. This also bounds the memory that their hashes take."""
BUCKETS = 16
MAX_DEPTH = 120
"""Each level of a form holds a few generators on Python's stack."""


def probabilities(form: Form, budget: Budget) -> Floats:
    """The log2 probability of each distinct output. Raises OverBudget."""
    _refuse_hopeless(form, budget)
    # Sorting millions of hashes a bucket at a time takes a third of the memory.
    buckets: list[list[tuple[Indexes, Floats]]] = [[] for _ in range(BUCKETS)]
    for rows, log2_p in _expand(form, budget, 0):
        hashes = fingerprints(rows)
        keys = hashes.astype(np.uint8) % BUCKETS
        for key, bucket in enumerate(buckets):
            if len(members := np.flatnonzero(keys == key)):
                bucket.append((hashes[members], log2_p[members]))
    merged = []
    for bucket in filter(None, buckets):
        merged.append(merge(*map(np.concatenate, zip(*bucket, strict=True)))[1])
        bucket.clear()
    return np.concatenate(merged)


def distinct_outputs(form: Form, budget: Budget) -> tuple[Rows, Floats]:
    """Each distinct output with its log2 probability. Raises OverBudget."""
    _refuse_hopeless(form, budget)
    return _merged(list(_expand(form, budget, 0)))


def spread(
    counts: Indexes | Floats, width: int, budget: Budget
) -> Iterator[tuple[Indexes, Indexes]]:
    """Batches of (i, j) for every j below `counts[i]`, for making strings of `width` characters."""
    budget.spend(BATCH_WORK + float(counts.sum(dtype=np.float64)) * max(width, ROW_WORK))
    ends = np.cumsum(counts, dtype=np.int64)
    starts = ends - counts.astype(np.int64)
    total, size = int(ends.max(initial=0)), batch_size(width)
    for start in range(0, total, size):
        numbers = np.arange(start, min(start + size, total))
        owners = np.searchsorted(ends, numbers, side="right")
        yield owners, numbers - starts[owners]


def _refuse_hopeless(form: Form, budget: Budget) -> None:
    """Spares the budget where the min-entropy alone proves that there are too many outputs."""
    if budget.left <= 0 or -form.outline.log2_peak > math.log2(budget.left / ROW_WORK):
        raise OverBudget


def _expand(form: Form, budget: Budget, depth: int) -> Outputs:
    if depth > MAX_DEPTH:
        raise OverBudget
    match form:
        case Table():
            for indexes, rows in form.strings.batches():
                budget.spend(BATCH_WORK + rows.size)
                yield rows, form.log2_p[indexes]
        case Chain():
            yield from _product(form.parts, budget, depth)
        case Repeat():
            counts = range(form.fewest, form.most + 1)
            yield from _gathered(
                (rows, log2_p - math.log2(len(counts)))
                for count in counts
                for rows, log2_p in _product([form.item] * count, budget, depth)
            )
        case Mixture():
            yield from _gathered(
                (rows, log2_p + weight)
                for option, weight in zip(form.options, form.log2_weights, strict=True)
                for rows, log2_p in _expand(option, budget, depth + 1)
            )
        case Rewritten():
            yield from _gathered(
                batch
                for rows, log2_p in _expand(form.inner, budget, depth + 1)
                for batch in form.rewrite.expand(rows, log2_p, budget)
            )


def _product(parts: Sequence[Form], budget: Budget, depth: int) -> Outputs:
    """By halves, so that strings which merge within a half are carried on only once."""
    if not parts:
        return iter([(empty(1), np.zeros(1))])
    if len(parts) == 1:
        return _expand(parts[0], budget, depth + 1)
    middle = len(parts) // 2
    return _gathered(
        (join(heads[i], tails[j]), head_p[i] + tail_p[j])
        for heads, head_p in _product(parts[:middle], budget, depth + 1)
        for tails, tail_p in _product(parts[middle:], budget, depth + 1)
        for i, j in spread(np.full(len(heads), len(tails)), heads.shape[1] + tails.shape[1], budget)
    )


def _gathered(batches: Outputs) -> Outputs:
    """Puts small batches together, and merges the equal strings in them."""
    waiting: list[tuple[Rows, Floats]] = []
    count = width = 0
    for rows, log2_p in batches:
        if len(rows) * 4 >= batch_size(rows.shape[1]):
            yield rows, log2_p
            continue
        waiting.append((rows, log2_p))
        count, width = count + len(rows), max(width, rows.shape[1])
        if count >= batch_size(width):
            yield _merged(waiting)
            waiting, count, width = [], 0, 0
    if waiting:
        yield _merged(waiting)


def _merged(batches: list[tuple[Rows, Floats]]) -> tuple[Rows, Floats]:
    rows = stack([rows for rows, _ in batches])
    kept, log2_p = merge(fingerprints(rows), np.concatenate([log2_p for _, log2_p in batches]))
    return rows[kept], log2_p
