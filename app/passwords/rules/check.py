"""Which passwords of a batch the rules refuse, and by which demand."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from app.passwords.rows import Indexes, Rows, lengths
from app.passwords.rules.rules import ANY, BEYOND_ASCII, Rules

Mask = NDArray[np.bool_]

EXCLUDE = "`exclude`"
_UNRANKED = -2
_RANKS = np.array(
    [code if chr(code).isalnum() else _UNRANKED for code in range(BEYOND_ASCII + 1)], dtype=np.int8
)


def accepted(rules: Rules, rows: Rows) -> Mask:
    refused = np.zeros(len(rows), dtype=np.bool_)
    for _, fails in refusals(rules, rows):
        refused |= fails
    return ~refused


def refusals(rules: Rules, rows: Rows) -> Iterator[tuple[str, Mask]]:
    """Each demand, as an error message would name it, with the rows that fail it."""
    if rules.min_length or rules.max_length is not None:
        sizes = lengths(rows)
        yield f"`minlength: {rules.min_length}`", sizes < rules.min_length
        if rules.max_length is not None:
            yield f"`maxlength: {rules.max_length}`", sizes > rules.max_length
    if rules.exclude:
        excluded = [ord(character) for character in rules.exclude - {"\0"}]
        yield EXCLUDE, np.asarray(np.isin(rows, excluded).any(axis=1))
    if rules.allowed != ANY:
        yield "the allowed alphabet", _count(rows, ANY - rules.allowed) > 0
    for quota in rules.quotas:
        yield quota.label, _count(rows, quota.characters) < quota.count
    if (limit := rules.max_repeating) is not None:
        repeats = (rows[:, 1:] == rows[:, :-1]) & (rows[:, 1:] != 0)
        yield f"the limit of {limit} on repeated characters", _has_streak(repeats, limit)
    if (limit := rules.max_sequential) is not None:
        strides = np.diff(sequence_ranks(rows), axis=1)
        too_long = _has_streak(strides == 1, limit) | _has_streak(strides == -1, limit)
        yield f"the limit of {limit} on sequential characters", too_long


def sequence_ranks(codes: Indexes) -> NDArray[np.int8]:
    """Numbers that differ by one just for neighbours within a-z, A-Z or 0-9."""
    return _RANKS.take(codes, mode="clip")


def _count(rows: Rows, characters: frozenset[str]) -> Indexes:
    is_member = bytes(code > 0 and chr(code) in characters for code in range(BEYOND_ASCII + 1))
    if rows.dtype != np.uint8:
        rows = np.minimum(rows, BEYOND_ASCII).astype(np.uint8)
    # Several times as fast as numpy's own look-up.
    members = rows.tobytes().translate(is_member.ljust(256, is_member[-1:]))
    matrix = np.frombuffer(members, np.uint8).reshape(rows.shape)
    return np.asarray(np.einsum("ij->i", matrix, dtype=np.int16))


def _has_streak(links: Mask, length: int) -> Mask:
    """Which rows have `length` true values in a row."""
    covered = 1
    while covered < length and links.shape[1]:
        shift = min(covered, length - covered)
        links = links[:, shift:] & links[:, :-shift]
        covered += shift
    return np.asarray(links.any(axis=1))
