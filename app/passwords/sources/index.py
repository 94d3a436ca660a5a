"""Sentences as arrays of word numbers, from which any table of phrases is quick to cut."""

import itertools
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray

SENTENCE_END = 0


@dataclass(frozen=True, eq=False)
class Index:
    """`tokens` are places in `vocabulary`, with `SENTENCE_END` after each sentence.

    File `i` is `tokens[file_bounds[i] : file_bounds[i + 1]]`.
    """

    vocabulary: list[str]
    tokens: NDArray[np.int32]
    file_bounds: NDArray[np.int64]

    @classmethod
    def of(cls, files: Iterable[Iterable[str]]) -> "Index":
        """Indexes files of sentences, each of which is words joined by single spaces."""
        numbers: dict[str, int] = defaultdict(itertools.count(1).__next__, {"": SENTENCE_END})
        parts = [np.empty(0, np.int32)]
        for sentences in files:
            words = itertools.chain.from_iterable(f"{line} ".split(" ") for line in sentences)
            parts.append(np.fromiter(map(numbers.__getitem__, words), np.int32))
        return cls(list(numbers), np.concatenate(parts), np.cumsum([len(part) for part in parts]))

    def only(self, files: Iterable[int]) -> "Index":
        """The index of these files alone."""
        parts = [self.tokens[self.file_bounds[file] : self.file_bounds[file + 1]] for file in files]
        bounds = np.cumsum([0, *map(len, parts)])
        return replace(self, tokens=np.concatenate(parts), file_bounds=bounds)

    @property
    def nbytes(self) -> int:
        """Roughly the memory that it holds."""
        return self.tokens.nbytes + 64 * len(self.vocabulary)

    def save(self, file: BinaryIO) -> None:
        vocabulary = np.frombuffer(" ".join(self.vocabulary).encode(), np.uint8)
        np.savez(file, vocabulary=vocabulary, tokens=self.tokens, file_bounds=self.file_bounds)

    @classmethod
    def load(cls, path: Path) -> "Index":
        with path.open("rb") as file, np.load(file) as saved:
            vocabulary = saved["vocabulary"].tobytes().decode().split(" ")
            return cls(vocabulary, saved["tokens"], saved["file_bounds"])
