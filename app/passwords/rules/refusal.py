"""Says which demand makes a recipe impossible or hopeless."""

from app.errors import Invalid
from app.passwords.pipeline import Pipeline
from app.passwords.rows import Rows
from app.passwords.rules.check import EXCLUDE, refusals
from app.passwords.rules.rules import PRINTABLE, Rules, holds
from app.passwords.steps.base import MAX_LENGTH

_NAMED = 3


def refuse_contradictions(rules: Rules) -> None:
    """Raises Invalid if a look at the rules shows that no password can meet them."""
    longest = min(rules.max_length or MAX_LENGTH, MAX_LENGTH)
    limit = f"`maxlength: {longest}`" if longest < MAX_LENGTH else f"the limit of {MAX_LENGTH:,}"
    if rules.min_length > longest:
        raise Invalid(f"rules: `minlength: {rules.min_length}` is more than {limit}")
    if len(rules.required) > longest:
        raise Invalid(f"rules: {_needs(rules)}, which is more than {limit}")
    if not rules.allowed:
        raise Invalid("rules: `allowed` holds no printable ASCII character")
    if rules.allowed <= PRINTABLE and rules.allowed <= rules.exclude:
        raise Invalid("exclude: keeps out every allowed character")
    for required in rules.required:
        if required.characters <= PRINTABLE and required.characters <= rules.exclude:
            raise Invalid(f"exclude: keeps out every character of `required: {required.text}`")


def refuse_mismatch(pipeline: Pipeline, rules: Rules) -> None:
    """Raises Invalid if the pipeline's lengths or characters show that it cannot meet the rules."""
    most = f"the pipeline makes at most {pipeline.max_length}"
    if pipeline.max_length < rules.min_length:
        raise Invalid(f"rules: `minlength: {rules.min_length}` fails, as {most} characters")
    if not rules.fits(pipeline.min_length, pipeline.max_length):
        raise Invalid(
            f"rules: `maxlength: {rules.max_length}` fails, as the pipeline makes at least"
            f" {pipeline.min_length} characters"
        )
    if pipeline.max_length < len(rules.required):
        raise Invalid(f"rules: {_needs(rules)}, and {most}")
    usable = list(filter(rules.permits, pipeline.alphabet))
    for required in dict.fromkeys(rules.required):
        if not any(holds(required.characters, character) for character in usable):
            raise Invalid(
                f"rules: `required: {required.text}` fails, as the pipeline makes no such character"
                + (" outside `exclude`" if rules.exclude else "")
            )


def refusal(verdict: str, rules: Rules, draws: Rows) -> Invalid:
    """Names the demands that the most of `draws` fail."""
    counts = {label: int(fails.sum()) for label, fails in refusals(rules, draws) if fails.any()}
    worst = sorted(counts, key=counts.__getitem__, reverse=True)[:_NAMED]
    causes = ", ".join(f"{label} refuses {counts[label]:,}" for label in worst)
    field = "exclude" if worst[:1] == [EXCLUDE] else "rules"
    return Invalid(f"{field}: {verdict}; of {len(draws):,} draws, {causes}")


def _needs(rules: Rules) -> str:
    return f"the `required` rules need {len(rules.required)} characters, one each"
