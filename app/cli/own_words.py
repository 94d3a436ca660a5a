"""The words of a row, which its password may not hold, and how many passwords hold them."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Collection, Sequence
from functools import lru_cache, reduce
from operator import or_

import regex

SHORTEST = 3
_COMPARED = 24
"""`most_holding` compares this much of a word, so it errs high for longer ones."""

_ACCENTS = re.compile("[\u0300-\u036f]")
_STROKED = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})
_LETTERS = regex.compile(rf"([\p{{L}}\p{{M}}]{{{SHORTEST},}})")
_WITH_DIGITS = re.compile(rf"[^\W_]{{{SHORTEST},}}")
_NAMES = re.compile(rf"(?<![^\s@\\])[^\s@\\\x00]{{{SHORTEST},}}+(?!\x00)")


def plain(text: str) -> str:
    """Without case or accents: `José` gives `jose`."""
    if text.isascii():
        return text.lower()
    bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold())
    return unicodedata.normalize("NFC", bare).translate(_STROKED)


def words_of(row: list[str]) -> tuple[str, ...]:
    """`Zoë,j.r7@example.org` gives `zoe`, `j.r7`, `example` and `org`.

    A word that holds a word of letters, as `zoe12` would, is kept out by that one.
    """
    parts = _LETTERS.split(plain(" ".join(row)))
    rest = "\0".join(parts[::2])
    return (*{*parts[1::2], *_WITH_DIGITS.findall(rest), *_NAMES.findall(rest)},)


def most_holding(passwords: Sequence[str], rows: Collection[tuple[str, ...]]) -> int:
    """The most of these passwords that hold a word of any one row.

    The passwords' suffixes are sorted once, so that each word takes a binary search.
    """
    openings = {word[:SHORTEST] for row in rows for word in row}
    suffixes = sorted(
        (text[at : at + _COMPARED], number)
        for number, text in enumerate(map(plain, passwords))
        for at in range(len(text))
        if text[at : at + SHORTEST] in openings
    )
    openings &= {suffix[:SHORTEST] for suffix, _ in suffixes}

    @lru_cache(maxsize=100_000)
    def holders(word: str) -> int:
        """One bit for each password."""
        word, bits = word[:_COMPARED], 0
        at = bisect_left(suffixes, (word,))
        while at < len(suffixes) and suffixes[at][0].startswith(word):
            bits |= 1 << suffixes[at][1]
            at += 1
        return bits

    possible = {tuple(word for word in row if word[:SHORTEST] in openings) for row in rows}
    return max(reduce(or_, map(holders, row), 0).bit_count() for row in possible)
