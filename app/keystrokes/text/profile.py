"""One user's typed texts on one input."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import islice

import numpy as np

from app.keystrokes.sample import Floats, Timings
from app.keystrokes.screening import repeats
from app.keystrokes.sources import REQUIRED_SAMPLES, Source, dispensable, typed_on
from app.keystrokes.text.scorer import TextScorer, TypedText

MAX_TEXTS = 20
# A full profile spares this many texts from each of its latest sources.
SPARED_TEXTS, SPARED_SOURCES = 4, 4


@dataclass
class KeptText:
    """`summary` only saves time. It is None until the model has seen the text."""

    typed: TypedText
    source: Source
    summary: Floats | None = None


@dataclass
class TextProfile:
    """`texts` are oldest first, and their summaries are those of the model `version`."""

    texts: list[KeptText] = field(default_factory=list)
    version: str = ""
    used_at: float = 0.0

    @property
    def ready(self) -> bool:
        return len(self.texts) >= REQUIRED_SAMPLES

    def has(self, typed: TypedText) -> bool:
        as_long = [it.typed.timings for it in self.texts if len(it.typed.text) == len(typed.text)]
        return repeats(typed.timings, np.array(as_long))

    def add(self, texts: Sequence[KeptText], now: float) -> list[Timings]:
        """Returns the timings of the texts that made room."""
        self.texts, self.used_at = [*self.texts, *texts], now
        sources = [each.source for each in self.texts]
        excess = max(len(sources) - MAX_TEXTS, 0)
        return self._drop(list(islice(dispensable(sources, SPARED_TEXTS, SPARED_SOURCES), excess)))

    def unlearn(self, unwanted: Callable[[Timings, Source], bool]) -> list[Timings]:
        """Returns the timings of the texts that left."""
        texts = enumerate(self.texts)
        return self._drop([at for at, each in texts if unwanted(each.typed.timings, each.source)])

    def template(self, scorer: TextScorer, device_id: str | None) -> Floats:
        """How the user types, on this device above all."""
        sources = [each.source for each in self.texts]
        return scorer.template(self._summaries(scorer), typed_on(sources, device_id))

    def usual_template(self, scorer: TextScorer) -> Floats:
        """What others are ranked against: the user as they are scored on their latest device."""
        return self.template(scorer, self.texts[-1].source.device_id)

    def _summaries(self, scorer: TextScorer) -> Floats:
        """Makes those that are missing, or are another model's. So no model needs an enrolment."""
        current = self.version == scorer.version
        if missing := [each for each in self.texts if each.summary is None or not current]:
            made = scorer.summarise([each.typed for each in missing])
            for each, summary in zip(missing, made, strict=True):
                each.summary = summary
        self.version = scorer.version
        # As they are stored, so that a score is the same before and after.
        return np.array([each.summary for each in self.texts], np.float16).astype(np.float32)

    def _drop(self, places: list[int]) -> list[Timings]:
        leaving = [self.texts[at].typed.timings for at in places]
        self.texts = [each for at, each in enumerate(self.texts) if at not in places]
        return leaving
