"""Reads a table as a spreadsheet saves it, and writes it back so that it is safe to open."""

import csv
import io
import re
from collections import Counter
from dataclasses import dataclass
from itertools import islice
from types import SimpleNamespace

from app.errors import Invalid, TooLarge

MAX_ROWS = 1_000_000

_DELIMITERS = ",;\t|"
_ROWS_SURVEYED = 100
_NAMED_DELIMITER = re.compile(r'"?sep=(.)"?(?:\r\n|\r|\n)')
_FORMULA = re.compile(r"\s*[-=+@＝＋－＠]\s*\S")
_SIGNED_NUMBER = re.compile(r"\s*[-+]\d+(?:[.,]\d+)?%?\s*")
_PHONE_NUMBER = re.compile(r"\s*\+(?:[-./()\s]*+\d){7,}+\s*(?:(?:x|ext\.?)\s*\d+\s*)?")


@dataclass(frozen=True)
class Sheet:
    """`preamble` is Excel's `sep=;` line, if the file has one."""

    rows: list[list[str]]
    delimiter: str
    line_end: str
    preamble: str

    @classmethod
    def read(cls, text: str) -> "Sheet":
        """Raises Invalid at a broken quote, which could swallow the rows after it."""
        named = _NAMED_DELIMITER.match(text)
        preamble = named[0] if named else ""
        text = text.removeprefix(preamble).removesuffix("\x1a")
        delimiter = named[1] if named else max(_DELIMITERS, key=lambda it: _evenness(text, it))
        rows: list[list[str]] = []
        try:
            for row in csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, strict=True):
                rows.append(row)
                if len(rows) > MAX_ROWS + _ROWS_SURVEYED:  # Room for titles and a header.
                    raise TooLarge(f"the table has over {MAX_ROWS:,} rows; split it")
        except csv.Error as error:
            raise Invalid(f"row {len(rows) + 1} is not CSV ({error}); check its quotes") from None
        return cls(rows, delimiter, "\r\n" if text.rstrip("\n").count("\r\n") else "\n", preamble)

    def text(self) -> str:
        """A cell that would run as a formula gets an apostrophe first, which makes it text."""
        lines: list[str] = []
        # With this terminator, a cell that holds either of its characters is quoted.
        writer = csv.writer(
            SimpleNamespace(write=lambda line: lines.append(line[:-2] + self.line_end)),
            delimiter=self.delimiter,
            lineterminator="\r\n",
        )
        writer.writerows([f"'{it}" if is_formula(it) else it for it in row] for row in self.rows)
        return "".join([self.preamble, *lines])


def is_formula(cell: str) -> bool:
    """A signed number or a phone number can call no function, and an import needs it as it is."""
    return bool(_FORMULA.match(cell)) and not (
        _SIGNED_NUMBER.fullmatch(cell) or _PHONE_NUMBER.fullmatch(cell)
    )


def _evenness(text: str, delimiter: str) -> tuple[int, int]:
    """How many of the first rows this delimiter cuts into the same number of cells, and which."""
    rows = islice(csv.reader(io.StringIO(text, newline=""), delimiter=delimiter), _ROWS_SURVEYED)
    try:
        widths = Counter(len(row) for row in rows if len(row) > 1)
    except csv.Error:
        return 0, 0
    return max(((count, width) for width, count in widths.items()), default=(0, 0))
