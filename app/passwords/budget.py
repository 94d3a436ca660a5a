"""Limits on analysis, counted in work and not in time, so that results repeat on any machine."""

import math


class OverBudget(Exception):
    """The analysis needs more work than it was given."""


class Budget:
    def __init__(self, units: float = math.inf) -> None:
        self.left = units

    def spend(self, units: float) -> None:
        """Raises OverBudget once the units are gone."""
        self.left -= units
        if self.left < 0:
            raise OverBudget
