"""Batches of strings as matrices of code points, one string a row.

A zero is a hole, not a character. So strings are joined by setting matrices side by side, and the
holes are closed only when a step needs neighbours to touch.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Rows = NDArray[np.unsignedinteger[Any]]
Indexes = NDArray[np.integer[Any]]
Floats = NDArray[np.float64]

BATCH_CELLS = 1 << 19
"""A matrix of this many code points stays in the processor's cache."""


def batch_size(width: int) -> int:
    """How many strings of up to `width` characters to handle at a time."""
    return BATCH_CELLS // max(width, 16)


def empty(count: int) -> Rows:
    return np.zeros((count, 0), dtype=np.uint8)


def narrow(codes: Indexes) -> Rows:
    """The same code points in the smallest type that holds them."""
    return codes.astype(np.min_scalar_type(codes.max(initial=0)), copy=False)


def lengths(rows: Rows) -> Indexes:
    return (rows != 0).sum(axis=1, dtype=np.int32)


def pack(rows: Rows) -> Rows:
    """Moves the holes to the end of each row, and drops the columns that hold nothing."""
    filled = rows != 0
    sizes = filled.sum(axis=1, dtype=np.int16)
    columns = np.arange(sizes.max(initial=0), dtype=np.int16)
    packed = np.zeros((len(rows), len(columns)), dtype=rows.dtype)
    packed[columns < sizes[:, None]] = rows[filled]
    return packed


def join(*parts: Rows) -> Rows:
    """Concatenates the strings row by row."""
    return np.concatenate(parts, axis=1)


def stack(batches: Sequence[Rows]) -> Rows:
    """The batches one after another."""
    width = max(batch.shape[1] for batch in batches)
    dtype = np.result_type(*{batch.dtype for batch in batches})
    stacked = np.zeros((sum(map(len, batches)), width), dtype=dtype)
    start = 0
    for batch in batches:
        stacked[start : start + len(batch), : batch.shape[1]] = batch
        start += len(batch)
    return stacked


def scatter(choices: Indexes, make: Callable[[int, Indexes], Rows]) -> Rows:
    """Calls `make(choice, row numbers)` once for each distinct choice, and keeps the row order."""
    groups = {int(choice): np.flatnonzero(choices == choice) for choice in np.unique(choices)}
    stacked = stack([make(choice, numbers) for choice, numbers in groups.items()])
    ordered = np.empty_like(stacked)
    ordered[np.concatenate(list(groups.values()))] = stacked
    return ordered


def translate(rows: Rows, value_of: Callable[[str], int]) -> Rows:
    """Replaces each character by a number, calling `value_of` once for each distinct one."""
    top = int(rows.max(initial=0))
    codes = range(1, top + 1) if top < 256 else np.unique(rows[rows != 0]).tolist()
    values = narrow(np.array([value_of(chr(code)) for code in codes], dtype=np.uint32))
    table = np.zeros(top + 1, dtype=values.dtype)
    table[codes] = values
    return table.take(rows)


def characters(codes: Indexes) -> frozenset[str]:
    """The distinct characters among the code points."""
    present = np.zeros(int(codes.max(initial=0)) + 1, dtype=bool)
    present[codes] = True
    return frozenset(map(chr, np.flatnonzero(present).tolist())) - {"\0"}


def fingerprints(packed: Rows) -> NDArray[np.uint64]:
    """A 64-bit hash of each string, whatever the width and the type of its matrix."""
    hashes = np.zeros(len(packed), dtype=np.uint64)
    padded = np.zeros((len(packed), -(-packed.shape[1] // 8) * 8), dtype=np.uint8)
    # Zeros leave a hash at zero, so padding changes nothing if it comes first.
    for byte in reversed(range(min(packed.itemsize, 3))):
        padded[:, : packed.shape[1]] = packed >> 8 * byte if byte else packed
        plane = np.zeros_like(hashes)
        for column in padded.view(np.uint64).T[::-1]:
            plane = _scramble(plane ^ column)
        hashes = hashes * np.uint64(0x9E3779B97F4A7C15) + plane
    return hashes


def _scramble(words: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """SplitMix64's finaliser, in place."""
    for shift, multiplier in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        words ^= words >> np.uint64(shift)
        words *= np.uint64(multiplier)
    words ^= words >> np.uint64(31)
    return words


def from_strings(strings: Sequence[str]) -> Rows:
    fixed_width = np.array(strings, dtype=str)
    return narrow(fixed_width.view(np.uint32).reshape(len(strings), fixed_width.itemsize // 4))


def to_strings(rows: Rows) -> list[str]:
    """Decodes all rows in one pass. No step lets a line break in, so one can part them."""
    lines = join(rows, np.full((len(rows), 1), ord("\n"), dtype=np.uint8))
    if lines.dtype == np.uint8:
        text = lines.tobytes().translate(None, b"\0").decode("latin-1")
    else:
        text = lines[lines != 0].astype("<u4").tobytes().decode("utf-32-le")
    strings = text.split("\n")
    strings.pop()
    return strings
