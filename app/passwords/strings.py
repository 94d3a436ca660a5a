"""A table of distinct strings: the words or phrases that a step chooses from."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True, eq=False)
class Strings:
    """Distinct, non-empty strings, as spans of one array of code points.

    Spans may overlap, so the phrases of a corpus share its text. `digest` identifies the content,
    for caches.
    """

    codes: NDArray[np.uint32]
    starts: NDArray[np.int32]
    lengths: NDArray[np.int32]
    digest: str

    @classmethod
    def of(cls, strings: Iterable[str]) -> "Strings":
        distinct = list(dict.fromkeys(strings))
        lengths = np.array([len(string) for string in distinct], dtype=np.int32)
        text = "".join(distinct).encode("utf-32-le")
        return cls(
            codes=np.frombuffer(text, dtype="<u4"),
            starts=np.cumsum(lengths, dtype=np.int32) - lengths,
            lengths=lengths,
            digest=hashlib.sha256(lengths.tobytes() + text).hexdigest(),
        )

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, index: int) -> str:
        start = self.starts[index]
        return self.codes[start : start + self.lengths[index]].tobytes().decode("utf-32-le")
