"""Checks the size of a pipeline as it was written, before any work goes into its steps."""

from collections.abc import Iterator

from pydantic import BeforeValidator

from app.passwords.steps.base import MAX_DEPTH, MAX_STEPS


def _check_size(steps: object) -> object:
    for number, place in enumerate(_places(steps, "pipeline", 0), 1):
        if number > MAX_STEPS:
            raise ValueError(f"has more than {MAX_STEPS} steps; {place} is one too many")
    return steps


def _places(steps: object, place: str, depth: int) -> Iterator[str]:
    """Skips whatever is malformed, which validation goes on to report."""
    for index, step in enumerate(steps if isinstance(steps, list) else []):
        here = f"{place}[{index}]"
        yield here
        options = step.get("options") if isinstance(step, dict) else getattr(step, "options", None)
        if isinstance(options, list):
            if depth == MAX_DEPTH:
                raise ValueError(f"switches nest more than {MAX_DEPTH} deep, at {here}")
            if len(options) > MAX_STEPS:
                raise ValueError(f"the switch at {here} has more than {MAX_STEPS} options")
            for number, option in enumerate(options):
                yield from _places(option, f"{here}.options[{number}]", depth + 1)


WithinLimits = BeforeValidator(_check_size)
