"""EmoSurv (Maalej and Kallel, 2020): fixed and free text, typed in several moods."""

from collections import Counter
from pathlib import Path

import numpy as np

from app.keystrokes.training.columns import read_columns
from app.keystrokes.training.importers.common import csv_files, joined, table_keys
from app.keystrokes.training.table import Table

SPECIAL_KEYS = {
    r"\b": "Backspace",
    r"\u0008": "Backspace",
    r"\r": "Enter",
    r"\u000d": "Enter",
    r"\u000D": "Enter",
    r"\u0010": "Shift",
    r"\u0014": "CapsLock",
}
# A duration with one end missing shows as a date: some 1e12 ms, of either sign.
LONGEST_REAL_MS = 1e9


def read_emosurv(source: Path) -> Table:
    """Reads either typing file, or a folder that holds just those.

    A sample is one typist's text in one mood. A spreadsheet ruined the published clock columns, so
    times are rebuilt from `D1D2` and `D1U1`, and a new sample starts wherever `D1D2` is unknown.
    """
    samples_so_far: Counter[str] = Counter()
    return joined([_read_file(path, samples_so_far) for path in csv_files(source)])


def _read_file(path: Path, samples_so_far: Counter[str]) -> Table:
    columns = read_columns(path, ["userId", "emotionIndex", "keyCode", "D1U1", "D1D2"])
    typists, moods = columns.texts("userId"), columns.texts("emotionIndex")
    to_next_ms = columns.numbers("D1D2", required=False)
    hold_ms = columns.numbers("D1U1", required=False)

    samples, down_ms = np.empty(len(typists), dtype=np.int64), np.empty(len(typists))
    upcoming: dict[tuple[str, str], tuple[int, float]] = {}
    for row, text in enumerate(zip(typists, moods, strict=True)):
        if text not in upcoming:
            samples_so_far[typists[row]] += 1
        samples[row], down_ms[row] = upcoming.pop(text, (samples_so_far[typists[row]], 0.0))
        if abs(to_next_ms[row]) < LONGEST_REAL_MS:
            upcoming[text] = (samples[row], down_ms[row] + to_next_ms[row])

    released = (hold_ms >= 0) & (hold_ms < LONGEST_REAL_MS)
    return Table(
        typist=typists,
        sample=samples,
        key=table_keys(columns.texts("keyCode", required=False), SPECIAL_KEYS),
        down_ms=down_ms,
        up_ms=np.where(released, down_ms + hold_ms, np.nan),
        session=moods,
    )
