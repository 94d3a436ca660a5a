"""The rules on characters as a finite automaton, whose paths can be counted and drawn.

A state has two independent parts: what the `required` rules still lack, and the run of repeated or
sequential characters that the string ends in. Length is left to the caller. A symbol stands for
the characters that the rules cannot tell apart: a single one if runs are limited.
"""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from app.passwords.budget import OverBudget
from app.passwords.rows import Floats, Indexes, narrow
from app.passwords.rules.check import sequence_ranks
from app.passwords.rules.rules import Rules, holds

MAX_MOVES = 2_000_000
"""The most entries in either part's table of moves."""
_SEARCH_WORK = 40_000_000
_MOVE_WORK = 200


class Automaton:
    """Both parts start in state 0. Raises OverBudget if either has too many states.

    `next_demand[demand, symbol]` and `next_run[run, symbol]` are the moves. The last run state is
    `broken`: a run was too long, and no move leads out.
    """

    def __init__(self, rules: Rules, alphabet: Iterable[str], longest: int) -> None:
        characters = sorted(alphabet)
        self.codes = narrow(np.array([ord(character) for character in characters], dtype=np.uint32))
        # A limit that no password is long enough to break needs no states.
        max_repeating, max_sequential = (
            limit if limit is not None and limit < longest else None
            for limit in (rules.max_repeating, rules.max_sequential)
        )
        demand_moves, effect_of, self.satisfied = _demand_moves(rules, characters)
        if max_repeating is None and max_sequential is None:
            self.symbol_of, self.next_demand = effect_of, demand_moves
            self.next_run: Indexes = np.repeat([[0], [1]], demand_moves.shape[1], axis=1)
        elif len(demand_moves) * len(characters) <= MAX_MOVES:
            self.symbol_of, self.next_demand = (
                np.arange(len(characters)),
                demand_moves[:, effect_of],
            )
            self.next_run = _run_moves(self.codes, max_repeating, max_sequential)
        else:
            raise OverBudget
        self.broken = len(self.next_run) - 1
        self.size = len(self.next_demand) * len(self.next_run)

        # From any state, all but at most three symbols start a fresh run, as they do from state 0.
        # Summing those once for each last character makes a step linear in the number of states.
        continues = self.next_run[:-1] != self.next_run[0]
        patterns: dict[bytes, int] = {}
        self._pattern = np.array(
            [patterns.setdefault(r.tobytes(), len(patterns)) for r in continues]
        )
        self._starts_fresh = 1.0 - np.array([np.frombuffer(p, dtype=np.bool_) for p in patterns]).T
        runs, symbols = np.nonzero(continues)
        rank = np.arange(len(runs)) - np.searchsorted(runs, runs)
        self._continuations = [(runs[rank == k], symbols[rank == k]) for k in range(3)]

    def symbols(self, codes: Indexes) -> Indexes:
        """Padding gets some symbol, too."""
        return self.symbol_of[np.searchsorted(self.codes, codes)]

    def at_end(self) -> Floats:
        """For each [demand, run], log2 of the chance of acceptance with no character to come."""
        chances = np.full((len(self.next_demand), len(self.next_run)), -np.inf)
        chances[self.satisfied, : self.broken] = 0.0
        return chances

    def step_back(self, after: Floats, weights: Floats) -> Floats:
        """The same chances one character earlier, where `weights[symbol]` is that one's chance."""
        # Each demand state has a scale of its own: their chances can differ by more than 1e308.
        scale = after.max(axis=1)
        scaled = np.exp2(after - np.where(np.isfinite(scale), scale, 0.0)[:, None])
        reach = np.where(weights > 0, scale[self.next_demand], -np.inf)
        top = reach.max(axis=1, keepdims=True)
        top[np.isinf(top)] = 0.0
        factor = weights * np.exp2(reach - top)

        fresh = factor * scaled[self.next_demand, self.next_run[0]]
        before = np.zeros_like(after)
        before[:, :-1] = (fresh @ self._starts_fresh)[:, self._pattern]
        for runs, symbols in self._continuations:
            reached = scaled[self.next_demand[:, symbols], self.next_run[runs, symbols]]
            before[:, runs] += factor[:, symbols] * reached
        with np.errstate(divide="ignore"):
            return np.asarray(np.log2(before) + top)


def _demand_moves(
    rules: Rules, characters: list[str]
) -> tuple[Indexes, Indexes, NDArray[np.bool_]]:
    """The moves between states of what each quota still lacks.

    Characters that count toward the same quotas have one effect. Returns `moves[state, effect]`,
    the effect of each character, and which state lacks nothing.
    """
    quotas = rules.quotas
    effects: dict[tuple[bool, ...], int] = {}
    effect_of = [
        effects.setdefault(tuple(holds(quota.characters, c) for quota in quotas), len(effects))
        for c in characters
    ]
    fills = np.array(list(effects), dtype=np.int16).reshape(len(effects), len(quotas))
    states = [np.array([quota.count for quota in quotas], dtype=np.int16).tobytes()]
    numbers = {states[0]: 0}
    moves = []
    for state in states:
        for lacking in np.maximum(np.frombuffer(state, dtype=np.int16) - fills, 0):
            if (following := lacking.tobytes()) not in numbers:
                numbers[following] = len(states)
                states.append(following)
            moves.append(numbers[following])
        if len(states) * len(effects) * (_MOVE_WORK + len(quotas)) > _SEARCH_WORK:
            raise OverBudget
    table = np.array(moves, dtype=np.intp).reshape(len(states), len(effects))
    return table, np.array(effect_of, dtype=np.intp), np.array([not any(state) for state in states])


def _run_moves(codes: Indexes, max_repeating: int | None, max_sequential: int | None) -> Indexes:
    """The moves between run states: a last symbol, and the kind and length of the run it ends."""
    size = len(codes)
    limits = {0: max_repeating, 1: max_sequential, -1: max_sequential}
    limited = {stride: limit for stride, limit in limits.items() if limit is not None}
    runs = [(0, 1)] + [
        (s, length) for s, limit in limited.items() for length in range(2, limit + 1)
    ]
    broken = 1 + len(runs) * size
    if broken * size > MAX_MOVES:
        raise OverBudget
    first_state = {run: 1 + index * size for index, run in enumerate(runs)}

    moves = np.tile(1 + np.arange(size), (broken + 1, 1))
    moves[broken] = broken
    ranks = sequence_ranks(codes)
    for stride in limited:
        follows = ranks - ranks[:, None] == stride if stride else np.eye(size, dtype=np.bool_)
        last, following = np.nonzero(follows)
        for (run_stride, length), first in first_state.items():
            longer = first_state.get((stride, length + 1 if run_stride == stride else 2))
            moves[first + last, following] = broken if longer is None else longer + following
    return moves
