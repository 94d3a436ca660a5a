"""What deciding asks of the any-text model. Nothing here imports torch."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from app.keystrokes.evidence import Evidence
from app.keystrokes.sample import Floats, Input, Timings

NOBODY: Floats = np.empty((0, 0), np.float32)


class TypedText(NamedTuple):
    """`timings` is `[2, key]`, with one key for each character of `text`."""

    text: str
    timings: Timings


class TextScorer(Protocol):
    """A *summary* is a flat array that says how one text was typed, and may be kept as float16.

    A *template* is a flat array that says how one person types, and may be kept as float16 too.
    Both are of use only to a model with the same `version`.
    """

    @property
    def version(self) -> str:
        """Changes with the weights."""

    def summarise(self, typed: Sequence[TypedText]) -> Floats:
        """`[text, number]`: each text's summary."""

    def template(self, summaries: Floats, same_device: NDArray[np.bool_]) -> Floats:
        """Joins a person's summaries, oldest first, leaning on those from one device."""

    def crowd(self, templates: Floats) -> Floats:
        """`[person, number]`: templates in the form that `weigh` is quickest with."""

    def weigh(self, input: Input, template: Floats, summary: Floats, crowd: Floats) -> Evidence:
        """The evidence that the template's owner typed the summary's text.

        Its `rank` is among the rows of `crowd`, which may be `NOBODY`.
        """
