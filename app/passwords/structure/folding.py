"""Folds a step into the tables of a form, where merged strings can be counted."""

import math
from abc import ABC, abstractmethod
from collections.abc import Hashable
from functools import lru_cache

from app.passwords.budget import Budget
from app.passwords.rows import Rows
from app.passwords.structure.forms import (
    EMPTY,
    Chain,
    Form,
    Mixture,
    Repeat,
    Rewritten,
    chain,
    mixture,
    repeat,
)
from app.passwords.structure.outline import Outline
from app.passwords.structure.table import SMALL, Table

FORM_WORK = 100_000
"""Rebuilding one node of a form costs about as much as changing this many characters."""


class Unfoldable(Exception):
    """What the step does to one part depends on how an earlier part came out."""


class Fold(ABC):
    """A step that reads from left to right, remembering only a `state`.

    `state` is None where it is not certain.
    """

    def after(self, state: Hashable, outline: Outline) -> Hashable:
        """The state once such a string has been read."""
        return state

    @abstractmethod
    def table(self, table: Table, state: Hashable, budget: Budget) -> Form: ...

    def rewritten(self, form: Rewritten, folder: "Folder") -> Form:
        raise Unfoldable


class Deterministic(Fold):
    """A fold that gives one string for each. Equal ones share their results on word lists."""

    @abstractmethod
    def change(self, rows: Rows, state: Hashable) -> Rows: ...

    def table(self, table: Table, state: Hashable, budget: Budget) -> Table:
        budget.spend(int(table.strings.lengths.sum()) + 16 * len(table.strings))
        if len(table.strings) > SMALL:
            return _mapped(table, self, state)
        budget.spend(100 * len(table.strings))
        return _remembered(table, self, state)


class Folder:
    """Applies one fold, once to each node of a form that may share its nodes."""

    def __init__(self, fold: Fold, budget: Budget) -> None:
        self._fold = fold
        self.budget = budget
        self._done: dict[tuple[Form, Hashable], Form] = {}

    def apply(self, form: Form, state: Hashable = 0) -> Form:
        """Raises Unfoldable or OverBudget."""
        if state is None:
            raise Unfoldable
        if (form, state) in self._done:
            return self._done[form, state]
        self.budget.spend(FORM_WORK + 100 * len(form.outline.alphabet))
        match form:
            case Table():
                folded = self._fold.table(form, state, self.budget)
            case Chain():
                folded = self._chain(form, state)
            case Repeat():
                folded = self._repeat(form.item, form.fewest, form.most, state)
            case Mixture():
                options = [self.apply(option, state) for option in form.options]
                folded = mixture(options, form.log2_weights)
            case Rewritten():
                folded = self._fold.rewritten(form, self)
        self._done[form, state] = folded
        return folded

    def _chain(self, form: Chain, state: Hashable) -> Form:
        parts = []
        for part in form.parts:
            parts.append(self.apply(part, state))
            state = self._fold.after(state, part.outline)
        return chain(parts)

    def _repeat(self, item: Form, fewest: int, most: int, state: Hashable) -> Form:
        first = self.apply(item, state)
        later = self._fold.after(state, item.outline)
        if later == state or most == 1:
            return repeat(first, fewest, most)
        if later is None or self._fold.after(later, item.outline) != later:
            raise Unfoldable
        return first_then_rest(first, self.apply(item, later), fewest, most)


def first_then_rest(first: Form, rest: Form, fewest: int, most: int) -> Form:
    """From `fewest` to `most` items, of which the first differs from the others."""
    if not most:
        return EMPTY
    some = chain([first, repeat(rest, max(fewest - 1, 0), most - 1)])
    if fewest:
        return some
    return mixture([EMPTY, some], [math.log2(1 / (most + 1)), math.log2(most / (most + 1))])


def _mapped(table: Table, fold: Deterministic, state: Hashable) -> Table:
    return table.mapped(lambda rows: fold.change(rows, state))


_remembered = lru_cache(maxsize=128)(_mapped)
