"""Reads word lists as people save them: one word a line, perhaps numbered, perhaps signed."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import islice

from app.errors import Invalid
from app.passwords.sources.characters import MAX_WORD_CHARACTERS, visible
from app.passwords.sources.uploads import DropLog, Upload, decode

_DICE = re.compile(r"(?:[1-6]{3,6}|[1-6](?:[ .][1-6]){2,5}|\d++(?:-\d++)++)[ \t]++(?=\S)")
_NUMBER = re.compile(r'\A"?\d++(?:-\d++)*+"?[.):]?[ \t,;]++(?=\S)')
_COUNT = re.compile(r"[ \t,;]\d++\Z")
_BULLET = re.compile(r"\A[-*•][ \t]+")
_EMPTY_CELLS = re.compile(r"\A[,;]|[,;]\Z")
_TWO_CELLS = re.compile(r'\w"?[,;] ?"?\w')
_JSON = re.compile(r'[\[{]\s*(".*)?')
_COMMENT = re.compile(r"#+[ \t]|```|sep=.\Z")
_QUOTED = re.compile(r'"([^"]+)"')
_SEPARATOR = re.compile(r"[ \t,;]")
_LINES_SURVEYED = 1000
_MOST_TITLE_LINES = 3


def read_wordlist(data: bytes, charset: str | None = None) -> Upload:
    """The distinct words of a file, in NFC. Raises Invalid if it is not a list of words."""
    lines = visible(decode(data, charset)).split("\n")
    dropped = DropLog()
    layout = _Layout(list(islice(_body(lines, DropLog()), _LINES_SURVEYED)))
    words: dict[str, None] = {}
    for number, line in _body(lines, dropped):
        if len(line) > MAX_WORD_CHARACTERS:
            dropped.add(f"longer than {MAX_WORD_CHARACTERS} characters", number)
            continue
        word = line if line.isalpha() else layout.word_in(line)
        if word is None or number <= layout.title_ends_on_line:
            dropped.add("a heading, or several columns", number)
        elif "\ufffd" in word:
            dropped.add("damaged by an earlier change of charset", number)
        elif (word := unicodedata.normalize("NFC", word)) in words:
            dropped.add("duplicate", number)
        else:
            words[word] = None
    if not words:
        reasons = "".join(f"; line {drop.lines[0]}: {drop.reason}" for drop in dropped.report())
        raise Invalid(f"the file has no words; put one word on each line{reasons}")
    return Upload.of("wordlist", words, dropped)


def tidy_words(words: Sequence[str]) -> list[str]:
    """Inline words, made alike as those of a file are. Raises Invalid, as none may be dropped."""
    if not words:
        raise Invalid("give at least one word")
    tidied = []
    for place, word in enumerate(words):
        word = word if word.isascii() and word.isalnum() else " ".join(visible(word).split())
        if not word:
            raise Invalid(f"word {place} is empty or invisible")
        if len(word) > MAX_WORD_CHARACTERS:
            raise Invalid(f"word {place} is longer than {MAX_WORD_CHARACTERS} characters")
        tidied.append(unicodedata.normalize("NFC", word))
    return tidied


def _body(lines: list[str], dropped: DropLog) -> Iterator[tuple[int, str]]:
    """The numbered lines that are neither blank, comments, nor part of a PGP signature."""
    signed = False
    armour_end: str | None = None
    for number, line in enumerate(map(str.strip, lines), 1):
        if line == "-----BEGIN PGP SIGNED MESSAGE-----":
            signed = True
        elif line == "-----BEGIN PGP SIGNATURE-----":
            armour_end = "-----END PGP SIGNATURE-----"
        elif armour_end is not None:
            armour_end = None if line == armour_end else armour_end
        elif not (signed and line.startswith("Hash:")):
            if _COMMENT.match(line):
                dropped.add("comment", number)
            elif line not in ("", '""'):  # A spreadsheet writes an empty row as two quotes.
                yield number, line.removeprefix("- ") if signed else line
            continue
        if line:
            dropped.add("PGP signature", number)


class _Layout:
    """What surrounds the word on most lines. One line alone cannot say whether `7 up` is a word."""

    def __init__(self, survey: list[tuple[int, str]]) -> None:
        lines = [line[: MAX_WORD_CHARACTERS + 1] for _, line in survey]

        def is_usual(pattern: re.Pattern[str]) -> bool:
            return sum(bool(pattern.search(line)) for line in lines) > max(1, len(lines) / 2)

        self._empty_cells = is_usual(_EMPTY_CELLS)
        self._bulleted = is_usual(_BULLET)
        self._numbered = is_usual(_NUMBER)
        self._counted = not self._numbered and is_usual(_COUNT)
        if lines and _JSON.fullmatch(lines[0]):
            raise Invalid("the file is JSON; put one word on each line, or send inline `words`")
        words = [self.word_in(line) or "" for line in lines]
        self.title_ends_on_line = _title_end([number for number, _ in survey], words)
        is_table = sum(bool(_TWO_CELLS.search(word)) for word in words) > max(2, 0.9 * len(words))
        if is_table or (len(words) == 1 and len(_SEPARATOR.findall(words[0])) > 1):
            raise Invalid(f"line {survey[0][0]} has several words or columns; put one on each line")

    def word_in(self, line: str) -> str | None:
        """None if the line does not hold exactly one entry."""
        if self._empty_cells:
            line = line.strip(",; ")
        if self._bulleted:
            line = _BULLET.sub("", line)
        if prefix := _DICE.match(line) or (self._numbered and _NUMBER.match(line)):
            line = line[prefix.end() :]
        elif self._counted and (suffix := _COUNT.search(line)):
            line = line[: suffix.start()]
        elif (self._numbered or self._counted) and _SEPARATOR.search(line):
            return None
        if quoted := _QUOTED.fullmatch(line):
            line = quoted[1]
        return None if "\t" in line.strip() else " ".join(line.split()) or None


def _title_end(numbers: list[int], words: list[str]) -> int:
    """The last line of a title, or 0. A title alone has spaces, and a blank line follows it."""
    for place in range(1, min(len(words), _MOST_TITLE_LINES + 1)):
        if numbers[place] > numbers[place - 1] + 1:
            is_title = " " in words[0] and " " not in "".join(words[place:])
            return numbers[place - 1] if is_title else 0
    return 0
