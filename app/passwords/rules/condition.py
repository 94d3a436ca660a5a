"""A pipeline's distribution, given that the rules accept the password."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import NamedTuple

from app.passwords.pipeline import Pipeline
from app.passwords.randomness import RandBytes
from app.passwords.rows import Floats, Rows, batch_size, stack
from app.passwords.rules.check import accepted
from app.passwords.rules.rules import Rules
from app.passwords.structure.levels import Levels

HOPELESS = 1e-4
"""Redrawing is refused where a smaller share of the draws is kept."""
REDRAW_WORK = 500_000_000
"""For one call of `draw_rows`, in characters drawn."""

Propose = Callable[[int, RandBytes], Rows]


class Rate(NamedTuple):
    """log2 of the chance that the rules accept a draw of the pipeline, and its bounds."""

    value: float
    low: float
    high: float


class Condition(ABC):
    """Every allowed password keeps its relative probability."""

    rules: Rules
    log2_rate: Rate
    log2_peak: float
    """The pipeline gives no allowed password a higher chance than this."""
    log2_count: float
    """There are no more allowed passwords than this."""
    max_count: int
    """The most passwords to draw at a time."""
    levels: Levels | None = None
    """The whole conditioned distribution, where it is known exactly."""
    nbytes: int = 0

    @property
    def min_entropy_bits(self) -> float:
        """A lower bound."""
        return self.log2_rate.low - self.log2_peak

    @abstractmethod
    def draw_rows(self, count: int, randbytes: RandBytes) -> Rows:
        """One or more independent, allowed passwords."""

    def outputs(self, limit: int) -> tuple[Rows, Floats] | None:
        """Every allowed password with the pipeline's chance of it, if `limit` tries list them."""
        return None


def redraw(
    propose: Callable[[int], Rows], rules: Rules, count: int, share: float, longest: int
) -> Rows:
    """The first `count` proposals that the rules accept, about `share` of them being so."""
    kept = []
    while count:
        spare = 3 * math.sqrt(count * max(1 - share, 0))
        rows = propose(min(math.ceil((count + spare) / share), batch_size(longest)))
        allowed = accepted(rules, rows)
        kept.append((rows if allowed.all() else rows[allowed])[:count])
        count -= len(kept[-1])
    return kept[0] if len(kept) == 1 else stack(kept)


def most_proposals(pipeline: Pipeline, rules: Rules) -> int:
    """How many draws one request can afford to make and check."""
    work_each = max(pipeline.max_length, 32) * max(1, len(rules.quotas) / 8)
    return min(pipeline.max_count, int(REDRAW_WORK / work_each))
