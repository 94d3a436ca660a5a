"""A table's free text as the any-text model takes it: each typist's samples, with their letters."""

from collections.abc import Sequence

import numpy as np

from app.keystrokes.sample import INTERVAL, Input
from app.keystrokes.text.scorer import TypedText
from app.keystrokes.training.table import Table, numbered

# Each typist's samples, oldest first.
Writers = dict[str, list[TypedText]]


def writers_of(table: Table) -> dict[Input, Writers]:
    """A key that makes no character is dropped, and breaks the rhythm as a correction does."""
    names, key = numbered(table.key)
    is_character = np.array([len(name) == 1 for name in names], bool)[key]
    intervals = np.diff(table.down_ms, prepend=np.nan)
    intervals[1:][~is_character[:-1]] = np.nan
    timings = np.stack([table.up_ms - table.down_ms, intervals], dtype=np.float32)
    found: dict[Input, Writers] = {}
    for span in table.spans():
        kept = is_character[span]
        whole = TypedText("".join(table.key[span][kept]), timings[:, span][:, kept])
        if whole.text:
            input = "keyboard" if table.input is None else table.input[span.start]
            samples = found.setdefault(input, {}).setdefault(table.typist[span.start], [])
            samples.append(cut(whole, 0, len(whole.text)))
    return found


def cut(typed: TypedText, start: int, keys: int) -> TypedText:
    """`keys` keys from `start` on, as a text of their own."""
    timings = typed.timings[:, start : start + keys].copy()
    timings[INTERVAL, :1] = np.nan
    return TypedText(typed.text[start : start + keys], timings)


def runs_of(typed: TypedText, count: int, keys: int) -> list[TypedText]:
    """`count` runs of `keys` keys, spread evenly from the text's start to its end."""
    starts = np.linspace(0, len(typed.text) - keys, count).astype(int)
    return [cut(typed, start, keys) for start in starts.tolist()]


def joined(samples: Sequence[TypedText]) -> TypedText:
    texts, timings = zip(*samples, strict=True)
    return TypedText("".join(texts), np.concatenate(timings, axis=1))
