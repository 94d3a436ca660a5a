"""Batches in which no password comes twice. Each is drawn from those not yet taken."""

from collections.abc import Callable

import numpy as np

from app.errors import Invalid
from app.passwords.randomness import Randomness
from app.passwords.rows import Floats, Rows, to_strings
from app.passwords.rules.urn import fractions

# Collecting all of n equally likely passwords takes more than 40 n draws once in e**40 / n times.
_DRAWS_PER_PASSWORD = 40
_SPARE_DRAWS = 200_000


def too_few(count: int, most: int) -> Invalid:
    return Invalid(
        f"count: {count:,} unique passwords are more than the recipe has; it has at most {most:,}"
    )


def from_listing(rows: Rows, log2_p: Floats, count: int, randomness: Randomness) -> list[str]:
    """The first to arrive, if each password arrives after a wait that shrinks with its chance."""
    if count > len(rows):
        raise too_few(count, len(rows))
    with np.errstate(divide="ignore"):
        log2_waits = np.log2(-np.log1p(-fractions(len(rows), randomness))) - log2_p
    return to_strings(rows[np.argsort(log2_waits)[:count]])


def by_redrawing(draw: Callable[[int], list[str]], count: int, max_draws: int) -> list[str]:
    """Raises Invalid if new passwords stop coming."""
    found: dict[str, None] = {}
    drawn, most = 0, min(max_draws, _DRAWS_PER_PASSWORD * count + _SPARE_DRAWS)
    while (missing := count - len(found)) > 0:
        if drawn >= most:
            raise Invalid(
                f"count: {drawn:,} draws gave only {len(found):,} unique passwords; ask for fewer"
            )
        size = min(max(missing, drawn - len(found)), most - drawn, max(count, _SPARE_DRAWS))
        found.update(dict.fromkeys(draw(size)))
        drawn += size
    return list(found)[:count]
