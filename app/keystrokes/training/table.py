"""The project's own table of recorded typing: one row for each key press."""

from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Self, cast, get_args

import numpy as np
import pyarrow as pa
import pyarrow.csv
from numpy.typing import NDArray

from app.errors import Invalid
from app.keystrokes.sample import Input
from app.keystrokes.training.columns import Columns, Numbers, Texts, read_columns

# A spreadsheet runs a cell that starts with one of these, or drops its apostrophe.
SPREADSHEET_TRIGGERS = ("=", "+", "-", "@", "\t", "\r", "'")


@dataclass(frozen=True)
class Table:
    """Columns of equal length. Rows run by typist, then by sample, then in order of pressing.

    `sample` numbers a typist's typings from the earliest. `key` is one character, `Backspace`,
    `Enter` or `Other`. `up_ms` is NaN where no release was seen. `session` names the sitting.
    `phrase` names the text, for a table that withholds its keys. `group` names a kind of typist
    whose error rates are to be reported apart.
    """

    typist: Texts
    sample: NDArray[np.int64]
    key: Texts
    down_ms: Numbers
    up_ms: Numbers
    input: Texts | None = None
    session: Texts | None = None
    phrase: Texts | None = None
    group: Texts | None = None

    def __len__(self) -> int:
        return len(self.key)

    def input_at(self, row: int) -> Input:
        return "keyboard" if self.input is None else cast(Input, self.input[row])

    def spans(self) -> list[slice]:
        """The rows of each sample."""
        changes = (self.typist[1:] != self.typist[:-1]) | (self.sample[1:] != self.sample[:-1])
        edges = [0, *(np.flatnonzero(changes) + 1).tolist(), len(self)]
        return [slice(start, stop) for start, stop in pairwise(edges) if stop > start]

    def groups(self) -> dict[str, str]:
        """Each typist's `group`, if the table has any."""
        return {} if self.group is None else dict(zip(self.typist, self.group, strict=True))

    def take(self, rows: NDArray[np.intp] | NDArray[np.bool_]) -> Self:
        """The given rows, as a table."""
        taken = {name: column[rows] for name, column in vars(self).items() if column is not None}
        return type(self)(**taken)

    def in_order(self) -> Self:
        """Sorted as the class promises, with typists in order of first appearance."""
        return self.take(np.lexsort((self.down_ms, self.sample, numbered(self.typist)[1])))


def repeated(text: str, rows: int) -> Texts:
    """A column that holds one shared string."""
    return np.array([text], dtype=object).repeat(rows)


def read_table(path: Path) -> Table:
    """Reads a CSV file with `typist,sample,key,down_ms,up_ms`, and any of `Table`'s other columns.

    Raises Invalid with the line and column of the first fault.
    """
    columns = read_columns(
        path,
        ["typist", "sample", "key", "down_ms", "up_ms"],
        optional=["input", "session", "phrase", "group"],
    )
    down_ms, up_ms = columns.numbers("down_ms"), columns.numbers("up_ms", required=False)
    columns.refuse(up_ms < down_ms, "up_ms", "is before down_ms; leave it empty if it is unknown")
    return Table(
        typist=_unescaped(columns.texts("typist")),
        sample=columns.integers("sample"),
        key=_unescaped(columns.texts("key")),
        down_ms=down_ms,
        up_ms=up_ms,
        input=_inputs(columns) if "input" in columns else None,
        session=_unescaped(columns.texts("session")) if "session" in columns else None,
        phrase=_unescaped(columns.texts("phrase")) if "phrase" in columns else None,
        group=_unescaped(columns.texts("group", required=False)) if "group" in columns else None,
    ).in_order()


def write_table(table: Table, path: Path) -> None:
    """Writes CSV that is safe to open in a spreadsheet: the key `=` is written as `'=`.

    Raises Invalid if the file cannot be written, and then leaves an earlier one as it was.
    """
    cells = {
        name: _escaped(column) if column.dtype == object else pa.array(column, from_pandas=True)
        for name, column in vars(table).items()
        if column is not None
    }
    draft = path.with_name(f"{path.name}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("wb") as file:
            file.write(f"{','.join(cells)}\n".encode())
            options = pyarrow.csv.WriteOptions(include_header=False)
            pyarrow.csv.write_csv(pa.table(cells), file, options)
        draft.replace(path)
    except OSError as error:
        if draft.exists():
            draft.unlink()
        raise Invalid(f"{path}: {error.strerror or error}") from None


def _inputs(columns: Columns) -> Texts:
    distinct, codes = numbered(columns.texts("input"))
    inputs = np.array([text.lower() for text in distinct], dtype=object)
    unknown = ~np.isin(inputs, get_args(Input))
    columns.refuse(unknown[codes], "input", "is not keyboard, keypad or touch")
    return inputs[codes]


def numbered(texts: Texts) -> tuple[list[str], NDArray[np.intp]]:
    """The distinct texts in order of first appearance, and each row's index among them."""
    encoded = pa.array(texts, pa.large_string()).dictionary_encode()
    return encoded.dictionary.tolist(), encoded.indices.to_numpy().astype(np.intp)


def _escaped(texts: Texts) -> pa.Array:
    distinct, codes = numbered(texts)
    safe = [f"'{text}" if text.startswith(SPREADSHEET_TRIGGERS) else text for text in distinct]
    return pa.DictionaryArray.from_arrays(codes, pa.array(safe, pa.string()))


def _unescaped(texts: Texts) -> Texts:
    distinct, codes = numbered(texts)
    plain = [text.removeprefix("'") or text for text in distinct]
    return np.array(plain, dtype=object)[codes]
