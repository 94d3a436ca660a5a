"""Which passwords of a batch the rules refuse, and by which demand."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from app.passwords.rules.rules import ANY, BEYOND_ASCII, Rules

Codes = NDArray[np.uint32]
Mask = NDArray[np.bool_]

_PADDING = BEYOND_ASCII + 1
_UNRANKED = -2
_RANKS = np.array(
    [code if chr(code).isascii() and chr(code).isalnum() else _UNRANKED for code in range(256)],
    dtype=np.int16,
)


def sequence_ranks(codes: NDArray[np.integer]) -> NDArray[np.int16]:
    """Numbers that differ by one just for neighbours within a-z, A-Z or 0-9."""
    return _RANKS[np.minimum(codes, BEYOND_ASCII)]


def accepted(rules: Rules, codes: Codes, lengths: NDArray[np.integer]) -> Mask:
    """Which rows meet every demand. A row's password is its first `lengths[row]` code points."""
    refused = np.zeros(len(lengths), dtype=np.bool_)
    for _, fails in refusals(rules, codes, lengths):
        refused |= fails
    return ~refused


def refusals(
    rules: Rules, codes: Codes, lengths: NDArray[np.integer]
) -> Iterator[tuple[str, Mask]]:
    """Each demand, as an error message would name it, with the rows that fail it."""
    if rules.min_length:
        yield f"`minlength: {rules.min_length}`", lengths < rules.min_length
    if rules.max_length is not None:
        yield f"`maxlength: {rules.max_length}`", lengths > rules.max_length

    inside = np.arange(codes.shape[1]) < lengths[:, None]
    kinds = np.where(inside, np.minimum(codes, BEYOND_ASCII).astype(np.uint8), np.uint8(_PADDING))
    if rules.allowed != ANY:
        yield "the allowed alphabet", _count(kinds, ANY - rules.allowed) > 0
    if rules.exclude:
        yield "`exclude`", (np.isin(codes, list(map(ord, rules.exclude))) & inside).any(axis=1)
    for quota in rules.quotas:
        yield quota.label, _count(kinds, quota.characters) < quota.count

    if (limit := rules.max_repeating) is not None:
        repeats = (codes[:, 1:] == codes[:, :-1]) & inside[:, 1:]
        yield f"the limit of {limit} on repeated characters", _has_streak(repeats, limit)
    if (limit := rules.max_sequential) is not None:
        strides = np.diff(sequence_ranks(kinds), axis=1)
        too_long = _has_streak(strides == 1, limit) | _has_streak(strides == -1, limit)
        yield f"the limit of {limit} on sequential characters", too_long


def _count(kinds: NDArray[np.uint8], characters: frozenset[str]) -> NDArray[np.int16]:
    is_member = bytes(chr(code) in characters for code in range(256))
    members = np.frombuffer(kinds.tobytes().translate(is_member), dtype=np.uint8)
    return np.asarray(members.reshape(kinds.shape).sum(axis=1, dtype=np.int16))


def _has_streak(links: Mask, length: int) -> Mask:
    """Which rows have `length` true values in a row."""
    covered = 1
    while covered < length and links.shape[1]:
        shift = min(covered, length - covered)
        links = links[:, shift:] & links[:, :-shift]
        covered += shift
    return np.asarray(links.any(axis=1))
