"""The exact condition of a pipeline that only appends, once its case steps are folded in."""

from dataclasses import replace
from functools import cached_property
from itertools import accumulate

import numpy as np

from app.passwords.budget import Budget, OverBudget
from app.passwords.logarithms import NEVER, log2_sum
from app.passwords.pipeline import Pipeline
from app.passwords.randomness import RandBytes, Randomness
from app.passwords.rows import Floats, Indexes, Rows, pack, scatter
from app.passwords.rules.automaton import Automaton
from app.passwords.rules.check import accepted
from app.passwords.rules.condition import Condition, Rate, redraw, redraw_limit
from app.passwords.rules.endings import Endings
from app.passwords.rules.layouts import Layout, layouts_of
from app.passwords.rules.openings import Openings
from app.passwords.rules.rules import ANY, Rules
from app.passwords.rules.urn import Urn
from app.passwords.structure.forms import Chain, Form, Mixture, Repeat, mixture
from app.passwords.structure.levels import Levels
from app.passwords.structure.listing import distinct_outputs
from app.passwords.structure.outline import countable, disjoint, joined, separable
from app.passwords.structure.table import Table

COUNTING_WORK = 45_000_000
"""In characters checked; about half a second."""
WALK_BELOW = 0.25
"""Where more of the draws than this are kept, redrawing is quicker than walking."""


class Counted(Condition):
    """Raises OverBudget if the pipeline cannot be counted. The rate may come out as zero."""

    def __init__(self, pipeline: Pipeline, rules: Rules) -> None:
        self.rules = rules
        self._pipeline = pipeline
        budget = Budget(COUNTING_WORK)
        self._candidates = layouts_of(pipeline.form, rules, budget)
        fitting = [each for each in self._candidates if rules.fits(each.shortest, each.longest)]
        endings, numbers, log2_shares = _count(fitting, pipeline, rules, budget)
        possible = np.flatnonzero(log2_shares > NEVER)
        self._layouts = [fitting[index] for index in possible]
        self._log2_kept = _masses(self._layouts) + log2_shares[possible]
        log2_rate = min(0.0, log2_sum(self._log2_kept))
        self.log2_rate = Rate(log2_rate, log2_rate, log2_rate)

        self.share = 0.0
        """The share of the draws that `draw_rows` keeps."""
        self.possible = bool(self._layouts)
        if not self.possible:
            return
        self.share = 2 ** (log2_rate - log2_sum(_masses(self._layouts)))
        self._walk: tuple[Endings, Indexes] | None = None
        if self.share < WALK_BELOW and all(each.only_characters for each in self._layouts):
            self.share, self._walk, self.nbytes = 1.0, (endings, numbers[possible]), endings.nbytes
        self._urn = Urn(self._log2_kept if self._walk else _masses(self._layouts))
        longest = max(each.longest for each in self._layouts)
        # A walk takes longer for each character than a plain draw does.
        cost = 10 if self._walk else 1
        self.max_count = redraw_limit(self.share, cost * longest, pipeline.max_count)
        self._bound()

    def _bound(self) -> None:
        peaks = np.array([layout.log2_peak for layout in self._layouts])
        least = np.array([layout.log2_least for layout in self._layouts])
        counts = np.minimum(self._log2_kept - least, [each.log2_ways for each in self._layouts])
        self.log2_count = min(log2_sum(counts), self._pipeline.form.outline.log2_count)
        if not _unambiguous(self._pipeline.form, {}):
            self.log2_peak = min(self._pipeline.quick_proof.log2_peak, _shared_peak(self._layouts))
            return
        self.log2_peak = float(peaks.max())
        if (peaks - least).max() < 1e-12:
            self.levels = Levels.counted(peaks - self.log2_rate.value, counts)

    def draw_rows(self, count: int, randbytes: RandBytes) -> Rows:
        randomness = Randomness(randbytes)
        if self._walk:
            endings, numbers = self._walk
            return endings.walk(numbers[self._urn.draw(count, randomness)], randomness)

        def propose(size: int) -> Rows:
            return _fill(self._layouts, self._urn.draw(size, randomness), randomness)

        return redraw(propose, self._unsettled, count, self.share)

    @cached_property
    def _unsettled(self) -> Rules:
        """The demands that the choice of layouts and slots has not already met."""
        rules = replace(self.rules, allowed=ANY, exclude=frozenset())
        if all(layout.shortest == layout.longest for layout in self._layouts):
            return replace(rules, min_length=0, max_length=None)
        return rules

    def near_misses(self, count: int, randbytes: RandBytes) -> Rows:
        """Draws whose parts are each allowed, if there are any, to show which demand is left."""
        if not self._candidates:
            return self._pipeline.draw_rows(count, randbytes)
        randomness = Randomness(randbytes)
        choices = Urn(_masses(self._candidates)).draw(count, randomness)
        return _fill(self._candidates, choices, randomness)

    def outputs(self, limit: int) -> tuple[Rows, Floats] | None:
        if log2_sum(layout.log2_ways for layout in self._layouts) > np.log2(limit):
            return None
        masses = _masses(self._layouts)
        total = log2_sum(masses)
        form = mixture([layout.form() for layout in self._layouts], (masses - total).tolist())
        try:
            rows, log2_p = distinct_outputs(form, Budget(COUNTING_WORK))
        except OverBudget:
            return None
        kept = accepted(self.rules, rows)
        return rows[kept], log2_p[kept] + total


