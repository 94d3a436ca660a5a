"""Reads word lists as people save them: one word a line, perhaps numbered, perhaps signed."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import islice

from app.errors import Invalid
from app.passwords.sources.characters import MAX_WORD_CHARACTERS, visible
from app.passwords.sources.layout import COMMAS, LINES_SURVEYED, Layout, SeveralColumns
from app.passwords.sources.uploads import DropLog, Upload, decode

_JSON = re.compile(r'[\[{]\s*(".*)?')
_COMMENT = re.compile(r"#+[ \t]|```|sep=.\Z")
_CELL_END = re.compile(rf"[|\t{COMMAS}]")


def read_wordlist(data: bytes, charset: str | None = None) -> Upload:
    """The distinct words of a file, in NFC. Raises Invalid if it is not a list of words."""
    return _read(visible(decode(data, charset)))


def read_pasted_words(data: bytes, charset: str | None = None) -> Upload:
    """As `read_wordlist`, but a line may hold several words, since their owner sees the result."""
    text = visible(decode(data, charset))
    try:
        return _read(text)
    except SeveralColumns:
        return _read((_CELL_END if _CELL_END.search(text) else re.compile(" ")).sub("\n", text))


def _read(text: str) -> Upload:
    lines = text.split("\n")
    survey = list(islice(_body(lines, DropLog()), LINES_SURVEYED))
    if survey and _JSON.fullmatch(survey[0][1]):
        raise Invalid("the file is JSON; put one word on each line, or send inline `words`")
    layout, dropped = Layout(survey), DropLog()
    words: dict[str, None] = {}
    for number, line in _body(lines, dropped):
        if len(line) > MAX_WORD_CHARACTERS:
            dropped.add(f"longer than {MAX_WORD_CHARACTERS} characters", number)
        elif number <= layout.title_ends_on_line:
            dropped.add("a title or heading", number)
        elif (word := line if line.isalpha() else layout.word_in(number, line)) is None:
            dropped.add("not an entry of the list", number)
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
