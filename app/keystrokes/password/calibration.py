"""How owners and others were measured to score, and the scale that follows for any sample."""

import math
from bisect import bisect_right
from collections.abc import Callable, Sequence
from itertools import groupby
from operator import attrgetter
from typing import Annotated, NamedTuple, Self

from pydantic import BaseModel, ConfigDict, Field, PositiveFloat, PositiveInt, model_validator

from app.keystrokes.password.scale import Scale
from app.keystrokes.sample import Input

Share = Annotated[float, Field(ge=0, le=1)]

_UNMEASURED_INPUT_CAUTION = 1.0
# Fewer than these may well lack two who type alike, and so make others look easy to refuse.
_ENOUGH_TYPISTS = 25


class Kind(NamedTuple):
    """A sample of `keys` keys, scored against `enrolled` others.

    `own_holds` is the share of its holds that tell of the typist, and not of the device.
    """

    input: Input
    keys: int
    enrolled: int
    own_holds: float


class _Numbers(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class Point(_Numbers):
    """A `Scale`, as measured on one `Kind` of sample."""

    keys: PositiveInt
    enrolled: PositiveInt
    own_holds: Share
    typists: PositiveInt
    owner_mean: float
    other_mean: float
    owner_deviation: PositiveFloat
    other_deviation: PositiveFloat
    top_tenth: PositiveFloat
    worst_tenth: PositiveFloat
    top_hundredth: PositiveFloat

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.owner_mean <= self.other_mean:
            raise ValueError("owner_mean must be above other_mean")
        if not self.top_tenth <= self.worst_tenth < self.top_hundredth:
            raise ValueError("top_tenth, worst_tenth and top_hundredth must rise")
        return self

    @property
    def caution(self) -> float:
        return 3 * max(math.log(_ENOUGH_TYPISTS / self.typists), 0)


class Grid(_Numbers):
    """One input's points. `correlation` is between another person's scores on two fields."""

    correlation: Share
    points: list[Point] = Field(min_length=1)

    def scale(self, kind: Kind) -> Scale:
        """A blend of the nearest points: by length, then by size, then by holds."""
        blend = [
            (by_keys * by_size * by_holds, point)
            for by_keys, row in _nearest(self.points, "keys", kind.keys, math.log)
            for by_size, cell in _nearest(row, "enrolled", kind.enrolled, math.log)
            for by_holds, [point, *_] in _nearest(cell, "own_holds", kind.own_holds, float)
        ]
        return Scale._make(
            sum(share * getattr(point, name) for share, point in blend) for name in Scale._fields
        )


class Calibration(_Numbers):
    """The grid of each input, for the weights with this SHA-256 digest."""

    weights_sha256: str
    inputs: dict[Input, Grid] = Field(min_length=1)

    def scale(self, fields: Sequence[Kind]) -> Scale:
        """The scale of the sum of one login's scores. Its fields may be on different inputs."""
        correlation = max(grid.correlation for grid in self.inputs.values())
        return Scale.of_sum([self._scale(kind) for kind in fields], correlation)

    def _scale(self, kind: Kind) -> Scale:
        """An input that was never measured gets the scale on which others do best, with caution."""
        if kind.input in self.inputs:
            return self.inputs[kind.input].scale(kind)
        scales = [grid.scale(kind) for grid in self.inputs.values()]
        weakest = max(scales, key=lambda scale: scale.other_mean + scale.top_tenth)
        return weakest._replace(caution=weakest.caution + _UNMEASURED_INPUT_CAUTION)


def _nearest(
    points: list[Point], axis: str, value: float, spacing: Callable[[float], float]
) -> list[tuple[float, list[Point]]]:
    """The points next below and above `value`, with their shares: 8 is half 4 and half 16 by log.

    Past either end, the network's own sense of scale takes over.
    """
    place = attrgetter(axis)
    groups = {at: list(group) for at, group in groupby(sorted(points, key=place), place)}
    places = list(groups)
    above = bisect_right(places, value)
    if above in (0, len(places)):
        return [(1.0, groups[places[max(above - 1, 0)]])]
    low, high = places[above - 1], places[above]
    share = (spacing(value) - spacing(low)) / (spacing(high) - spacing(low))
    return [(1 - share, groups[low]), (share, groups[high])]
