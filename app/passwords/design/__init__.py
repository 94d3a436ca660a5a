"""Designs the most memorable pipeline that proves a strength under a site's rules."""

from app.passwords.design.characters import with_characters
from app.passwords.design.parts import Build, Built
from app.passwords.design.words import with_words
from app.passwords.rules.rules import Rules

DEFAULT_BITS = 70


def design(rules: Rules, min_bits: float | None, build: Build[Built]) -> Built:
    """Words where they fit, else characters, else the strongest that the rules allow.

    Each design is judged by what `build` proves of it. Raises Invalid if no password is possible.
    """
    goal_bits = min_bits or DEFAULT_BITS
    return with_words(rules, goal_bits, build) or with_characters(
        rules, goal_bits, build, insist=bool(min_bits)
    )