def _count(
    layouts: list[Layout], pipeline: Pipeline, rules: Rules, budget: Budget
) -> tuple[Endings, Indexes, Floats]:
    """For each layout, the number of its ending, and log2 of the share that the rules accept."""
    longest = max((layout.longest for layout in layouts), default=0)
    automaton = Automaton(rules, filter(rules.permits, pipeline.alphabet), longest)
    too_long = rules.max_length + 1 if rules.max_length is not None else longest + 1
    cap = too_long if too_long <= longest else min(rules.min_length, longest)
    openings, endings = Openings(automaton, cap, budget), Endings(automaton, budget)
    numbers, log2_shares = [], []
    for layout in layouts:
        cut = len(layout.runs)
        while cut and layout.runs[cut - 1][0].is_character:
            cut -= 1
        opening = openings.add(layout.runs[:cut])
        numbers.append(endings.add(layout.runs[cut:]))
        ending = endings[numbers[-1]]
        fitting = slice(max(rules.min_length - ending.length, 0), too_long - ending.length)
        with np.errstate(divide="ignore"):
            log2_masses = np.log2(opening.masses[:, fitting].sum(axis=1))
        log2_shares.append(log2_sum(log2_masses + ending.chances.ravel()[opening.states]))
    return endings, np.array(numbers, dtype=np.intp), np.array(log2_shares)


def _masses(layouts: list[Layout]) -> Floats:
    return np.array([layout.log2_mass for layout in layouts])


def _fill(layouts: list[Layout], choices: Indexes, randomness: Randomness) -> Rows:
    """A packed draw from each chosen layout."""

    def draw(choice: int, numbers: Indexes) -> Rows:
        rows = layouts[choice].draw(len(numbers), randomness)
        return rows if layouts[choice].only_characters else pack(rows)

    return draw(0, choices) if len(layouts) == 1 else scatter(choices, draw)


def _shared_peak(layouts: list[Layout]) -> float:
    """At worst, every layout that reaches some length has the same likeliest password."""
    by_length = np.full(max(layout.longest for layout in layouts) + 1, NEVER)
    for layout in layouts:
        peak = layout.log2_peak
        if not layout.only_characters:
            peak = layout.log2_mass + layout.form().outline.log2_peak
        lengths = by_length[layout.shortest : layout.longest + 1]
        np.logaddexp2(lengths, peak, out=lengths)
    return float(by_length.max())


def _unambiguous(form: Form, known: dict[Form, bool]) -> bool:
    """Whether it is proven that each password is made in one way only."""
    if form not in known:
        match form:
            case Chain(parts=parts):
                outlines = [part.outline for part in parts]
                heads = list(accumulate(outlines, joined))
                tails = list(accumulate(outlines[::-1], lambda tail, part: joined(part, tail)))
                shown = all(map(separable, heads[:-1], tails[-2::-1]))
            case Repeat(item=item):
                parts, shown = (item,), countable(item.outline)
            case Mixture(options=parts):
                shown = disjoint([option.outline for option in parts])
            case _:
                parts, shown = (), isinstance(form, Table)
        known[form] = shown and all(_unambiguous(part, known) for part in parts)
    return known[form]
