"""A pipeline's output as an expression: tables, joined, repeated, mixed and rewritten.

Unlike the list of steps, this shows which parts of a password are independent.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Protocol

from app.passwords.budget import Budget
from app.passwords.randomness import Randomness
from app.passwords.rows import Floats, Rows
from app.passwords.strings import Strings
from app.passwords.structure.outline import NOTHING, Characters, Outline, joined, mixed, repeated
from app.passwords.structure.table import Table

Outputs = Iterator[tuple[Rows, Floats]]
"""Batches of strings with log2 probabilities. A string may come more than once."""


class Rewrite(Protocol):
    """A step that changes the characters already there."""

    def apply(self, rows: Rows, randomness: Randomness) -> Rows: ...

    def expand(self, rows: Rows, log2_p: Floats, budget: Budget) -> Outputs:
        """Everything that the strings can become."""

    def changes(self, alphabet: Characters) -> Mapping[str, set[str]]:
        """For each character that may change, all that it may end as; "" if it may vanish."""

    def log2_fan_in(self, before: Outline) -> float:
        """At most the sum, over all inputs, of the chance of becoming any one output."""

    def log2_fan_out(self, before: Outline) -> float:
        """At most how many outputs one input has."""


@dataclass(frozen=True, eq=False)
class Chain:
    """Independent parts, one after another."""

    parts: tuple["Form", ...]
    outline: Outline


@dataclass(frozen=True, eq=False)
class Repeat:
    """Independent draws of `item`, from `fewest` to `most` of them, each number equally likely."""

    item: "Form"
    fewest: int
    most: int
    outline: Outline


@dataclass(frozen=True, eq=False)
class Mixture:
    options: tuple["Form", ...]
    log2_weights: tuple[float, ...]
    outline: Outline


@dataclass(frozen=True, eq=False)
class Rewritten:
    """A step on top of a form, where it could not be folded into the tables."""

    inner: "Form"
    rewrite: Rewrite
    outline: Outline


Form = Table | Chain | Repeat | Mixture | Rewritten
EMPTY = Chain((), NOTHING)


def literal(text: str) -> Form:
    return Table.uniform(Strings.of([text])) if text else EMPTY


def chain(forms: Iterable[Form]) -> Form:
    pieces = [form for form in forms if form.outline.longest]
    if len(pieces) <= 1:
        return pieces[0] if pieces else EMPTY
    parts = [
        part for form in pieces for part in (form.parts if isinstance(form, Chain) else [form])
    ]
    return Chain(tuple(parts), reduce(joined, (form.outline for form in pieces)))


def repeat(item: Form, fewest: int, most: int) -> Form:
    if not most or not item.outline.longest:
        return EMPTY
    if fewest == most == 1:
        return item
    return Repeat(item, fewest, most, repeated(item.outline, fewest, most))


def mixture(options: Sequence[Form], log2_weights: Sequence[float]) -> Form:
    if len(set(options)) == 1:
        return options[0]
    outline = mixed([option.outline for option in options], log2_weights)
    return Mixture(tuple(options), tuple(log2_weights), outline)


def nodes(form: Form) -> set[Form]:
    """The form and everything within it."""
    seen: set[Form] = set()
    waiting = [form]
    while waiting:
        if (node := waiting.pop()) not in seen:
            seen.add(node)
            match node:
                case Chain(parts=children) | Mixture(options=children):
                    waiting += children
                case Repeat(item=child) | Rewritten(inner=child):
                    waiting.append(child)
    return seen
