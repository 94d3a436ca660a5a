"""KLiCKe (Tian, Crossley and Van Waes, 2025): one essay by each typist."""

from pathlib import Path

import numpy as np

from app.keystrokes.training.columns import read_columns
from app.keystrokes.training.importers.common import MODIFIERS, csv_files, joined, table_keys
from app.keystrokes.training.importers.condensed import read_condensed
from app.keystrokes.training.table import Table, repeated

SPECIAL_KEYS = {"Space": " ", "Backspace": "Backspace"} | {name: name for name in MODIFIERS}


def read_klicke(source: Path) -> Table:
    """Reads the condensed `.parquet`, one published CSV file, or a folder of those."""
    if source.suffix.lower() == ".parquet":
        return read_condensed(source, has_samples=False)
    return joined([_read_published(path) for path in csv_files(source)])


def _read_published(path: Path) -> Table:
    columns = read_columns(path, ["DownTime", "UpTime", "DownEvent"])
    keys = table_keys(columns.texts("DownEvent", required=False), SPECIAL_KEYS)
    down_ms, up_ms = columns.numbers("DownTime"), columns.numbers("UpTime", required=False)
    return Table(
        typist=repeated(path.stem, len(keys)),
        sample=np.ones(len(keys), dtype=np.int64),
        key=keys,
        down_ms=down_ms,
        up_ms=np.where(up_ms >= down_ms, up_ms, np.nan),
    )
