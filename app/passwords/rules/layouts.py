"""A pipeline as a choice between layouts: rows of slots, each filled from one table.

A slot keeps only the strings that the rules could allow, so `exclude` and the alphabet cost no
redraws. A layout's mass accounts for what its slots lost, which keeps the choice unbiased.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np

from app.passwords.budget import Budget, OverBudget
from app.passwords.lazy import lazy
from app.passwords.logarithms import log2_add, log2_sum
from app.passwords.randomness import Randomness
from app.passwords.rows import Floats, Indexes, Rows, empty, join, scatter
from app.passwords.rules.check import accepted
from app.passwords.rules.condition import Propose
from app.passwords.rules.rules import Rules
from app.passwords.rules.urn import Urn
from app.passwords.strings import Strings
from app.passwords.structure.forms import Chain, Form, Mixture, Repeat, chain, repeat
from app.passwords.structure.table import Table

EXPANDING_WORK = 40_000_000
"""In characters checked."""
_LAYOUT_WORK = 2_000
_RUN_WORK = 100
"""What handling a layout, and each run of equal slots in it, costs in characters checked."""


class Slot:
    """The strings of a table that could be part of an allowed password."""

    def __init__(self, table: Table, log2_mass: float) -> None:
        self.table = table
        self.log2_mass = log2_mass
        self.shortest, self.longest = int(table.strings.lengths.min()), table.strings.longest
        self.log2_peak, self.log2_least = float(table.log2_p.max()), float(table.log2_p.min())
        self.is_character = self.shortest == self.longest == 1

    @classmethod
    def narrowed(cls, table: Table, rules: Rules) -> "Slot | None":
        """None if the rules refuse every string."""
        batches = table.strings.batches()
        kept = np.concatenate([at[accepted(rules.for_parts, rows)] for at, rows in batches])
        if len(kept) == len(table.strings):
            return cls(table, 0.0)
        if not len(kept):
            return None
        log2_mass = log2_sum(table.log2_p[kept])
        return cls(Table(table.strings.subset(kept), table.log2_p[kept] - log2_mass), log2_mass)

    @lazy
    def _urn(self) -> Urn:
        return Urn(self.table.log2_p)

    def draw(
        self, count: int, times: int, randomness: Randomness
    ) -> list[tuple[Rows, Indexes | int]]:
        """`times` strings for each of `count` rows, as parts to be joined, with their lengths."""
        strings, picks = self.table.strings, self._urn.draw(count * times, randomness)
        if self.shortest == self.longest:
            return [(strings.rows(picks).reshape(count, -1), times * self.longest)]
        columns = picks.astype(np.intp).reshape(times, count)
        return [(strings.rows(column), strings.lengths.take(column)) for column in columns]


@dataclass(frozen=True)
class Layout:
    """`log2_mass` is the chance that the pipeline takes this layout and stays within its slots."""

    log2_mass: float
    runs: tuple[tuple[Slot, int], ...] = ()
    """Each slot, with how many times in a row it comes."""
    shortest: int = 0
    longest: int = 0

    def then(self, other: "Layout") -> "Layout":
        runs = self.runs + other.runs
        if self.runs and other.runs and (slot := self.runs[-1][0]) is other.runs[0][0]:
            runs = (*self.runs[:-1], (slot, self.runs[-1][1] + other.runs[0][1]), *other.runs[1:])
        shortest, longest = self.shortest + other.shortest, self.longest + other.longest
        return Layout(self.log2_mass + other.log2_mass, runs, shortest, longest)

    @property
    def only_characters(self) -> bool:
        return all(slot.is_character for slot, _ in self.runs)

    @property
    def log2_peak(self) -> float:
        """The pipeline's chance of the likeliest way to fill the slots."""
        return self.log2_mass + math.fsum(slot.log2_peak * times for slot, times in self.runs)

    @property
    def log2_least(self) -> float:
        return self.log2_mass + math.fsum(slot.log2_least * times for slot, times in self.runs)

    @property
    def log2_ways(self) -> float:
        return math.fsum(math.log2(len(slot.table.strings)) * times for slot, times in self.runs)

    def form(self) -> Form:
        return chain(repeat(slot.table, times, times) for slot, times in self.runs)

    def draw(self, count: int, randomness: Randomness) -> Rows:
        drawn = [part for slot, times in self.runs for part in slot.draw(count, times, randomness)]
        parts, sizes = zip(*drawn or [(empty(count), 0)], strict=True)
        return parts[0] if len(parts) == 1 else join(*parts, sizes=sizes)


