"""The CMU benchmark (Killourhy and Maxion, 2009): one password, 50 times a day for 8 days."""

from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from app.keystrokes.training.columns import Columns, Numbers, read_columns
from app.keystrokes.training.table import Table, repeated

NAMES = ["period", "t", "i", "e", "five", "Shift.r", "o", "a", "n", "l", "Return"]
KEYS = [*".tie5Roanl", "Enter"]
HOLDS = [f"H.{name}" for name in NAMES]
INTERVALS = [f"DD.{first}.{second}" for first, second in pairwise(NAMES)]
DAYS, REPETITIONS_A_DAY = 8, 50


def read_cmu(source: Path) -> Table:
    """Reads `DSL-StrongPasswordData.csv`. Samples are numbered 1 to 400, and sessions 1 to 8."""
    columns = read_columns(source, ["subject", "sessionIndex", "rep", *HOLDS, *INTERVALS])
    typists = columns.texts("subject")
    days = _ordinals(columns, "sessionIndex", DAYS)
    repetitions = _ordinals(columns, "rep", REPETITIONS_A_DAY)
    samples = (days - 1) * REPETITIONS_A_DAY + repetitions
    columns.refuse(_seen_before(list(zip(typists, samples, strict=True))), "rep", "comes twice")

    down_ms = np.pad(_milliseconds(columns, INTERVALS), ((0, 0), (1, 0))).cumsum(axis=1)
    up_ms = down_ms + _milliseconds(columns, HOLDS)
    return Table(
        typist=typists.repeat(len(KEYS)),
        sample=samples.repeat(len(KEYS)),
        key=np.tile(np.array(KEYS, dtype=object), len(typists)),
        down_ms=down_ms.round(3).ravel(),
        up_ms=up_ms.round(3).ravel(),
        input=repeated("keyboard", down_ms.size),
        session=days.astype(str).astype(object).repeat(len(KEYS)),
    ).in_order()


def _ordinals(columns: Columns, name: str, last: int) -> NDArray[np.int64]:
    numbers = columns.integers(name)
    columns.refuse((numbers < 1) | (numbers > last), name, f"is not between 1 and {last}")
    return numbers


def _milliseconds(columns: Columns, names: list[str]) -> Numbers:
    seconds = [columns.numbers(name) for name in names]
    for name, column in zip(names, seconds, strict=True):
        columns.refuse(column < 0, name, "is negative")
    return np.column_stack(seconds) * 1000


def _seen_before(labels: list[tuple[str, int]]) -> NDArray[np.bool_]:
    first: dict[tuple[str, int], int] = {}
    return np.array([first.setdefault(label, row) != row for row, label in enumerate(labels)])
