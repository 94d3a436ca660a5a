"""Cuts the distinct phrases out of an index."""

import hashlib
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from app.errors import Invalid
from app.passwords.sources.blocklist import is_offensive
from app.passwords.sources.index import SENTENCE_END, Index
from app.passwords.strings import Strings

Start = Literal["sentence", "anywhere"]

# Bounds the time and memory of one table: about two seconds and 150 MB.
MAX_RUNS = 12_000_000

_HASH_BASE = 0x9E3779B97F4A7C15


def cut_phrases(index: Index, n_min: int, n_max: int, start: Start, clean: bool) -> Strings:
    """Every distinct run of `n_min` to `n_max` words. Raises Invalid if none, or too many."""
    room = _usable_words_ahead(index, clean)
    may_open = room >= n_min
    if start == "sentence":
        may_open[1:] &= index.tokens[:-1] == SENTENCE_END
    openings = np.flatnonzero(may_open).astype(np.int32)
    longest = np.minimum(room[openings], min(n_max, len(room)))
    _check_size(int((longest - float(n_min) + 1).sum()), n_min, n_max, clean)

    tokens, openings = _drop_unused(index.tokens, openings, longest)
    codes, offsets = _spell(index.vocabulary, tokens)
    runs = _RunHashes(tokens)
    starts, lengths = [], []
    for n in range(n_min, int(longest.max()) + 1):
        openings, longest = openings[longest >= n], longest[longest >= n]
        firsts = openings[np.sort(np.unique(runs.of(openings, n), return_index=True)[1])]
        starts.append(offsets[firsts])
        lengths.append(offsets[firsts + n] - offsets[firsts] - 1)
    return _table(codes, np.concatenate(starts), np.concatenate(lengths))


def _usable_words_ahead(index: Index, clean: bool) -> NDArray[np.int32]:
    """For each token, how many words a phrase that starts there can have."""
    usable = np.zeros(len(index.vocabulary), bool)
    for number in np.flatnonzero(np.bincount(index.tokens)).tolist():
        word = index.vocabulary[number]
        usable[number] = any(map(str.isalpha, word)) and not (clean and is_offensive(word))
    places = np.arange(len(index.tokens), dtype=np.int32)
    stops = np.where(usable[index.tokens], len(places), places)
    next_stops: NDArray[np.int32] = np.minimum.accumulate(stops[::-1])[::-1]
    return next_stops - places


def _check_size(runs: int, n_min: int, n_max: int, clean: bool) -> None:
    count = str(n_min) if n_min == n_max else f"{n_min} to {n_max}"
    if runs == 0:
        kind = "clean phrase" if clean else "phrase"
        raise Invalid(f"no sentence has a {kind} of {count} words; lower n, or use more text")
    if runs > MAX_RUNS:
        raise Invalid(
            f"the text has {runs:,} runs of {count} words and the limit is {MAX_RUNS:,}; "
            "narrow the range of n, or start at sentences"
        )


def _drop_unused(
    tokens: NDArray[np.int32], openings: NDArray[np.int32], longest: NDArray[np.int32]
) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """Keeps only the tokens that some phrase covers, and says where the openings went."""
    reach = np.zeros(len(tokens), np.int32)
    reach[openings] = openings + longest
    used = np.maximum.accumulate(reach) > np.arange(len(tokens), dtype=np.int32)
    return tokens[used], np.cumsum(used, dtype=np.int32)[openings] - 1


def _spell(
    vocabulary: list[str], tokens: NDArray[np.int32]
) -> tuple[NDArray[np.uint32], NDArray[np.int32]]:
    """The tokens as code points, a space after each, and the offsets between them."""
    text = " ".join(np.array(vocabulary, object)[tokens].tolist()) + " "
    codes = np.frombuffer(text.encode("utf-32-le"), "<u4")
    return codes, np.append(0, np.flatnonzero(codes == ord(" ")) + 1).astype(np.int32)


class _RunHashes:
    """Hashes any run of tokens in constant time, so that long phrases cost no more than short ones.

    Equal runs always hash alike, so the table is distinct. If two different runs did (under one
    chance in 100,000 for the largest table), one phrase would be lost and every figure still true.
    """

    def __init__(self, tokens: NDArray[np.int32]) -> None:
        # Seeded, because every process must cut the same table. No password is drawn from it.
        values = np.random.PCG64(0).random_raw(int(tokens.max()) + 1)[tokens]
        powers = np.cumprod(np.full(len(tokens), _HASH_BASE, np.uint64))
        self._sums = np.append(np.uint64(0), np.cumsum(values * powers))
        self._shifts = powers[::-1]

    def of(self, openings: NDArray[np.int32], n: int) -> NDArray[np.uint64]:
        return (self._sums[openings + n] - self._sums[openings]) * self._shifts[openings]


def _table(
    codes: NDArray[np.uint32], starts: NDArray[np.int32], lengths: NDArray[np.int32]
) -> Strings:
    digest = hashlib.sha256()
    for array in (codes, starts, lengths):
        digest.update(array.data)
    return Strings(codes=codes, starts=starts, lengths=lengths, digest=digest.hexdigest())
