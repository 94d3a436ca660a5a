"""Designs of random characters: the plainest alphabet, then the fewest characters."""

import math
from collections.abc import Iterator
from typing import Generic

from app.errors import Invalid
from app.passwords.design.parts import (
    ALPHANUMERIC,
    FORMULA_STARTS,
    NO_SPACE,
    Alphabet,
    Build,
    Built,
    character_steps,
    easiest,
    usable,
)
from app.passwords.rules.rules import PRINTABLE, Rules
from app.passwords.steps.base import MAX_LENGTH

WORTH_AWKWARDNESS = 1.25
"""Spaces, or a start like a formula's, must multiply the bits by this, short of `min_bits`."""


def with_characters(rules: Rules, goal_bits: float, build: Build[Built], insist: bool) -> Built:
    """The first design to reach the goal, else the strongest. Raises Invalid if none works."""
    search = _Search(rules, goal_bits, build)
    alphabets = [
        (first, rest, WORTH_AWKWARDNESS if awkward and not insist else 1.0)
        for first, rest, awkward in _alphabets(rules)
    ]
    for index, (first, rest, gain) in enumerate(alphabets):
        has_wider = any(later_gain == 1 for _, _, later_gain in alphabets[index + 1 :])
        if has_wider and search.most_bits(rest) < goal_bits:
            continue
        search.run(first, rest, gain)
        if search.best and search.best.min_entropy_bits >= goal_bits:
            break
    if search.best is None:
        raise search.failure
    return search.best


def _alphabets(rules: Rules) -> Iterator[tuple[Alphabet, Alphabet, bool]]:
    """For the first character and for the rest, and whether that is awkward. Plainest first."""

    def alphabet(preferred: Alphabet) -> Alphabet:
        characters = usable(rules) & preferred
        unmet = [each for each in rules.required if each.characters.isdisjoint(characters)]
        return characters.union(*(easiest(required, rules) for required in unmet))

    plain, wide, whole = alphabet(ALPHANUMERIC), alphabet(NO_SPACE), alphabet(PRINTABLE)
    tried = set()
    for first, rest, awkward in [
        (plain - FORMULA_STARTS - {" "}, plain, False),
        (wide - FORMULA_STARTS - {" "}, wide, False),
        (wide, wide, True),
        (whole, whole, True),
    ]:
        if first and (first, rest) not in tried:
            tried.add((first, rest))
            yield first, rest, awkward


class _Search(Generic[Built]):
    def __init__(self, rules: Rules, goal_bits: float, build: Build[Built]) -> None:
        self._goal_bits = goal_bits
        self._build = build
        self._shortest = max(rules.min_length, len(rules.required), 1)
        self._longest = min(rules.max_length or MAX_LENGTH, MAX_LENGTH)
        self.best: Built | None = None
        self.failure = Invalid("exclude: keeps out every printable ASCII character")

    def most_bits(self, alphabet: Alphabet) -> float:
        return self._longest * math.log2(len(alphabet))

    def run(self, first: Alphabet, rest: Alphabet, gain: float) -> None:
        """Lengthens a design until it reaches the goal. Keeps it if it is `gain` times the best."""
        bits_each = math.log2(len(rest))
        to_beat = gain * self.best.min_entropy_bits if self.best else -1.0
        if self.most_bits(rest) <= to_beat:
            return
        length = math.ceil(self._goal_bits / bits_each) if bits_each else self._shortest
        length = min(max(length, self._shortest), self._longest)
        while True:
            bits = self._try(first, rest, length, to_beat)
            if bits >= self._goal_bits or length == self._longest:
                break
            growth = self._goal_bits / max(bits, self._goal_bits / 4)
            length = min(max(math.ceil(length * growth), length + 1), self._longest)
        if self.best is None:
            # Limits on runs can rule out every long password of a tiny alphabet.
            self._try(first, rest, self._shortest, to_beat)

    def _try(self, first: Alphabet, rest: Alphabet, length: int, to_beat: float) -> float:
        try:
            built = self._build(character_steps([first, *[rest] * (length - 1)]))
        except Invalid as failure:
            self.failure = failure
            return 0.0
        bits = built.min_entropy_bits
        if bits > to_beat and (self.best is None or bits > self.best.min_entropy_bits):
            self.best = built
        return bits
