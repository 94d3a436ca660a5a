"""The exact condition of a pipeline that only appends, once its case steps are folded in."""

from dataclasses import replace

import numpy as np

from app.passwords.budget import Budget, OverBudget
from app.passwords.lazy import lazy
from app.passwords.logarithms import NEVER, log2_sum
from app.passwords.pipeline import Pipeline
from app.passwords.randomness import RandBytes, Randomness
from app.passwords.rows import Floats, Indexes, Rows
from app.passwords.rules.ambiguity import differ_in_length, shared_peak, unambiguous
from app.passwords.rules.automaton import Automaton
from app.passwords.rules.check import accepted
from app.passwords.rules.condition import Condition, Rate, most_proposals, redraw
from app.passwords.rules.endings import Endings
from app.passwords.rules.layouts import Layout, fill, masses
from app.passwords.rules.openings import Openings
from app.passwords.rules.rules import ANY, Rules
from app.passwords.rules.urn import Urn
from app.passwords.structure.forms import mixture
from app.passwords.structure.levels import Levels
from app.passwords.structure.listing import distinct_outputs

COUNTING_WORK = 30_000_000
"""In characters checked; about half a second."""
WALK_BELOW = 0.1
"""Where more of the draws than this are kept, redrawing is quicker than walking."""
_WALK_COST = 10
_LISTING_WORK_EACH = 100


class Counted(Condition):
    """Raises OverBudget if the pipeline cannot be counted.

    If no password is `possible`, only `log2_rate` and `share` are of use.
    """

    def __init__(self, pipeline: Pipeline, rules: Rules, layouts: list[Layout]) -> None:
        self.rules = rules
        self._pipeline = pipeline
        fitting = [layout for layout in layouts if rules.fits(layout.shortest, layout.longest)]
        endings, numbers, log2_shares = _count(fitting, pipeline, rules, Budget(COUNTING_WORK))
        possible = np.flatnonzero(log2_shares > NEVER)
        self._layouts = [fitting[index] for index in possible]
        self._log2_kept = masses(self._layouts) + log2_shares[possible]
        log2_rate = min(0.0, log2_sum(self._log2_kept))
        self.log2_rate = Rate(log2_rate, log2_rate, log2_rate)
        self.possible = bool(self._layouts)
        self.share = 0.0
        """The share of its draws that `draw_rows` keeps."""
        if self.possible:
            self._choose_how_to_draw(endings, numbers[possible])
            self._bound()

    def _choose_how_to_draw(self, endings: Endings, numbers: Indexes) -> None:
        self._log2_chosen = masses(self._layouts)
        self.share = 2 ** (self.log2_rate.value - log2_sum(self._log2_chosen))
        self._walk: tuple[Endings, Indexes] | None = None
        if self.share < WALK_BELOW and all(layout.only_characters for layout in self._layouts):
            self._walk, self._log2_chosen = (endings, numbers), self._log2_kept
            self.share, self.nbytes = 1.0, endings.nbytes
        self._urn = Urn(self._log2_chosen)
        self._longest = max(layout.longest for layout in self._layouts)
        yield_each = 1 / _WALK_COST if self._walk else self.share
        self.max_count = max(1, int(yield_each * most_proposals(self._pipeline, self.rules)))

    def _bound(self) -> None:
        pipeline, layouts = self._pipeline, self._layouts
        self._log2_peaks = peaks = np.array([layout.log2_peak for layout in layouts])
        least = np.array([layout.log2_least for layout in layouts])
        self._log2_counts = np.minimum(
            self._log2_kept - least, [each.log2_ways for each in layouts]
        )
        self.log2_count = min(log2_sum(self._log2_counts), pipeline.form.outline.log2_count)
        if not (differ_in_length(layouts) or unambiguous(pipeline.form, {})):
            self.log2_peak = min(pipeline.quick_proof.log2_peak, shared_peak(layouts))
            return
        self.log2_peak = float(peaks.max())
        if (peaks - least).max() < 1e-12:
            self.levels = Levels.counted(peaks - self.log2_rate.value, self._log2_counts)

    def draw_rows(self, count: int, randbytes: RandBytes) -> Rows:
        randomness = Randomness(randbytes)

        def propose(size: int) -> Rows:
            return self._propose(self._urn.draw(size, randomness), randomness)

        if self._walk:
            return propose(count)
        return redraw(propose, self._unsettled, count, self.share, self._longest)

    def draw_widely(self, tries: int, randbytes: RandBytes) -> tuple[Rows, Floats]:
        """Allowed passwords that also come from rare layouts, with log2 weights that undo that.

        For averages: a rare layout may hold most of the passwords, or the likeliest.
        """
        kept, randomness = self._log2_kept, Randomness(randbytes)
        tilts = [kept, np.zeros(len(kept)), self._log2_counts, kept + self._log2_peaks]
        blend = np.logaddexp2.reduce([tilt - log2_sum(tilt) for tilt in tilts])
        choices = Urn(blend).draw(tries, randomness)
        rows = self._propose(choices, randomness)
        allowed = accepted(self._unsettled, rows)
        return rows[allowed], (self._log2_chosen - blend)[choices[allowed]]

    def _propose(self, choices: Indexes, randomness: Randomness) -> Rows:
        if self._walk:
            endings, numbers = self._walk
            return endings.walk(numbers[choices], randomness)
        return fill(self._layouts, choices, randomness)

    @lazy
    def _unsettled(self) -> Rules:
        """The demands that the choice of layouts and slots has not already met."""
        rules = replace(self.rules, allowed=ANY, exclude=frozenset())
        if all(layout.shortest == layout.longest for layout in self._layouts):
            return replace(rules, min_length=0, max_length=None)
        return rules

    def outputs(self, limit: int) -> tuple[Rows, Floats] | None:
        if log2_sum(layout.log2_ways for layout in self._layouts) > np.log2(limit):
            return None
        total = log2_sum(log2_masses := masses(self._layouts))
        form = mixture([layout.form() for layout in self._layouts], (log2_masses - total).tolist())
        try:
            rows, log2_p = distinct_outputs(form, Budget(_LISTING_WORK_EACH * limit))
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
