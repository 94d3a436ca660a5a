"""Small made-up tables of recorded typing, and timings as the model takes them."""

import numpy as np

from app.keystrokes.sample import Sample, timings_of
from app.keystrokes.training.table import Table
from tests.support.hands import Hand
from tests.support.writers import Writer

TEXT = "the rain in the north set in then "


def timings(samples):
    return np.stack([timings_of(Sample(**sample)) for sample in samples])


def fixed_table(typists=6, samples=20, phrase="watchword7", input="keyboard"):
    """Everyone types one phrase, each at a pace and with a rhythm of their own."""
    rows = []
    for typist in range(typists):
        hand = Hand(typist, len(phrase), hold_ms=60 + 9 * typist, interval_ms=130 + 25 * typist)
        for number in range(1, samples + 1):
            for key, times in zip(phrase, hand.sample()["keys"], strict=True):
                rows.append((f"t{typist}", number, key, times["down"], times["up"], input))
    return table_of(rows)


def essay_table(typists=6, repeats=12):
    """Everyone types one long text, once."""
    rows = []
    for typist in range(typists):
        hand = Hand(typist, len(TEXT), hold_ms=60 + 9 * typist, interval_ms=130 + 25 * typist)
        start_ms = 0
        for _ in range(repeats):
            for key, times in zip(TEXT, hand.sample()["keys"], strict=True):
                down_ms, up_ms = start_ms + times["down"], start_ms + times["up"]
                rows.append((f"t{typist}", 1, key, down_ms, up_ms, "keyboard"))
            start_ms = down_ms
    return table_of(rows)


def sentence_table(typists=6, sentences=15):
    """Everyone types sentences of their own."""
    rows = []
    for typist in range(typists):
        writer = Writer(typist)
        for number in range(sentences):
            text = writer.sentence()
            for key, times in zip(text, writer.sample(text)["keys"], strict=True):
                rows.append((f"t{typist}", number, key, times["down"], times["up"], "keyboard"))
    return table_of(rows)


def table_of(rows):
    """From (typist, sample, key, down_ms, up_ms, input) tuples."""
    kinds = (object, np.int64, object, float, float, object)
    return Table(*map(np.array, zip(*rows, strict=True), kinds))
