"""Designs of random characters: the plainest alphabet, then the fewest characters."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from app.errors import Invalid
from app.passwords.design.brief import (
    ALPHANUMERIC,
    NO_SPACE,
    Brief,
    character_steps,
    easiest,
    safest_start,
)
from app.passwords.patterns.extent import Characters
from app.passwords.pipeline import Pipeline

WORTH_AWKWARDNESS = 1.25
"""Spaces, or a symbol first, must multiply the bits by this, unless `min_bits` needs them."""


class _Alphabets(NamedTuple):
    first: Characters
    rest: Characters
    last: Characters

    def of(self, length: int) -> list[Characters]:
        if length == 1:
            return [self.first & self.last or self.first]
        return [self.first, *[self.rest] * (length - 2), self.last]


def with_characters(brief: Brief, insist: bool) -> Pipeline:
    """The first design to reach the goal, else the strongest. Raises Invalid if none works."""
    if not brief.usable:
        raise Invalid("exclude: keeps out every printable ASCII character")
    best, best_bits, failure = None, -1.0, Invalid("rules: no character can be `first` or `last`")
    candidates = _candidates(brief)
    for index, (alphabets, awkward) in enumerate(candidates):
        most_bits = brief.max_length * math.log2(len(alphabets.rest))
        has_wider = any(insist or not later for _, later in candidates[index + 1 :])
        to_beat = best_bits * (WORTH_AWKWARDNESS if awkward and not insist else 1)
        if best_bits >= brief.goal_bits or most_bits <= to_beat:
            continue
        if has_wider and most_bits < brief.goal_bits:
            continue
        for built, bits in _lengthening(brief, alphabets):
            if isinstance(built, Invalid):
                failure = built
            elif bits > max(to_beat, best_bits):
                best, best_bits = built, bits
    if best is None:
        raise failure
    return best


def _candidates(brief: Brief) -> list[tuple[_Alphabets, bool]]:
    """Each with whether it is awkward. The plainest come first."""

    def within(choices: Characters, rest: Characters) -> Characters:
        return choices & rest or easiest(choices)

    found: dict[_Alphabets, bool] = {}
    for preferred, awkward in [
        (ALPHANUMERIC, False),
        (NO_SPACE, False),
        (NO_SPACE, True),
        (brief.usable, True),
    ]:
        rest = brief.usable & preferred
        rest = rest.union(*(easiest(each) for each in brief.needed if each.isdisjoint(rest)))
        first = within(brief.first if awkward else safest_start(brief.first), rest)
        if all(alphabets := _Alphabets(first, rest, within(brief.last, rest))):
            found.setdefault(alphabets, awkward)
    return list(found.items())


def _lengthening(brief: Brief, alphabets: _Alphabets) -> Iterator[tuple[Pipeline | Invalid, float]]:
    """Ever longer designs with their bits, until one reaches the goal."""

    def attempt(length: int) -> tuple[Pipeline | Invalid, float]:
        try:
            return brief.build(character_steps(alphabets.of(length)))
        except Invalid as failure:
            return failure, 0.0

    goal, longest = brief.goal_bits, brief.max_length
    shortest = max(brief.min_length, len(brief.needed), 1)
    bits_each = math.log2(len(alphabets.rest))
    length = min(max(math.ceil(goal / bits_each) if bits_each else 0, shortest), longest)
    while True:
        built, bits = attempt(length)
        yield built, bits
        if bits >= goal or length == longest:
            break
        length = min(max(math.ceil(length * goal / max(bits, goal / 4)), length + 1), longest)
    if isinstance(built, Invalid) and shortest < longest:
        # Limits on runs can rule out every long password of a tiny alphabet.
        yield attempt(shortest)
