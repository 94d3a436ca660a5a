"""Running one of several pipelines, which is what a switch does."""

import math
from collections.abc import Sequence
from fractions import Fraction

from app.passwords.automaton import Frontier, Search, add_to
from app.passwords.budget import Budget
from app.passwords.randomness import Randomness
from app.passwords.rows import Rows, scatter
from app.passwords.steps.base import Extent, Operation, Series
from app.passwords.structure.forms import EMPTY, Form, chain, mixture
from app.passwords.structure.outline import union


class Choose(Operation):
    """Runs one option. Weights become whole numbers, so no option is too rare to be drawn."""

    def __init__(self, options: Sequence[Series], weights: Sequence[float]) -> None:
        live = [(option, Fraction(w)) for option, w in zip(options, weights, strict=True) if w]
        scale = math.lcm(*(weight.denominator for _, weight in live))
        self.options = [option for option, _ in live]
        self.weights = [int(weight * scale) for _, weight in live]
        total = sum(self.weights)
        self.log2_weights = [math.log2(weight) - math.log2(total) for weight in self.weights]
        self.only_appends = all(option.only_appends for option in self.options)
        self.extent = Extent(
            union(option.extent.alphabet for option in self.options),
            max(option.extent.longest for option in self.options),
        )

    @property
    def work(self) -> int:
        return 4 * self.extent.longest + max(option.work for option in self.options)

    def apply(self, rows: Rows, randomness: Randomness) -> Rows:
        choices = randomness.weighted(self.weights, len(rows))
        return scatter(choices, lambda i, taken: self.options[i].apply(rows[taken], randomness))

    def undo(self, frontier: Frontier, search: Search) -> Frontier:
        inputs: Frontier = {}
        for option, weight in zip(self.options, self.log2_weights, strict=True):
            search.budget.spend(len(frontier))
            add_to(inputs, option.undo(frontier, search), weight)
        return inputs

    def shape(self, form: Form, budget: Budget) -> Form:
        if self.only_appends and form is not EMPTY:
            return chain([form, self.shape(EMPTY, budget)])
        return mixture([option.shape(form, budget) for option in self.options], self.log2_weights)
