"""The step that changes case."""

import math
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import replace
from typing import Literal

import numpy as np
from pydantic import Field

from app.passwords.automaton import Node, Search
from app.passwords.budget import Budget, OverBudget
from app.passwords.logarithms import NEVER
from app.passwords.randomness import Randomness
from app.passwords.rows import Floats, Rows, translate
from app.passwords.steps.base import BaseStep, Extent, Operation, Site, example
from app.passwords.steps.rewrite import Rewriting
from app.passwords.steps.styles import BACKWARDS, Style, StyleName, changeable, lower, upper
from app.passwords.structure.folding import Fold, Folder, Unfoldable
from app.passwords.structure.forms import Form, Outputs, Rewritten
from app.passwords.structure.listing import BATCH_WORK, spread
from app.passwords.structure.outline import Characters, Outline
from app.passwords.structure.rewriting import rewritten
from app.passwords.structure.table import Table


class Recase(Rewriting[str]):
    """Applies a deterministic style."""

    start = "anything"

    def __init__(self, before: Extent, name: StyleName) -> None:
        self.style = Style(name)
        self._states = BACKWARDS[name]
        self._sources: dict[tuple[str, str], list[tuple[str, str, float]]] = {}
        super().__init__(before)

    def changes(self, alphabet: Characters) -> Mapping[str, set[str]]:
        gives = {move.give for state in self._states.values() for move in state.moves}
        results = {
            character: {result for give in gives if (result := give(character)) is not None}
            for character in alphabet & changeable()
        }
        return {character: ends for character, ends in results.items() if ends != {character}}

    def apply(self, rows: Rows, randomness: Randomness) -> Rows:
        return self.style.change(rows, 0)

    def expand(self, rows: Rows, log2_p: Floats, budget: Budget) -> Outputs:
        budget.spend(BATCH_WORK + rows.size)
        yield self.style.change(rows, 0), log2_p

    def sources(self, state: str, output: str) -> Iterable[tuple[str, str, float]]:
        if (state, output) not in self._sources:
            self._sources[state, output] = [
                (source, move.then, 0.0)
                for source in self.preimages(output)
                for move in self._states[state].moves
                if move.give(source) == output
            ]
        return self._sources[state, output]

    def dropped(self, state: str) -> Iterable[tuple[str, str, float]]:
        return self.sources(state, "")

    def finish(self, state: str, rest: Node, search: Search) -> float:
        return rest.end() if self._states[state].may_be_first else NEVER

    def shape(self, form: Form, budget: Budget) -> Form:
        try:
            return Folder(self.style, budget).apply(form)
        except (Unfoldable, OverBudget):
            return rewritten(form, self, budget)

    def log2_fan_in(self, before: Outline) -> float:
        if any("" in ends for ends in self.changes(before.alphabet).values()):
            return math.inf
        gives = {move.give for state in self._states.values() for move in state.moves}
        cased = before.alphabet & changeable()
        merges = [count for give in gives for count in Counter(map(give, cased)).values()]
        return before.longest * math.log2(max(merges, default=1))

    def log2_fan_out(self, before: Outline) -> float:
        return 0.0


class RandomCase(Rewriting[None], Fold):
    """Flips a coin for each letter. Letters are independent, so it acts on each table alone."""

    start = None

    def changes(self, alphabet: Characters) -> Mapping[str, set[str]]:
        return {c: {upper(c), lower(c)} for c in alphabet & changeable() if upper(c) != lower(c)}

    def apply(self, rows: Rows, randomness: Randomness) -> Rows:
        heads = randomness.below(2, rows.size).reshape(rows.shape)
        return np.where(heads, *_both_cases(rows))

    def expand(self, rows: Rows, log2_p: Floats, budget: Budget) -> Outputs:
        uppers, lowers = _both_cases(rows)
        coins = (uppers != lowers).sum(axis=1)
        if coins.max() > 40:
            raise OverBudget
        coin_of_column = np.maximum(np.cumsum(uppers != lowers, axis=1) - 1, 0).astype(np.uint8)
        for i, flips in spread(1 << coins, rows.shape[1], budget):
            heads = (flips[:, None] >> coin_of_column[i]) & 1
            yield np.where(heads, uppers[i], lowers[i]), log2_p[i] - coins[i]

    def sources(self, state: None, output: str) -> Iterable[tuple[str, None, float]]:
        return [(c, None, 0.0 if upper(c) == lower(c) else -1.0) for c in self.preimages(output)]

    def finish(self, state: None, rest: Node, search: Search) -> float:
        return rest.end()

    def shape(self, form: Form, budget: Budget) -> Form:
        try:
            return Folder(self, budget).apply(form)
        except OverBudget:
            return rewritten(form, self, budget)

    def table(self, table: Table, state: Hashable, budget: Budget) -> Form:
        cased = table.outline.alphabet & changeable()
        if any(upper(lower(c)) != upper(c) or lower(upper(c)) != lower(c) for c in cased):
            return rewritten(table, self, budget)
        # The case that a letter had is forgotten, and each lower-case string has its own outputs.
        lowered = Style("lower").table(table, state, budget)
        coins = lowered.strings.occurrences(self.changes(lowered.outline.alphabet))
        peak = float((lowered.log2_p - coins).max())
        form = rewritten(lowered, self, budget)
        if not isinstance(form, Rewritten):
            return form
        return replace(form, outline=replace(form.outline, log2_peak=peak).tightened())

    def rewritten(self, form: Rewritten, folder: Folder) -> Form:
        return rewritten(form, self, folder.budget)

    def log2_fan_in(self, before: Outline) -> float:
        halves = Counter(
            end for c in before.alphabet & changeable() for end in (upper(c), lower(c))
        )
        return before.longest * math.log2(max([2, *halves.values()]) / 2)

    def log2_fan_out(self, before: Outline) -> float:
        return before.longest


def _both_cases(rows: Rows) -> tuple[Rows, Rows]:
    return translate(rows, lambda c: ord(upper(c))), translate(rows, lambda c: ord(lower(c)))


class Case(BaseStep):
    """Changes the case of the string so far."""

    model_config = example(type="case", style="camel_case")

    type: Literal["case"]
    style: Literal[StyleName, "random_case"] = Field(
        description="camel_case and snake_case also join the words."
    )

    def build(self, site: Site) -> Operation:
        if self.style == "random_case":
            return RandomCase(site.before)
        return Recase(site.before, self.style)

    def summary(self) -> str:
        return self.style
