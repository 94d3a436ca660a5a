"""A table of distinct strings: the words or phrases that a step chooses from."""

import hashlib
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from app.passwords.rows import (
    Indexes,
    Rows,
    batch_size,
    characters,
    look_up,
    narrow,
    to_strings,
    translate,
)

MATRIX_CELLS = 1 << 23
"""Up to this size a table is also kept as a padded matrix, from which rows are quickest to take."""


@dataclass(frozen=True, eq=False)
class Strings:
    """Distinct strings, as spans of one array of code points.

    Spans may overlap, so the phrases of a corpus share its text. `digest` identifies the content,
    for caches.
    """

    codes: Rows
    starts: NDArray[np.int32]
    lengths: NDArray[np.int32]
    digest: str

    @classmethod
    def of(cls, strings: Iterable[str]) -> "Strings":
        distinct = list(dict.fromkeys(strings))
        codes = np.frombuffer("".join(distinct).encode("utf-32-le"), dtype="<u4")
        return cls.end_to_end(codes, np.array([len(string) for string in distinct], dtype=np.int32))

    @classmethod
    def end_to_end(cls, codes: Rows, lengths: Indexes) -> "Strings":
        """Strings of the given lengths that follow one another in `codes`."""
        codes, lengths = narrow(codes), lengths.astype(np.int32)
        digest = hashlib.sha256(f"{len(lengths)} {codes.dtype}".encode() + lengths.tobytes())
        digest.update(codes.data)
        return cls(codes, np.cumsum(lengths, dtype=np.int32) - lengths, lengths, digest.hexdigest())

    def subset(self, indexes: Indexes) -> "Strings":
        digest = hashlib.sha256(self.digest.encode() + indexes.tobytes()).hexdigest()
        return Strings(self.codes, self.starts[indexes], self.lengths[indexes], digest)

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, index: int) -> str:
        start = self.starts[index]
        return "".join(map(chr, self.codes[start : start + self.lengths[index]].tolist()))

    @cached_property
    def longest(self) -> int:
        return int(self.lengths.max(initial=0))

    @cached_property
    def alphabet(self) -> frozenset[str]:
        """The characters that occur in the strings, which the text between them does not add to."""
        ends = np.zeros(len(self.codes) + 1, dtype=np.int32)
        np.maximum.at(ends, self.starts, self.starts + self.lengths)
        covered = np.maximum.accumulate(ends)[:-1] > np.arange(len(self.codes), dtype=np.int32)
        return characters(self.codes[covered])

    @cached_property
    def prefix_free(self) -> "Strings":
        """Those that no other string starts with: `airport`, but then not `air`."""
        ordered = sorted(string for _, rows in self.batches() for string in to_strings(rows))
        kept = [one for one, then in pairwise([*ordered, ""]) if not then.startswith(one)]
        return Strings.of(kept) if len(kept) < len(self) else self

    def rows(self, indexes: Indexes) -> Rows:
        """The chosen strings, padded with zeros."""
        if len(self) * self.longest <= MATRIX_CELLS:
            return look_up(self._matrix, indexes)
        return self._cut(indexes)

    def batches(self) -> Iterator[tuple[Indexes, Rows]]:
        """Every string with its index, shortest first so that little is padding."""
        order = np.argsort(self.lengths, kind="stable")
        size = batch_size(self.longest)
        for start in range(0, len(order), size):
            yield order[start : start + size], self._cut(order[start : start + size])

    def occurrences(self, wanted: Container[str]) -> Indexes:
        """How many of each string's characters are among the wanted ones."""
        counts = np.zeros(len(self), dtype=np.int32)
        for indexes, rows in self.batches():
            counts[indexes] = translate(rows, wanted.__contains__).sum(axis=1)
        return counts

    def _cut(self, indexes: Indexes) -> Rows:
        lengths = self.lengths[indexes].astype(np.int16)
        columns = np.arange(lengths.max(initial=0), dtype=np.int16)
        rows: Rows = sliding_window_view(self._padded_codes, len(columns))[self.starts[indexes]]
        rows *= columns < lengths[:, None]
        return rows

    @cached_property
    def _matrix(self) -> Rows:
        return self._cut(np.arange(len(self)))

    @cached_property
    def _padded_codes(self) -> Rows:
        return np.pad(narrow(self.codes), (0, self.longest))
