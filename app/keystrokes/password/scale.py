"""From the network's score to evidence: the ratio of two normals, the owners' and the others'."""

import math
from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from app.keystrokes.evidence import IMPOSTOR_Z, Scores

# The evidence at which the default prior, 0.6, reaches the default threshold, 0.5.
DEFAULT_BAR = math.log(0.4 / 0.6)
# In deviations of a normal: where its top tenth and its top hundredth start.
_TOP_TENTH, _TOP_HUNDREDTH = 1.2816, 2.3263
# The defaults aim to let in 9% of others, since a few dozen typists fix that share only roughly.
_LUCK_TO_PASS = 1.3408
# Nor can they vouch for longer odds than about 20,000 to 1.
_STRONGEST = 10.0


class Scale(NamedTuple):
    """How owners and others score on one kind of sample.

    The others' scores lean to the left, so their lucky end is measured and not taken from the
    normal: `top_tenth` and `top_hundredth` say how far above their mean those shares of them start.
    `worst_tenth` is a careful `top_tenth`, which holds at every stage of a profile's life.
    `caution` is taken off the log ratio where the measurement is thin.
    """

    owner_mean: float
    other_mean: float
    owner_deviation: float
    other_deviation: float
    top_tenth: float
    worst_tenth: float
    top_hundredth: float
    caution: float

    @classmethod
    def of_sum(cls, scales: Sequence[Self], correlation: float) -> Self:
        """The scale of several fields' scores added up, when any two correlate this much."""
        columns = np.array(scales).T
        means, widths, cautions = columns[:2], columns[2:-1], columns[-1]
        apart, together = (widths**2).sum(axis=1), widths.sum(axis=1) ** 2
        width = np.sqrt((1 - correlation) * apart + correlation * together)
        return cls._make([*means.sum(axis=1).tolist(), *width.tolist(), float(cautions.max())])

    def evidence(self, scores: Scores) -> Scores:
        """Log likelihood ratios, lowered as far as needed for the defaults to stop lucky others.

        Without that, evidence too weak to tell anyone apart would leave the prior to accept all.
        """
        lucky_other = float(self.log_ratio(self.other_score(np.array(_LUCK_TO_PASS))))
        ratios = self.log_ratio(scores) - max(lucky_other - DEFAULT_BAR, 0) - self.caution
        return np.where(ratios > 0, _STRONGEST * np.tanh(ratios / _STRONGEST), ratios)

    def impostor_quantiles(self) -> Scores:
        """What impostors get at each step of `IMPOSTOR_Z`, if `caution` proves to be needed.

        It is for the worst stage: a new user's profile, or one that grew over days, is wider than
        most and lets more in.
        """
        others = self._replace(top_tenth=self.worst_tenth)
        return self._replace(caution=0.0).evidence(others.other_score(IMPOSTOR_Z))

    def log_ratio(self, scores: Scores) -> Scores:
        """The log ratio of the two densities, continued in straight lines beyond their means.

        Normals of unequal width cross twice, but between their means the ratio always rises.
        """
        inner = np.minimum(np.maximum(scores, self.other_mean), self.owner_mean)
        owner = (inner - self.owner_mean) / self.owner_deviation
        other = (inner - self.other_mean) / self.other_deviation
        ratio = math.log(self.other_deviation / self.owner_deviation) + (other**2 - owner**2) / 2
        slope = other / self.other_deviation - owner / self.owner_deviation
        return ratio + slope * (scores - inner)

    def other_score(self, luck: Scores) -> Scores:
        """What another person scores with this luck, in deviations of a normal."""
        slope = (self.top_hundredth - self.top_tenth) / (_TOP_HUNDREDTH - _TOP_TENTH)
        usual = np.minimum(luck, _TOP_TENTH) * self.top_tenth / _TOP_TENTH
        return self.other_mean + usual + slope * np.maximum(luck - _TOP_TENTH, 0)
