"""Counts forwards over the words and phrases of a layout, whose lengths vary."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from app.passwords.budget import Budget
from app.passwords.rows import Floats, Indexes
from app.passwords.rules.automaton import Automaton
from app.passwords.rules.layouts import Slot

_STEP_WORK = 10_000


@dataclass(eq=False)
class Opening:
    """The first slots of a layout. Layouts that open alike share these.

    `masses[i, length]` is the chance that they lead to `states[i]` with so many characters. A state
    is `demand * run states + run`.
    """

    states: Indexes
    masses: Floats
    longer: dict[Slot, "Opening"] = field(default_factory=dict)


class _Moves(NamedTuple):
    """A slot's strings, grouped by where they lead from each of some states."""

    sources: Indexes
    targets: Indexes
    lengths: Indexes
    chances: Floats


class Openings:
    """Lengths from `cap` on are counted as `cap`."""

    def __init__(self, automaton: Automaton, cap: int, budget: Budget) -> None:
        self._automaton = automaton
        self._cap = cap
        self._budget = budget
        self._empty = Opening(np.zeros(1, dtype=np.intp), np.eye(1, cap + 1))
        self._moves: dict[tuple[Slot, bytes], _Moves] = {}

    def add(self, runs: Sequence[tuple[Slot, int]]) -> Opening:
        """Raises OverBudget."""
        opening = self._empty
        for slot, times in runs:
            self._budget.spend(5 * times)
            for _ in range(times):
                if slot not in opening.longer:
                    opening.longer[slot] = self._lengthen(opening, slot)
                opening = opening.longer[slot]
        return opening

    def _lengthen(self, opening: Opening, slot: Slot) -> Opening:
        if not len(opening.states):
            return opening
        sources, source_of = np.unique(self._forget(opening.states, slot), return_inverse=True)
        masses = np.zeros((len(sources), self._cap + 1))
        np.add.at(masses, source_of, opening.masses)
        if (key := (slot, sources.tobytes())) not in self._moves:
            self._moves[key] = self._follow(sources, slot)
        moves = self._moves[key]

        self._budget.spend(_STEP_WORK + 3 * len(moves.sources) * (self._cap + 1))
        states, target_of = np.unique(moves.targets, return_inverse=True)
        lengths = np.minimum(moves.lengths[:, None] + np.arange(self._cap + 1), self._cap)
        moved = np.zeros((len(states), self._cap + 1))
        np.add.at(
            moved, (target_of[:, None], lengths), moves.chances[:, None] * masses[moves.sources]
        )
        return Opening(states, moved)

    def _forget(self, states: Indexes, slot: Slot) -> Indexes:
        """Drops the runs that no string of the slot can continue, so that states merge."""
        if not slot.shortest:
            return states
        automaton, strings = self._automaton, slot.table.strings
        firsts = automaton.symbols(np.unique(strings.codes[strings.starts]))
        runs = states % len(automaton.next_run)
        ended = (automaton.next_run[np.ix_(runs, firsts)] == automaton.next_run[0, firsts]).all(1)
        return np.where(ended, states - runs, states)

    def _follow(self, sources: Indexes, slot: Slot) -> _Moves:
        automaton, strings = self._automaton, slot.table.strings
        self._budget.spend(len(sources) * (int(strings.lengths.sum()) + 8 * len(strings)))
        run_states = len(automaton.next_run)
        targets = np.empty((len(sources), len(strings)), dtype=np.intp)
        for indexes, rows in strings.batches():
            symbols, sizes = automaton.symbols(rows.T), strings.lengths[indexes]
            demands = _read(automaton.next_demand, sources // run_states, symbols, sizes)
            runs = _read(automaton.next_run, sources % run_states, symbols, sizes)
            targets[:, indexes] = demands * run_states + runs

        alive = targets % run_states != automaton.broken
        source_of, string_of = np.nonzero(alive)
        shape = (len(sources), automaton.size, slot.longest + 1)
        keys = np.ravel_multi_index((source_of, targets[alive], strings.lengths[string_of]), shape)
        distinct, group_of = np.unique(keys, return_inverse=True)
        chances = np.bincount(group_of, np.exp2(slot.table.log2_p[string_of])).astype(float)
        from_states, to_states, lengths = np.unravel_index(distinct, shape)
        return _Moves(from_states, to_states, lengths, chances)


def _read(moves: Indexes, starts: Indexes, columns: Indexes, sizes: Indexes) -> Indexes:
    """The state after each string from each start. The strings come shortest first."""
    distinct, start_of = np.unique(starts, return_inverse=True)
    states = np.repeat(distinct[:, None], len(sizes), axis=1)
    for position, symbols in enumerate(columns):
        unfinished = slice(np.searchsorted(sizes, position, side="right"), None)
        states[:, unfinished] = moves[states[:, unfinished], symbols[unfinished]]
    return states[start_of]
