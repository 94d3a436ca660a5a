"""What a server holds in order to score."""

from dataclasses import dataclass
from functools import cached_property

from app.keystrokes.evidence import Scorer
from app.keystrokes.text.scorer import TextScorer
from app.services.typists.crowds import Crowds


@dataclass
class Models:
    password: Scorer
    text: TextScorer

    @cached_property
    def crowds(self) -> Crowds:
        return Crowds(self.text)
