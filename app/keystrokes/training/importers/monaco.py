"""Monaco and Tappert's ten-digit number, typed on a numeric keypad and on a touch screen."""

from pathlib import Path

import numpy as np

from app.keystrokes.training.columns import read_columns
from app.keystrokes.training.importers.common import table_keys
from app.keystrokes.training.table import Table, repeated

SPECIAL_KEYS = {"enter": "Enter"} | {f"numpad_{digit}": str(digit) for digit in range(10)}


def read_monaco(source: Path) -> Table:
    """Reads either file, and tells them apart by the key names. Samples are numbered from 1."""
    columns = read_columns(source, ["user", "session", "keyname", "timepress", "timerelease"])
    names = columns.texts("keyname")
    down_ms, up_ms = columns.numbers("timepress"), columns.numbers("timerelease", required=False)
    on_keypad = any(name.startswith("numpad_") for name in names)
    return Table(
        typist=columns.texts("user"),
        sample=columns.integers("session") + 1,
        key=table_keys(names, SPECIAL_KEYS),
        down_ms=down_ms,
        up_ms=np.where(up_ms >= down_ms, up_ms, np.nan),
        input=repeated("keypad" if on_keypad else "touch", len(names)),
    ).in_order()
