"""Counts backwards over the random characters that end a layout, and draws them directly."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from app.passwords.budget import Budget, OverBudget
from app.passwords.randomness import Randomness
from app.passwords.rows import Floats, Indexes, Rows
from app.passwords.rules.automaton import Automaton
from app.passwords.rules.layouts import Slot
from app.passwords.rules.urn import fractions

_STEP_WORK = 5_000


@dataclass(eq=False)
class Ending:
    """The last `length` characters of a layout. Layouts that end alike share these."""

    chances: Floats
    """For each state, log2 of the chance that these characters lead to acceptance."""
    weights: Floats
    """The chance of each character of the alphabet as the first of them."""
    length: int = 0
    rest: int = 0
    """The number of the ending that is left after that first character."""
    longer: dict[Slot, int] = field(default_factory=dict)


class Endings:
    """Numbered so that each comes after those that it ends in. Number 0 is empty."""

    def __init__(self, automaton: Automaton, budget: Budget) -> None:
        self._automaton = automaton
        self._budget = budget
        self._all = [Ending(automaton.at_end(), np.zeros(0))]
        self._weights: dict[Slot, Floats] = {}
        self._step_work = _STEP_WORK + 2 * automaton.size + automaton.next_demand.size

    @property
    def nbytes(self) -> int:
        return len(self._all) * self._all[0].chances.nbytes

    def __getitem__(self, number: int) -> Ending:
        return self._all[number]

    def add(self, runs: Sequence[tuple[Slot, int]]) -> int:
        """The number of the ending made of these slots. Raises OverBudget."""
        if sum(times for _, times in runs) - len(self._all) > self._budget.left / self._step_work:
            raise OverBudget
        number = 0
        for slot, times in reversed(runs):
            self._budget.spend(5 * times)
            for _ in range(times):
                number = self._all[number].longer.get(slot) or self._lengthen(number, slot)
        return number

    def _lengthen(self, number: int, slot: Slot) -> int:
        automaton, rest = self._automaton, self._all[number]
        self._budget.spend(self._step_work)
        if slot not in self._weights:
            strings = slot.table.strings
            self._weights[slot] = np.zeros(len(automaton.codes))
            places = np.searchsorted(automaton.codes, strings.codes[strings.starts])
            self._weights[slot][places] = np.exp2(slot.table.log2_p)
        weights = self._weights[slot]
        chances = automaton.step_back(rest.chances, self._by_symbol(weights))
        rest.longer[slot] = len(self._all)
        self._all.append(Ending(chances, weights, rest.length + 1, number))
        return rest.longer[slot]

    def _by_symbol(self, weights: Floats) -> Floats:
        return np.bincount(self._automaton.symbol_of, weights).astype(np.float64)

    def walk(self, numbers: Indexes, randomness: Randomness) -> Rows:
        """An accepted password for each number, whose ending must be a whole, possible layout.

        Each character is drawn in proportion to its chance of being followed by an accepted rest.
        That is the distribution that redrawing would give, with no draw wasted.
        """
        automaton = self._automaton
        lengths = np.array([ending.length for ending in self._all])[numbers]
        rows = np.zeros((len(numbers), lengths.max()), dtype=automaton.codes.dtype)
        demands, runs = np.zeros((2, len(numbers)), dtype=np.intp)
        numbers = numbers.copy()
        while number := int(numbers.max()):
            here, ending = np.flatnonzero(numbers == number), self._all[number]
            symbols = self._choose_symbols(ending, demands[here], runs[here], randomness)
            rows[here, lengths[here] - ending.length] = self._spell(ending, symbols, randomness)
            demands[here] = automaton.next_demand[demands[here], symbols]
            runs[here] = automaton.next_run[runs[here], symbols]
            numbers[here] = ending.rest
        return rows

    def _choose_symbols(
        self, ending: Ending, demands: Indexes, runs: Indexes, randomness: Randomness
    ) -> Indexes:
        automaton, run_states = self._automaton, len(self._automaton.next_run)
        weights = self._by_symbol(ending.weights)
        symbols = np.flatnonzero(weights)
        states, state_of = np.unique(demands * run_states + runs, return_inverse=True)
        chances = self._all[ending.rest].chances[
            automaton.next_demand[np.ix_(states // run_states, symbols)],
            automaton.next_run[np.ix_(states % run_states, symbols)],
        ]
        shares = weights[symbols] * np.exp2(chances - chances.max(axis=1, keepdims=True))
        return symbols[_pick(np.cumsum(shares, axis=1), state_of, randomness)]

    def _spell(self, ending: Ending, symbols: Indexes, randomness: Randomness) -> Indexes:
        """One of the characters that each symbol stands for."""
        codes, symbol_of = self._automaton.codes, self._automaton.symbol_of
        choices = self._automaton.next_run.shape[1]
        if choices == len(codes):
            return codes[np.argsort(symbol_of)[symbols]]
        shares = ending.weights * (symbol_of == np.arange(choices)[:, None])
        return codes[_pick(np.cumsum(shares, axis=1), symbols, randomness)]


def _pick(totals: Floats, rows: Indexes, randomness: Randomness) -> Indexes:
    """A column for each of `rows`, by binary search in that row's running totals."""
    width, flat = totals.shape[1], totals.ravel()
    first = rows * width
    last = first + width - 1
    targets = fractions(len(rows), randomness) * flat[last]
    found = first.copy()
    for bit in reversed(range((width - 1).bit_length())):
        found += (flat[np.minimum(found + (1 << bit) - 1, last)] <= targets) << bit
    return np.asarray(found - first)