def masses(layouts: Sequence[Layout]) -> Floats:
    return np.array([layout.log2_mass for layout in layouts])


def fill(layouts: Sequence[Layout], choices: Indexes, randomness: Randomness) -> Rows:
    """A draw from each chosen layout."""
    if len(layouts) == 1:
        return layouts[0].draw(len(choices), randomness)
    return scatter(choices, lambda choice, taken: layouts[choice].draw(len(taken), randomness))


def draw_from(layouts: Sequence[Layout]) -> Propose:
    """Draws as the pipeline does, given that it stays within the layouts."""
    urn = Urn(masses(layouts))
    return lambda count, randbytes: fill(
        layouts, urn.draw(count, Randomness(randbytes)), Randomness(randbytes)
    )


def layouts_of(form: Form, rules: Rules) -> list[Layout] | None:
    """None if there are too many, or if a step rewrites what others appended."""
    try:
        return _Expander(rules, Budget(EXPANDING_WORK)).expand(form)
    except OverBudget:
        return None


class _Expander:
    def __init__(self, rules: Rules, budget: Budget) -> None:
        self._rules = rules
        self._budget = budget
        self._done: dict[Form, list[Layout]] = {}
        self._slots: dict[tuple[str, bytes], Slot | None] = {}

    def expand(self, form: Form) -> list[Layout]:
        if form not in self._done:
            self._done[form] = _merged(self._expand(form))
        return self._done[form]

    def _expand(self, form: Form) -> Iterator[Layout]:
        match form:
            case Table() if len(form.strings) == 1 and form.strings.longest != 1:
                # Fixed text counts as characters, so that it does not stand in the way of a walk.
                yield from self._chain([_run(*run) for run in groupby(form.strings[0])])
            case Table():
                if slot := self._slot(form):
                    yield Layout(slot.log2_mass, ((slot, 1),), slot.shortest, slot.longest)
            case Chain():
                yield from self._chain(form.parts)
            case Repeat():
                layouts = [Layout(-math.log2(form.most - form.fewest + 1))]
                for count in range(form.most + 1):
                    if count:
                        layouts = self._product(layouts, self.expand(form.item))
                    if count >= form.fewest:
                        yield from layouts
            case Mixture():
                for option, log2_weight in zip(form.options, form.log2_weights, strict=True):
                    yield from self._product([Layout(log2_weight)], self.expand(option))
            case _:
                raise OverBudget

    def _slot(self, table: Table) -> Slot | None:
        """Equal tables of different steps share a slot, so that equal layouts can merge."""
        self._budget.spend(_LAYOUT_WORK + int(table.strings.lengths.sum()))
        if (key := (table.strings.digest, table.log2_p.tobytes())) not in self._slots:
            self._slots[key] = Slot.narrowed(table, self._rules)
        return self._slots[key]

    def _chain(self, parts: Sequence[Form]) -> list[Layout]:
        layouts = [Layout(0.0)]
        for part in parts:
            layouts = self._product(layouts, self.expand(part))
        return layouts

    def _product(self, heads: list[Layout], tails: list[Layout]) -> list[Layout]:
        runs = sum(len(layout.runs) for layout in heads[-1:] + tails[-1:])
        self._budget.spend(len(heads) * len(tails) * (_LAYOUT_WORK + runs * _RUN_WORK))
        joined = (head.then(tail) for head in heads for tail in tails)
        longest = self._rules.max_length
        return _merged(each for each in joined if longest is None or each.shortest <= longest)


def _run(character: str, copies: Iterator[str]) -> Form:
    times = len(list(copies))
    return repeat(Table.uniform(Strings.of(character)), times, times)


def _merged(layouts: Iterable[Layout]) -> list[Layout]:
    merged: dict[tuple[tuple[Slot, int], ...], Layout] = {}
    for layout in layouts:
        if same := merged.get(layout.runs):
            layout = replace(layout, log2_mass=log2_add(same.log2_mass, layout.log2_mass))
        merged[layout.runs] = layout
    return list(merged.values())
