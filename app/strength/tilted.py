"""Draws from a form in ways that also reach its rare corners, with weights that undo the bias.

Plain draws miss a branch that is rarely taken, though it may hold nearly all the passwords, or the
likeliest one. So each draw makes its choices under one of several tilts, and is weighted by its
true chance over its chance under the blend of all tilts (Veach and Guibas's balance heuristic).
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from app.passwords.budget import Budget
from app.passwords.logarithms import log2_sum
from app.passwords.randomness import Randomness
from app.passwords.rows import Floats, Indexes, Rows, empty, join, pack, scatter
from app.passwords.structure.forms import Chain, Form, Mixture, Repeat, Rewritten
from app.passwords.structure.table import SMALL, Table

# A choice is made in proportion to weight**a * (passwords behind it)**b * (their peak)**c.
TILTS = np.array(
    [
        # a, b, c, share of the draws
        [1, 0, 0, 0.40],  # as the pipeline does
        [0, 0, 0, 0.15],  # all choices alike
        [0, 1, 0, 0.20],  # toward the many, for the count
        [2, 0, 1, 0.20],  # toward the likely, for collisions
        [100, 0, 100, 0.05],  # toward the likeliest, for min-entropy
    ]
)
EXPONENTS, SHARES = TILTS[:, :3], TILTS[:, 3]

NODE_WORK = 20_000
"""Visiting a node costs about as much as this many characters, however few the draws."""


Variety = tuple[tuple[frozenset[str], float], ...]
"""For the next few rewrites: the characters it can change, and roughly the bits each adds."""


class Draws(NamedTuple):
    rows: Rows
    log2_weights: Floats
    """What each draw counts for in an average over the pipeline's own distribution."""
    choice_bits: Floats
    """The surprise of the choices behind each draw. Its true mean is `mean_choice_bits`."""


class TiltedSampler:
    def __init__(self, rng: np.random.Generator, budget: Budget) -> None:
        self._rng = rng
        self._budget = budget
        self._randomness = Randomness(rng.bytes)

    def draw(self, form: Form, count: int) -> Draws:
        """Raises OverBudget."""
        tilts = self._rng.choice(len(SHARES), size=count, p=SHARES)
        rows, log2_q = self._draw(form, tilts, ())
        blend = np.logaddexp2.reduce(log2_q + np.log2(SHARES), axis=1)
        return Draws(rows, log2_q[:, 0] - blend, -log2_q[:, 0])

    def _draw(self, form: Form, tilts: Indexes, variety: Variety) -> tuple[Rows, Floats]:
        """A string for each entry of `tilts`, and the chance of its choices under every tilt."""
        self._budget.spend(NODE_WORK + len(tilts) * form.outline.longest)
        match form:
            case Table():
                return self._from_table(form, tilts, variety)
            case Chain():
                rows, log2_q = empty(len(tilts)), np.zeros((len(tilts), len(SHARES)))
                for part in form.parts:
                    part_rows, part_q = self._draw(part, tilts, variety)
                    rows, log2_q = join(rows, part_rows), log2_q + part_q
                return rows, log2_q
            case Repeat():
                return self._from_repeat(form, tilts, variety)
            case Mixture():
                return self._from_mixture(form, tilts, variety)
            case Rewritten():
                before = form.inner.outline
                varied = frozenset(form.rewrite.changes(before.alphabet))
                bits = form.rewrite.log2_fan_out(before) / before.longest
                rows, log2_q = self._draw(form.inner, tilts, (*variety[-2:], (varied, bits)))
                return form.rewrite.apply(rows, self._randomness), log2_q

    def _from_table(self, table: Table, tilts: Indexes, variety: Variety) -> tuple[Rows, Floats]:
        strings, log2_p = table.strings, table.log2_p
        self._budget.spend(len(strings))
        variety = variety if len(strings) <= SMALL else ()
        if not variety and log2_p.min() == log2_p.max():
            chosen = self._rng.integers(len(strings), size=len(tilts))
            return strings.rows(chosen), np.full((len(tilts), len(SHARES)), log2_p[0])
        self._budget.spend(len(strings) * (20 + len(variety) * strings.longest))
        added = sum((bits * strings.occurrences(varied) for varied, bits in variety), np.zeros(1))
        picks, log2_q = self._choose(log2_p, added, -added, tilts)
        return strings.rows(picks), log2_q

    def _from_repeat(self, form: Repeat, tilts: Indexes, variety: Variety) -> tuple[Rows, Floats]:
        counts = np.arange(form.fewest, form.most + 1)
        item = form.item.outline
        picks, log2_q = self._choose(
            np.zeros(len(counts)), counts * item.log2_count, counts * item.log2_peak, tilts
        )
        rows, item_q = self._draw(form.item, np.repeat(tilts, form.most), variety)
        used = np.arange(form.most) < counts[picks, None]
        log2_q += (item_q.reshape(*used.shape, -1) * used[..., None]).sum(axis=1)
        return pack((rows * used.reshape(-1, 1)).reshape(len(tilts), -1)), log2_q

    def _from_mixture(self, form: Mixture, tilts: Indexes, variety: Variety) -> tuple[Rows, Floats]:
        picks, log2_q = self._choose(
            np.array(form.log2_weights),
            np.array([option.outline.log2_count for option in form.options]),
            np.array([option.outline.log2_peak for option in form.options]),
            tilts,
        )

        def run(option: int, taken: Indexes) -> Rows:
            rows, option_q = self._draw(form.options[option], tilts[taken], variety)
            log2_q[taken] += option_q
            return rows

        return scatter(picks, run), log2_q

    def _choose(
        self, log2_weights: Floats, log2_counts: ArrayLike, log2_peaks: ArrayLike, tilts: Indexes
    ) -> tuple[Indexes, Floats]:
        scores = EXPONENTS @ np.array(np.broadcast_arrays(log2_weights, log2_counts, log2_peaks))
        picks = np.zeros(len(tilts), dtype=np.int64)
        for tilt, score in enumerate(scores):
            score -= log2_sum(score)
            taken = np.flatnonzero(tilts == tilt)
            picks[taken] = self._rng.choice(len(score), size=len(taken), p=np.exp2(score))
        return picks, scores.T[picks]


def mean_choice_bits(form: Form) -> float:
    """The Shannon entropy of a form's choices, leaving out those that its rewrites make."""
    known: dict[Form, float] = {}

    def bits(node: Form) -> float:
        if node not in known:
            match node:
                case Table():
                    known[node] = -float(np.exp2(node.log2_p) @ node.log2_p)
                case Chain():
                    known[node] = sum(map(bits, node.parts))
                case Repeat(item=item, fewest=fewest, most=most):
                    known[node] = math.log2(most - fewest + 1) + (fewest + most) / 2 * bits(item)
                case Mixture():
                    pairs = zip(map(bits, node.options), node.log2_weights, strict=True)
                    known[node] = sum(2**weight * (option - weight) for option, weight in pairs)
                case Rewritten():
                    known[node] = bits(node.inner)
        return known[node]

    return bits(form)
