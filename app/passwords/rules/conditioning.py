"""Chooses how to condition a pipeline: by counting, else by listing, else by measuring."""

from app.passwords.budget import OverBudget
from app.passwords.logarithms import log2_sum
from app.passwords.pipeline import Pipeline
from app.passwords.rules.condition import HOPELESS, Condition
from app.passwords.rules.counted import Counted
from app.passwords.rules.layouts import Layout, draw_from, layouts_of, masses
from app.passwords.rules.listed import Listed
from app.passwords.rules.measured import Measured, allowed_outputs, fixed_bytes, trials_for
from app.passwords.rules.refusal import refusal, refuse_mismatch
from app.passwords.rules.rules import Rules

LISTING_LIMIT = 200_000
_DRAWS_TO_EXPLAIN = 1000
_IMPOSSIBLE = "no password of this pipeline meets every demand"
_HOPELESS = "almost no password of this pipeline meets every demand"

_Found = Condition | str
"""A condition, or why there is none."""


def condition(pipeline: Pipeline, rules: Rules) -> Condition | None:
    """None if the rules can refuse nothing. Raises Invalid if they refuse all, or nearly all."""
    if _always_met(pipeline, rules):
        return None
    refuse_mismatch(pipeline, rules)
    layouts = layouts_of(pipeline.form, rules)
    # Layouts leave out what the alphabet refuses, which saves redraws and shows what else fails.
    propose = draw_from(layouts) if layouts else pipeline.draw_rows
    log2_mass = log2_sum(masses(layouts)) if layouts else 0.0
    found = _by_counting(pipeline, rules, layouts) or _by_listing(pipeline, rules)
    if found is None:
        measured = Measured(pipeline, rules, propose, log2_mass)
        found = measured if measured.share >= HOPELESS else _HOPELESS
    if isinstance(found, Condition):
        return found
    draws = propose(trials_for(pipeline, rules, _DRAWS_TO_EXPLAIN), fixed_bytes())
    raise refusal(found, rules, draws)


def _by_counting(pipeline: Pipeline, rules: Rules, layouts: list[Layout] | None) -> _Found | None:
    if layouts is None:
        return None
    try:
        counted = Counted(pipeline, rules, layouts)
    except OverBudget:
        return None
    if not counted.possible:
        return _IMPOSSIBLE
    practical = counted.share >= HOPELESS
    if not (practical and counted.levels) and (outputs := counted.outputs(LISTING_LIMIT)):
        return Listed(rules, *outputs)
    return counted if practical else _HOPELESS


def _by_listing(pipeline: Pipeline, rules: Rules) -> _Found | None:
    if (outputs := allowed_outputs(pipeline, rules, LISTING_LIMIT)) is None:
        return None
    rows, log2_p = outputs
    return Listed(rules, rows, log2_p) if len(rows) else _IMPOSSIBLE


def _always_met(pipeline: Pipeline, rules: Rules) -> bool:
    upper_limits = (rules.max_length, rules.max_repeating, rules.max_sequential)
    return (
        not rules.required
        and pipeline.min_length >= rules.min_length
        and all(limit is None or pipeline.max_length <= limit for limit in upper_limits)
        and all(map(rules.permits, pipeline.alphabet))
    )
