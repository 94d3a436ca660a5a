"""KLiCKe (Tian, Crossley and Van Waes, 2025): one essay by each typist."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet

from app.errors import Invalid
from app.keystrokes.training.columns import Numbers, Texts, read_columns
from app.keystrokes.training.importers.common import MODIFIERS, csv_files, joined, table_keys
from app.keystrokes.training.table import Table, repeated

SPECIAL_KEYS = {"Space": " ", "Backspace": "Backspace"} | {name: name for name in MODIFIERS}


def read_klicke(source: Path) -> Table:
    """Reads the condensed `.parquet`, one published CSV file, or a folder of those."""
    if source.suffix.lower() == ".parquet":
        return _read_condensed(source)
    return joined([_read_published(path) for path in csv_files(source)])


def _read_published(path: Path) -> Table:
    columns = read_columns(path, ["DownTime", "UpTime", "DownEvent"])
    keys = table_keys(columns.texts("DownEvent", required=False), SPECIAL_KEYS)
    up_ms = columns.numbers("UpTime", required=False)
    return _essays(repeated(path.stem, len(keys)), keys, columns.numbers("DownTime"), up_ms)


def _read_condensed(path: Path) -> Table:
    names = ["typist", "key", "down_ms", "hold_ms"]
    try:
        cells = pyarrow.parquet.read_table(path, columns=names)
        down_ms, hold_ms = (cells[name].cast(pa.float64()).to_numpy() for name in names[2:])
        typists, keys = (_texts(cells[name]) for name in names[:2])
    except FileNotFoundError:
        raise Invalid(f"{path}: No such file or directory") from None
    except (OSError, pa.ArrowException):
        raise Invalid(f"{path}: expected a Parquet file with {', '.join(names)}") from None
    for name in names[:3]:
        if cells[name].null_count:
            raise Invalid(f"{path}: column {name} has empty cells")
    return _essays(typists, keys, down_ms, down_ms + hold_ms).in_order()


def _texts(column: pa.ChunkedArray) -> Texts:
    encoded = column.cast(pa.string()).combine_chunks().dictionary_encode(null_encoding="encode")
    texts: Texts = np.array(encoded.dictionary.tolist(), dtype=object)[encoded.indices.to_numpy()]
    return texts


def _essays(typists: Texts, keys: Texts, down_ms: Numbers, up_ms: Numbers) -> Table:
    return Table(
        typist=typists,
        sample=np.ones(len(keys), dtype=np.int64),
        key=keys,
        down_ms=down_ms,
        up_ms=np.where(up_ms >= down_ms, up_ms, np.nan),
    )
