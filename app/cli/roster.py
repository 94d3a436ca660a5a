"""Gives each row of a table a password of its own, which holds no word of that row."""

import codecs
import math
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice

from app.cli.headings import header_row, password_column
from app.cli.own_words import most_holding, plain, words_of
from app.cli.spreadsheet import Sheet, is_formula
from app.errors import Invalid, TooLarge
from app.passwords import Generator
from app.passwords.sources.uploads import decode
from app.passwords.warnings import batch_warnings, shown, spreadsheet_alters

COLUMN = "password"
MAX_CELLS = 20_000_000
MAX_PASSWORD_CHARACTERS = 64_000_000

# A number, such as a PIN, that has no leading zero and is too short to become `1.2E+11`.
_SHOWN_AS_TYPED = re.compile("[1-9][0-9]{0,10}")
_BATCH = 1000
_SAMPLE = 5000
_STANDARD_DEVIATIONS = 6
_MOST_DESIGNS = 4
# Finding the last of n equally likely passwords takes more than 40 n draws once in e**40 times.
_TRIES_PER_ROW = 40


def fill_table(
    data: bytes,
    charset: str | None,
    has_header: bool | None,
    column: str | None,
    generator: Generator,
    min_bits: float,
    stronger: Callable[[float], Generator],
) -> tuple[bytes, list[str]]:
    """The file with its passwords, and the warnings.

    `stronger` gives the same recipe with another `min_bits`, or raises Invalid.
    """
    roster = Roster(Sheet.read(decode(data, charset)), has_header, column)
    generator, bits = _strong_enough(roster, generator, min_bits, stronger)
    text = roster.with_passwords(generator).text()
    # Excel needs the mark to read UTF-8. A file that was UTF-8 without one stays so.
    was_marked = data.startswith((codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    needs_mark = not text.isascii() and (was_marked or charset or data.isascii())
    # A row is weaker than its recipe, so its own figure takes the place of the recipe's.
    notes = [note for note in generator.warnings([]) if not note.startswith("weak:")]
    warnings = [*roster.warnings(), *notes, *batch_warnings([], bits)]
    return text.encode("utf-8-sig" if needs_mark else "utf-8"), warnings


class Roster:
    """A table of accounts. Titles above its header, and empty rows, get no password."""

    def __init__(self, sheet: Sheet, has_header: bool | None, column: str | None) -> None:
        self._sheet = sheet
        filled = {at: row for at, row in enumerate(sheet.rows) if any(map(str.strip, row))}
        if has_header is False and column is not None:
            raise Invalid("--column names a heading, so it cannot go with --no-header")
        self._header = -1 if has_header is False else header_row(filled, bool(has_header), column)
        accounts = [at for at in filled if at > self._header]
        if not accounts:
            raise Invalid("the file has no rows" + " below its header" * bool(filled))
        own = password_column(sheet.rows[self._header], column) if self._header >= 0 else None
        self._column = max(map(len, sheet.rows)) if own is None else own
        if self._column * len(accounts) > MAX_CELLS:
            raise TooLarge(f"the table has over {MAX_CELLS:,} cells")
        self._kept = {at: cell for at in accounts if (cell := self._cell(at)).strip()}
        self._words = {at: words_of(filled[at]) for at in accounts if at not in self._kept}
        if not self._words:
            raise Invalid(f"row {accounts[0] + 1} has a password already, and so has every other")
        # An apostrophe would change such a password, and without one the table is unsafe to open.
        if unsafe := [at for at, password in self._kept.items() if is_formula(password)]:
            raise Invalid(
                f"row {unsafe[0] + 1} has a password that a spreadsheet would run; empty that cell"
            )

    def with_passwords(self, generator: Generator) -> Sheet:
        """The table with its column filled.

        A password that does not suit its row is drawn again, which is how demands are met too.
        """
        draws, tries = _endless(generator), _TRIES_PER_ROW * len(self._words) + 10_000
        cells: dict[int, str] = {}
        taken, room = set(self._kept.values()), MAX_PASSWORD_CHARACTERS
        for at, words in self._words.items():
            for password in islice(draws, tries):
                if password not in taken and _suits(password, words):
                    break
            else:
                raise Invalid(f"row {at + 1}: {_why_none_suits(next(draws), taken)}")
            if (room := room - len(password)) < 0:
                raise TooLarge(
                    f"the passwords have over {MAX_PASSWORD_CHARACTERS:,} characters in all;"
                    " split the table"
                )
            taken.add(password)
            cells[at] = password
        if self._header >= 0:
            cells[self._header] = self._cell(self._header) or COLUMN
        rows = [self._filled(row, cells.get(at)) for at, row in enumerate(self._sheet.rows)]
        return replace(self._sheet, rows=rows)

    def min_entropy_bits(self, generator: Generator) -> float:
        """A lower bound for each new password, against one who knows all the rest of the table.

        The share of draws that suits the worst row comes from a sample, and errs low.
        """
        sample = [each for each in islice(_endless(generator), _SAMPLE) if not _is_altered(each)]
        suiting = len(sample) - most_holding(sample, self._words.values())
        # This angle has the same standard deviation whatever the share is.
        angle = math.asin(math.sqrt(suiting / _SAMPLE)) - _STANDARD_DEVIATIONS / 2 / _SAMPLE**0.5
        others = len(self._words) + len(set(self._kept.values())) - 1
        left = math.sin(max(angle, 0)) ** 2 - others * 2**-generator.min_entropy_bits
        if left <= 0:
            return 0
        bits = generator.min_entropy_bits + math.log2(left)
        # Each later row had to avoid this row's password, which tells a little about it.
        return max(0, bits - (len(self._words) - 1) * math.log2(1 + 2**-bits))

    def warnings(self) -> Iterator[str]:
        rows = self._sheet.rows
        if any("".join(row).strip() for row in rows[: max(self._header, 0)]):
            yield f"header: row {self._header + 1} is the header, so none above it has a password."
        if self._kept:
            yield (
                f"kept: {len(self._kept):,} rows, from row {min(self._kept) + 1} on, had a password"
                " already. Those are unchanged, and were not checked."
            )
        if formulas := [at for at, row in enumerate(rows) if any(map(is_formula, row))]:
            yield (
                f"formulas: {len(formulas):,} rows, from row {formulas[0] + 1} on, have a cell that"
                " a spreadsheet would run. Each such cell now starts with an apostrophe."
            )

    def _cell(self, at: int) -> str:
        return "".join(self._sheet.rows[at][self._column : self._column + 1])

    def _filled(self, row: list[str], cell: str | None) -> list[str]:
        if cell is None:
            return row
        before = row[: self._column] + [""] * (self._column - len(row))
        return [*before, cell, *row[self._column + 1 :]]


def _strong_enough(
    roster: Roster, generator: Generator, min_bits: float, stronger: Callable[[float], Generator]
) -> tuple[Generator, float]:
    """A generator that leaves every row `min_bits`, and what it does leave.

    A design is asked for more, and the new one is then measured in its turn.
    """
    for _ in range(_MOST_DESIGNS):
        bits = roster.min_entropy_bits(generator)
        if bits >= min_bits:
            return generator, bits
        try:
            generator = stronger(generator.min_entropy_bits + min_bits - bits + 0.01)
        except Invalid:
            break
    raise Invalid(
        f"min_bits: keeping out a row's words and the other rows' passwords leaves a proven"
        f" {shown(bits)} bits, short of {min_bits:g}"
    )


def _endless(generator: Generator) -> Iterator[str]:
    while True:
        yield from generator.draw(max(1, min(_BATCH, generator.max_count)))


def _suits(password: str, words: tuple[str, ...]) -> bool:
    return not any(map(plain(password).__contains__, words)) and not _is_altered(password)


def _is_altered(password: str) -> bool:
    return spreadsheet_alters(password) and not _SHOWN_AS_TYPED.fullmatch(password)


def _why_none_suits(example: str, taken: set[str]) -> str:
    if example in taken:
        return "the recipe has too few passwords to give every row its own"
    if _is_altered(example):
        return "a spreadsheet would run or alter this recipe's passwords; start them with a word"
    return "this recipe's passwords hold a word of the row"
