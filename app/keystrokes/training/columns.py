"""Named columns out of a delimited text file, with errors that name the line and the column."""

import csv
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import webencodings
from numpy.typing import NDArray

from app.errors import Invalid

Texts = NDArray[np.object_]
Numbers = NDArray[np.float64]

HEADER_SEARCH_BYTES = 65_536
NUMBER = r"^[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d{1,2})?$"
NO_VALUE = ["", "NA", "N/A", "NaN", "nan", "null", "NULL"]


@dataclass(frozen=True)
class Columns:
    """The wanted columns of a file, as text, less its empty rows."""

    path: Path
    cells: pa.Table
    lines: NDArray[np.intp]
    delimiter: str

    def __contains__(self, name: str) -> bool:
        return name in self.cells.column_names

    def texts(self, name: str, *, required: bool = True) -> Texts:
        """A column of `str` in NFC, trimmed unless it is all blanks, as a typed space is."""
        distinct, codes = self._distinct(name)
        composed = (unicodedata.normalize("NFC", text) for text in distinct)
        texts = np.array([text.strip() or text[:1] for text in composed], dtype=object)
        if required:
            self.refuse((texts == "")[codes], name, "is empty")
        return texts[codes]

    def numbers(self, name: str, *, required: bool = True) -> Numbers:
        """A column of finite numbers, with NaN for empty cells unless they are `required`."""
        cells = pc.utf8_trim_whitespace(self.cells[name])
        empty = pc.is_in(cells, pa.array(NO_VALUE)).to_numpy()
        if required:
            self.refuse(empty, name, "has no value")
        if not pc.all(pc.or_(pc.ascii_is_decimal(cells), empty)).as_py():
            self.refuse(~(_match(cells, NUMBER) | empty), name, "is not a number, such as 1234.5")
            # Where the comma separates cells, the point is the decimal mark.
            for mark in "," if self.delimiter == "," else ",.":
                self._refuse_thousands(cells, name, mark)
            cells = pc.replace_substring(cells, ",", ".")
        return np.array(pc.if_else(empty, "nan", cells).cast(pa.float64()))

    def integers(self, name: str) -> NDArray[np.int64]:
        numbers = self.numbers(name)
        self.refuse((numbers % 1 != 0) | (np.abs(numbers) > 2**53), name, "is not a whole number")
        return numbers.astype(np.int64)

    def refuse(self, wrong: NDArray[np.bool_], name: str, fault: str) -> None:
        """Raises Invalid at the first row where `wrong` holds."""
        if wrong.any():
            raise Invalid(f"{self.path}, line {self.lines[wrong.argmax()]}: {name} {fault}")

    def _refuse_thousands(self, cells: pa.ChunkedArray, name: str, mark: str) -> None:
        """`1,234` is a fraction only if the column has another that cannot be read otherwise."""
        if not pc.any(pc.match_substring(cells, mark)).as_py():
            return
        doubtful = _match(cells, rf"^[+-]?[1-9]\d{{0,2}}[{mark}]\d{{3}}$")
        if not (_match(cells, rf"[{mark}]\d+$") & ~doubtful).any():
            fault = f"may have `{mark}` as a thousands separator; save the numbers without one"
            self.refuse(doubtful, name, fault)

    def _distinct(self, name: str) -> tuple[list[str], NDArray[np.int32]]:
        encoded = self.cells[name].combine_chunks().dictionary_encode()
        return encoded.dictionary.tolist(), encoded.indices.to_numpy()


def read_columns(path: Path, required: Sequence[str], optional: Sequence[str] = ()) -> Columns:
    """Reads columns by name, in any order and case, separated by commas, semicolons or tabs.

    Raises Invalid if the file cannot be read, lacks a `required` column or has no rows.
    """
    try:
        content = webencodings.decode(path.read_bytes(), "utf-8", "backslashreplace")[0].encode()
    except OSError as error:
        raise Invalid(f"{path}: {error.strerror or error}") from None
    header_line, delimiter, header = _find_header(path, content, required)
    wanted = [name for name in (*required, *optional) if name.lower() in header]
    for name in wanted:
        if header.count(name.lower()) > 1:
            raise Invalid(f"{path}, line {header_line}: two columns are named {name}")
    places = [str(header.index(name.lower())) for name in wanted]
    cells, lines = _read_cells(path, content, header_line, delimiter, len(header), places)
    filled = np.any([pc.binary_length(column).to_numpy() > 0 for column in cells.columns], axis=0)
    if not filled.any():
        raise Invalid(f"{path}: there are no rows under the header")
    return Columns(path, cells.filter(filled).rename_columns(wanted), lines[filled], delimiter)


def _match(cells: pa.ChunkedArray, pattern: str) -> NDArray[np.bool_]:
    return np.asarray(pc.match_substring_regex(cells, pattern))


def _find_header(path: Path, content: bytes, required: Sequence[str]) -> tuple[int, str, list[str]]:
    """The line number, delimiter and lower-cased names of the first line that names the columns."""
    missing = list(required)
    for number, line in enumerate(content[:HEADER_SEARCH_BYTES].splitlines(), start=1):
        for delimiter in ",;\t":
            cells = next(csv.reader([line.decode(errors="replace")], delimiter=delimiter))
            header = [cell.strip().lower() for cell in cells]
            missing = min(missing, [n for n in required if n.lower() not in header], key=len)
            if not missing:
                return number, delimiter, header
    raise Invalid(
        f"{path}: no header line names {', '.join(missing[:6])}; "
        "expected a CSV file with these columns"
    )


def _read_cells(
    path: Path, content: bytes, skip: int, delimiter: str, width: int, places: list[str]
) -> tuple[pa.Table, NDArray[np.intp]]:
    """The cells at `places` after line `skip`, and the line number of each row."""
    ragged_lines: list[int] = []
    blank_lines: list[int] = []

    def note_ragged(row: pyarrow.csv.InvalidRow) -> str:
        if row.text.isspace():
            blank_lines.append(row.number)
            return "skip"
        ragged_lines.append(row.number)
        return "error"

    try:
        cells = pyarrow.csv.read_csv(
            pa.BufferReader(content),
            # Only a single thread knows line numbers.
            pyarrow.csv.ReadOptions(
                use_threads=False, skip_rows=skip, column_names=list(map(str, range(width)))
            ),
            pyarrow.csv.ParseOptions(
                delimiter=delimiter,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=note_ragged,
            ),
            pyarrow.csv.ConvertOptions(
                include_columns=places, column_types=dict.fromkeys(places, pa.string())
            ),
        )
    except pa.ArrowInvalid:
        # Arrow's own message quotes the row, and with it the timings.
        if ragged_lines:
            fault = f"line {ragged_lines[0]}: the row does not have the header's {width} cells"
            raise Invalid(f"{path}, {fault}") from None
        raise Invalid(f"{path}: no rows of CSV could be read under the header") from None
    lines = np.arange(len(cells) + len(blank_lines)) + skip + 1
    return cells, lines[~np.isin(lines, blank_lines)]
