"""What designs of words and of characters share."""

import string
from collections.abc import Callable, Iterable
from itertools import groupby
from typing import Any, Protocol, TypeVar

from app.passwords.rules.rules import CLASSES, PRINTABLE, Required, Rules

Alphabet = frozenset[str]
StepJson = dict[str, Any]

UPPER, LOWER, DIGITS = CLASSES["upper"], CLASSES["lower"], CLASSES["digit"]
ALPHANUMERIC = UPPER | LOWER | DIGITS
FAMILIAR_SYMBOLS = frozenset("!#$%&*+-.=?@_")
"""On every keyboard, easy to name, and never mistaken for each other."""
NO_SPACE = PRINTABLE - {" "}
FORMULA_STARTS = frozenset("=+-@")
"""A spreadsheet takes a cell that starts with one of these for a formula."""

_NAMED = {ALPHANUMERIC: "alphanumeric", UPPER | LOWER: "letters", DIGITS: "integers"}
_ORDER = string.ascii_letters + string.digits + string.punctuation + " "


class Proven(Protocol):
    min_entropy_bits: float


Built = TypeVar("Built", bound=Proven)
Build = Callable[[list[StepJson]], Built]
"""Conditions the steps on the rules. Raises Invalid if that is impossible or hopeless."""


def usable(rules: Rules) -> Alphabet:
    return (rules.allowed & PRINTABLE) - rules.exclude


def easiest(required: Required, rules: Rules) -> Alphabet:
    """The characters with which to meet a demand."""
    choices = required.characters & usable(rules)
    kinds = (DIGITS, ALPHANUMERIC, FAMILIAR_SYMBOLS, NO_SPACE)
    return next((choices & kind for kind in kinds if choices & kind), choices)


def character_steps(alphabets: Iterable[Alphabet]) -> list[StepJson]:
    """The steps that append one character from each alphabet."""
    steps: list[StepJson] = []
    for alphabet, copies in groupby(alphabets):
        n = len(list(copies))
        if alphabet in _NAMED:
            steps.append({"type": _NAMED[alphabet], "n": n})
        else:
            chars = "".join(character for character in _ORDER if character in alphabet)
            steps.append({"type": "random_string", "n": n, "chars": chars})
    return steps
