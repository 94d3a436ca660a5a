"""Made-up people who can type any text, each with habits of their own."""

import numpy as np

from app.keystrokes.sample import Sample, timings_of
from app.keystrokes.text.scorer import TypedText
from tests.support.hands import as_sample

_WORDS = """the a and to of in that with over under near behind quiet green little golden patient
clever warm early otter heron farmer painter sailor garden river window market station letter
carries finds watches follows brings counts paints shares three seven many some their morning
winter together slowly there should would people other"""
_KINDS_OF_KEY = 32


class Writer:
    """Has a pace, a hold for each key and an interval for each pair, and strays a little."""

    def __init__(self, seed, input="keyboard"):
        self.rng, self.input = np.random.default_rng([seed, 2]), input
        habit, keys = self.rng.lognormal, _KINDS_OF_KEY
        self.holds = 100 * habit(0, 0.22) * habit(0, 0.2, keys)
        from_key, to_key = habit(0, 0.2, (keys, 1)), habit(0, 0.2, keys)
        self.intervals = 170 * habit(0, 0.25) * from_key * to_key * habit(0, 0.25, (keys, keys))
        self.unsteadiness = habit(0, 0.15, 2) * [0.11, 0.2]

    def sample(self, text, **fields):
        keys = np.array([ord(character) % _KINDS_OF_KEY for character in text])
        holds, intervals = self.rng.lognormal(0, self.unsteadiness, (len(text), 2)).T
        down = (self.intervals[np.roll(keys, 1), keys] * intervals).cumsum()
        up = down + self.holds[keys] * holds
        return as_sample(down.round(1), up.round(1), **{"input": self.input} | fields)

    def sentence(self, length=60):
        return (
            " ".join(self.rng.choice(_WORDS.split(), length))[:length].rstrip().ljust(length, "s")
        )

    def typed(self, text=None):
        """A text, by default a fresh sentence, as the model takes it."""
        text = text or self.sentence()
        return TypedText(text, timings_of(Sample.model_validate(self.sample(text))))
