"""A list of steps, checked and ready to draw from."""

import os
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from pydantic import BaseModel, ValidationError

from app.errors import Invalid
from app.passwords.automaton import Search, spell, weight_of_empty
from app.passwords.budget import Budget, OverBudget
from app.passwords.lazy import lazy
from app.passwords.logarithms import NEVER, round_down
from app.passwords.randomness import RandBytes, Randomness
from app.passwords.rows import Floats, Rows, batch_size, empty, stack, to_strings
from app.passwords.sources import Library
from app.passwords.steps import Step, Steps
from app.passwords.steps.base import Extent, Site, Stock, build_series
from app.passwords.structure.forms import EMPTY, Form
from app.passwords.structure.listing import ROW_WORK, distinct_outputs
from app.passwords.structure.proof import Proof, prove
from app.validation import explain

# Work limits. The docs give what each comes to in seconds.
DRAW_WORK = 10**10
"""For one call of `draw`, in characters copied."""
SHAPE_WORK = 150_000_000
"""For folding steps into tables, in characters changed."""
QUICK_PROOF_WORK = 2_000_000
"""For listing the small ambiguous parts of a pipeline, in characters made."""
PASSWORD_WORK = 1_500_000
"""For the probability of one password, in edges followed."""
SCORING_WORK = 30_000_000
"""For all passwords of one call."""
TRIE_WORK = 3_000_000
"""After this much the tries are grown anew, which bounds their memory."""


class _Document(BaseModel):
    pipeline: Steps


class Pipeline:
    """Steps that each take the string so far and return a new one. Make one with `parse`."""

    def __init__(self, steps: list[Step], library: Library) -> None:
        self.steps = steps
        self._series = build_series(steps, Site("pipeline", Extent(), library, Stock()))

    @classmethod
    def parse(
        cls, steps: Sequence[dict[str, Any]] | Sequence[Step], library: Library | None = None
    ) -> "Pipeline":
        """Raises Invalid, naming the step and the cause."""
        document = {"pipeline": steps}
        try:
            checked = _Document.model_validate(document).pipeline
        except ValidationError as error:
            raise Invalid(explain(error.errors(), document)) from None
        return cls(checked, library or Library())

    def to_json(self) -> list[dict[str, Any]]:
        return [step.model_dump(exclude_unset=True, exclude_none=True) for step in self.steps]

    def describe(self) -> str:
        """An indented tree: a root line, then a step a line."""
        lines = [f"  {line}" for step in self.steps for line in step.lines()]
        return "\n".join(["pipeline", *lines])

    @property
    def batch_size(self) -> int:
        """How many passwords are quickest to handle at a time."""
        return batch_size(self._series.extent.longest)

    @lazy
    def max_count(self) -> int:
        """The most passwords that `draw` gives at once. Under 10,000 only for very slow steps."""
        return DRAW_WORK // (self._series.work + 1)

    def draw(self, count: int, randbytes: RandBytes = os.urandom) -> list[str]:
        """Independent passwords. Raises Invalid if `count` is more than `max_count`."""
        if count > self.max_count:
            raise Invalid(f"count: this pipeline can draw at most {self.max_count:,} at a time")
        passwords: list[str] = []
        for rows in self._batches(count, randbytes):
            passwords += to_strings(rows)
        return passwords

    def draw_rows(self, count: int, randbytes: RandBytes = os.urandom) -> Rows:
        """Independent passwords as left-aligned rows of code points."""
        return stack([empty(0), *self._batches(count, randbytes)])

    def _batches(self, count: int, randbytes: RandBytes) -> Iterator[Rows]:
        randomness = Randomness(randbytes)
        for start in range(0, count, self.batch_size):
            yield self._series.apply(empty(min(self.batch_size, count - start)), randomness)

    def log2_probabilities(self, passwords: Sequence[str]) -> list[float | None]:
        """Summed over every way of making each password; None where there is none.

        Raises Invalid past the work limit.
        """
        results: list[float | None] = []
        try:
            for log2_p in self.score(passwords, Budget(SCORING_WORK)):
                results.append(None if log2_p == NEVER else log2_p)
        except OverBudget:
            raise Invalid(
                f"passwords[{len(results)}]: the work limit ran out here; send fewer passwords, or"
                " use fewer defect and case steps, which multiply the ways to make each one"
            ) from None
        return results

    def score(self, passwords: Iterable[str], budget: Budget) -> Iterator[float]:
        """Each log2 probability in turn, or minus infinity.

        Raises OverBudget when the budget is gone, or before that if one password is too hard.
        """
        alphabet, longest = self._series.extent
        search, renew_at = Search(budget), budget.left - TRIE_WORK
        for password in passwords:
            if len(password) > longest or not alphabet.issuperset(password):
                yield NEVER
                continue
            if budget.left < renew_at:
                search, renew_at = Search(budget), budget.left - TRIE_WORK
            search.budget = Budget(PASSWORD_WORK)
            log2_p = weight_of_empty(self._series.undo(spell(password), search))
            budget.spend(PASSWORD_WORK - search.budget.left + len(password))
            yield min(log2_p, 0.0)

    @lazy
    def form(self) -> Form:
        """The structure of the output."""
        return self._series.shape(EMPTY, Budget(SHAPE_WORK))

    @property
    def min_length(self) -> int:
        """No password is shorter."""
        return self.form.outline.shortest

    @property
    def max_length(self) -> int:
        """No password is longer."""
        return self.form.outline.longest

    @property
    def alphabet(self) -> frozenset[str]:
        """No password holds any other character."""
        return self.form.outline.alphabet

    @lazy
    def quick_proof(self) -> Proof:
        return prove(self.form, Budget(QUICK_PROOF_WORK))

    @property
    def min_entropy_bits(self) -> float:
        """A proven lower bound: no password has a chance above 2**-min_entropy_bits."""
        return round_down(-self.quick_proof.log2_peak)

    def outputs(self, limit: int) -> tuple[Rows, Floats] | None:
        """Every distinct password with its log2 probability, if about `limit` tries list them."""
        try:
            return distinct_outputs(self.form, Budget(QUICK_PROOF_WORK + 2 * limit * ROW_WORK))
        except OverBudget:
            return None
