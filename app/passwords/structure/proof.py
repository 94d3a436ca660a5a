"""Proves what it can about a form: a bound on its likeliest output and, if possible, everything.

A form is split wherever its outputs show the split. What cannot be split is listed, as far as the
budget goes.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, reduce
from itertools import accumulate, pairwise

import numpy as np

from app.passwords.budget import Budget, OverBudget
from app.passwords.logarithms import log2_sum
from app.passwords.structure.forms import Chain, Form, Mixture, Repeat, Rewritten, chain
from app.passwords.structure.levels import Levels
from app.passwords.structure.listing import probabilities
from app.passwords.structure.outline import countable, disjoint, joined, separable
from app.passwords.structure.table import Table

ONE_STRING = Levels.uniform(0.0)


@dataclass(frozen=True)
class Proof:
    log2_peak: float
    """No output is likelier than this. If there are `levels`, one is exactly this likely."""
    levels: Callable[[], Levels] | None = None
    """Works out the whole distribution, which the bound alone does not need."""


def prove(form: Form, budget: Budget) -> Proof:
    return _Prover(budget).prove(form)


class _Prover:
    def __init__(self, budget: Budget) -> None:
        self._budget = budget
        self._done: dict[Form, Proof] = {}

    def prove(self, form: Form) -> Proof:
        if form not in self._done:
            proof = self._split(form) or self._list(form) or self._bound(form)
            levels = proof.levels and cache(proof.levels)
            self._done[form] = Proof(min(proof.log2_peak, form.outline.log2_peak), levels)
        return self._done[form]

    def _split(self, form: Form) -> Proof | None:
        match form:
            case Table():
                return Proof(form.outline.log2_peak, lambda: Levels.of(form.log2_p))
            case Chain() if len(blocks := _blocks(form.parts)) != 1:
                return _independent([self.prove(block) for block in blocks])
            case Repeat() if countable(form.item.outline):
                return _repeated(self.prove(form.item), form.fewest, form.most)
            case Mixture() if disjoint([option.outline for option in form.options]):
                return _either([self.prove(option) for option in form.options], form.log2_weights)
        return None

    def _list(self, form: Form) -> Proof | None:
        try:
            levels = Levels.of(probabilities(form, self._budget))
        except OverBudget:
            return None
        return Proof(-levels.min_entropy_bits, lambda: levels)

    def _bound(self, form: Form) -> Proof:
        match form:
            case Mixture():
                peaks = [self.prove(option).log2_peak for option in form.options]
                return Proof(log2_sum(np.add(peaks, form.log2_weights)))
            case Rewritten():
                fan_in = form.rewrite.log2_fan_in(form.inner.outline)
                return Proof(self.prove(form.inner).log2_peak + fan_in)
        return Proof(form.outline.log2_peak)


def _blocks(parts: Sequence[Form]) -> list[Form]:
    """Cuts a chain at every place that its outputs show."""
    if not parts:
        return []
    outlines = [part.outline for part in parts]
    heads = list(accumulate(outlines, joined))
    tails = list(accumulate(reversed(outlines), lambda tail, part: joined(part, tail)))[::-1]
    cuts = [cut for cut in range(1, len(parts)) if separable(heads[cut - 1], tails[cut])]
    return [chain(parts[start:end]) for start, end in pairwise([0, *cuts, len(parts)])]


def _all_levels(proofs: Sequence[Proof]) -> list[Callable[[], Levels]] | None:
    known = [proof.levels for proof in proofs if proof.levels]
    return known if len(known) == len(proofs) else None


def _independent(proofs: Sequence[Proof]) -> Proof:
    peak = math.fsum(proof.log2_peak for proof in proofs)
    if (parts := _all_levels(proofs)) is None:
        return Proof(peak)
    return Proof(peak, lambda: reduce(Levels.then, [part() for part in parts], ONE_STRING))


def _either(proofs: Sequence[Proof], log2_weights: Sequence[float]) -> Proof:
    peak = float(np.add([proof.log2_peak for proof in proofs], log2_weights).max())
    if (options := _all_levels(proofs)) is None:
        return Proof(peak)
    return Proof(peak, lambda: Levels.mixed([option() for option in options], log2_weights))


def _repeated(proof: Proof, fewest: int, most: int) -> Proof:
    log2_share = -math.log2(most - fewest + 1)
    peak = log2_share + fewest * proof.log2_peak
    if (item := proof.levels) is None:
        return Proof(peak)

    def levels() -> Levels:
        runs = list(accumulate([item()] * most, Levels.then, initial=ONE_STRING))[fewest:]
        return Levels.mixed(runs, [log2_share] * len(runs))

    return Proof(peak, levels)
