"""The deterministic case styles, each written twice: forwards over a batch, and backwards."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from enum import IntEnum
from functools import cache
from typing import Literal, NamedTuple

import numpy as np

from app.passwords.rows import Rows, copies, pack, translate
from app.passwords.structure.folding import Deterministic
from app.passwords.structure.outline import Characters, Outline

StyleName = Literal["camel_case", "snake_case", "upper", "lower", "capitalize"]

LAST_CASED_CODE = 0x1FFFF


def upper(character: str) -> str:
    other = character.upper()
    return other if len(other) == 1 else character


def lower(character: str) -> str:
    other = character.lower()
    return other if len(other) == 1 else character


@cache
def changeable() -> Characters:
    """The characters that have another case, and white space."""
    everything = map(chr, range(LAST_CASED_CODE + 1))
    return frozenset(c for c in everything if c.upper() != c.lower() or c.isspace())


class Seen(IntEnum):
    """Reading forwards, what has come so far."""

    NOTHING = 0
    WORD = 1
    WORD_AND_SPACE = 2


@dataclass(frozen=True)
class Style(Deterministic):
    name: StyleName

    def change(self, rows: Rows, state: Hashable) -> Rows:
        if self.name in ("upper", "lower"):
            return _each(rows, upper if self.name == "upper" else lower)
        if self.name == "capitalize":
            head = _each(rows[:, :1], upper if state == Seen.NOTHING else lower)
            return np.hstack([head, _each(rows[:, 1:], lower)])
        # A column that stands for what came before: a letter within a word, else a space.
        context = copies("a" if state == Seen.WORD else " ", len(rows))
        rows = np.hstack([context, rows])
        words = translate(rows, lambda c: 0 if c.isspace() else ord(lower(c)))
        visible = words != 0
        opens_word = np.zeros_like(visible)
        opens_word[:, 1:] = visible[:, 1:] & ~visible[:, :-1]
        words[:, 0] = 0
        if self.name == "camel_case":
            cells = np.flatnonzero(opens_word)
            capitals = _each(rows.take(cells), upper)
            words = words.astype(np.result_type(words, capitals), copy=False)
            words.put(cells, capitals)
        else:
            if state == Seen.NOTHING:
                opens_word[np.arange(len(rows)), opens_word.argmax(axis=1)] = False
            words.put(np.flatnonzero(opens_word) - 1, ord("_"))
        return pack(words)

    def after(self, state: Hashable, outline: Outline) -> Hashable:
        if self.name in ("upper", "lower"):
            return state
        states = set() if outline.shortest else {state}
        for is_space in {character.isspace() for character in outline.right.first}:
            if self.name == "capitalize" or not is_space:
                states.add(Seen.WORD)
            elif self.name == "camel_case":
                states.add(Seen.NOTHING)
            elif state != Seen.NOTHING or not any(c.isspace() for c in outline.left.first):
                states.add(Seen.WORD_AND_SPACE)
            elif all(character.isspace() for character in outline.alphabet):
                states.add(Seen.NOTHING)
            else:
                return None
        return states.pop() if len(states) == 1 else None


def _each(rows: Rows, change: Callable[[str], str]) -> Rows:
    return translate(rows, lambda character: ord(change(character)))


class Move(NamedTuple):
    """Reading backwards: what an input character gives, or None if it does not fit, and the next
    state. A state says what must stand to the left, and a wrong guess leads nowhere."""

    give: Callable[[str], str | None]
    then: str


class State(NamedTuple):
    moves: list[Move]
    may_be_first: bool


def _visible(change: Callable[[str], str], then: str) -> Move:
    return Move(lambda character: None if character.isspace() else change(character), then)


def _space(output: str, then: str) -> Move:
    return Move(lambda character: output if character.isspace() else None, then)


_CAPITAL = [Move(upper, "nothing"), Move(lower, "something")]
_CAMEL = [_visible(upper, "edge of word"), _visible(lower, "more of word")]
_SNAKE = _visible(lower, "word or gap")

BACKWARDS: dict[StyleName, dict[str, State]] = {
    "upper": {"anything": State([Move(upper, "anything")], True)},
    "lower": {"anything": State([Move(lower, "anything")], True)},
    "capitalize": {
        "anything": State(_CAPITAL, True),
        "something": State(_CAPITAL, False),
        "nothing": State([], True),
    },
    "camel_case": {
        "anything": State([*_CAMEL, _space("", "anything")], True),
        "more of word": State(_CAMEL, False),
        "edge of word": State([_space("", "anything")], True),
    },
    "snake_case": {
        "anything": State([_SNAKE, _space("", "anything")], True),
        "word or gap": State([_SNAKE, _space("_", "another word"), _space("", "only space")], True),
        "another word": State([_SNAKE, _space("", "another word")], False),
        "only space": State([_space("", "only space")], True),
    },
}
