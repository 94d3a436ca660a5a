"""Chooses how to condition a pipeline: by counting, else by listing, else by measuring."""

from contextlib import suppress

from app.passwords.budget import OverBudget
from app.passwords.pipeline import Pipeline
from app.passwords.rules.condition import HOPELESS, Condition
from app.passwords.rules.counted import Counted
from app.passwords.rules.listed import Listed
from app.passwords.rules.measured import Measured, allowed_outputs, fixed_bytes, trials_for
from app.passwords.rules.refusal import refusal, refuse_mismatch
from app.passwords.rules.rules import Rules

LISTING_LIMIT = 200_000
_DRAWS_TO_EXPLAIN = 1000
_IMPOSSIBLE = "no password of this pipeline meets every demand"
_HOPELESS = "almost no password of this pipeline meets every demand"


def condition(pipeline: Pipeline, rules: Rules) -> Condition | None:
    """None if the rules can refuse nothing. Raises Invalid if they refuse all, or nearly all."""
    if _always_met(pipeline, rules):
        return None
    refuse_mismatch(pipeline, rules)
    with suppress(OverBudget):
        return _by_counting(Counted(pipeline, rules), pipeline)
    if (outputs := allowed_outputs(pipeline, rules, LISTING_LIMIT)) is None:
        if (measured := Measured(pipeline, rules)).share >= HOPELESS:
            return measured
    elif len(outputs[0]):
        return Listed(rules, *outputs)
    draws = pipeline.draw_rows(trials_for(pipeline, _DRAWS_TO_EXPLAIN), fixed_bytes())
    raise refusal(_IMPOSSIBLE if outputs else _HOPELESS, rules, draws)


def _by_counting(counted: Counted, pipeline: Pipeline) -> Condition:
    practical = counted.share >= HOPELESS
    wants_listing = counted.possible and not (practical and counted.levels)
    if wants_listing and (outputs := counted.outputs(LISTING_LIMIT)):
        return Listed(counted.rules, *outputs)
    if practical:
        return counted
    draws = counted.near_misses(trials_for(pipeline, _DRAWS_TO_EXPLAIN), fixed_bytes())
    raise refusal(_HOPELESS if counted.possible else _IMPOSSIBLE, counted.rules, draws)


def _always_met(pipeline: Pipeline, rules: Rules) -> bool:
    upper_limits = (rules.max_length, rules.max_repeating, rules.max_sequential)
    return (
        not rules.required
        and pipeline.min_length >= rules.min_length
        and all(limit is None or pipeline.max_length <= limit for limit in upper_limits)
        and all(map(rules.permits, pipeline.alphabet))
    )
