"""Designs of words, followed by as few random characters as the rules and the goal need."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

import numpy as np

from app.errors import Invalid
from app.passwords.design.parts import (
    ALPHANUMERIC,
    DIGITS,
    FAMILIAR_SYMBOLS,
    LOWER,
    UPPER,
    Alphabet,
    Build,
    Built,
    StepJson,
    character_steps,
    easiest,
    usable,
)
from app.passwords.rows import Floats
from app.passwords.rules.check import accepted
from app.passwords.rules.rules import Rules
from app.passwords.sources.builtin import shipped_words
from app.passwords.steps.base import MAX_LENGTH

LISTS = ("eff_long", "eff_short")
MOST_EXTRA_CHARACTERS = 6
MIXED_CHARACTER_EFFORT = 1.5
"""To remember, beside a word, a digit or a symbol in a known place."""
LEAST_SHARE = 0.05
"""Of the draws that have an allowed length, so that redrawing stays quick."""
_MOST_BUILDS = 4
_SHORTEST_WORD = 3


class _Style(NamedTuple):
    separator: str
    case: str | None


@dataclass(frozen=True)
class _Design:
    wordlist: str
    n: int
    style: _Style
    tail: list[Alphabet]
    expected_bits: float
    effort: float

    def steps(self) -> list[StepJson]:
        separator, case = self.style
        words = {"type": "words", "list": self.wordlist, "n": self.n}
        return [
            words | {"separator": " " if case == "camel_case" else separator},
            *([{"type": "case", "style": case}] if case else []),
            *character_steps(self.tail),
        ]


def with_words(rules: Rules, goal_bits: float, build: Build[Built]) -> Built | None:
    """The least effort that proves the goal, with at least half of it in words; else None."""
    designs = [
        design
        for style in _styles(rules)
        for wordlist in LISTS
        for design in _designs(rules, goal_bits, wordlist, style)
    ]
    # The sort is stable, so of equal efforts the earlier style and the shorter design win.
    designs.sort(key=lambda design: design.effort)
    for _ in range(_MOST_BUILDS):
        if not designs:
            break
        design, *designs = designs
        with suppress(Invalid):
            built = build(design.steps())
            if built.min_entropy_bits >= goal_bits:
                return built
            # Expected bits overlook runs that cross from part to part. Others will lose as much.
            loss = design.expected_bits - built.min_entropy_bits
            designs = [each for each in designs if each.expected_bits - loss >= goal_bits]
    return None


def _styles(rules: Rules) -> list[_Style]:
    """The most readable first."""
    alphabet = usable(rules)
    has_lower, has_upper = (
        len(alphabet & letters) > len(letters) / 2 for letters in (LOWER, UPPER)
    )
    needs_space = any(easiest(required, rules) == {" "} for required in rules.required)
    joins = [" "] if needs_space else [mark for mark in "-._" if mark in alphabet][:1]
    if has_lower and has_upper:
        needs_upper = any(
            each.characters & UPPER and not each.characters & LOWER for each in rules.required
        )
        case = "capitalize" if needs_upper else None
        return [*(_Style(separator, case) for separator in joins), _Style("", "camel_case")]
    if not (has_lower or has_upper):
        return []
    joins = joins or sorted(alphabet & FAMILIAR_SYMBOLS)[:1]
    return [_Style(separator, None if has_lower else "upper") for separator in [*joins, ""]]


def _designs(rules: Rules, goal_bits: float, wordlist: str, style: _Style) -> Iterator[_Design]:
    """For each number of words, the shortest tails that are expected to reach the goal."""
    sizes = _word_lengths(rules, wordlist, style)
    if (choices := sizes.sum()) < 2:
        return
    longest = min(rules.max_length or MAX_LENGTH, MAX_LENGTH)
    widest = shipped_words(wordlist).longest + 1
    letters = np.ones(1)
    for n in count(1):
        if n * _SHORTEST_WORD > longest or n * widest + len(rules.required) > MAX_LENGTH:
            return
        letters = np.convolve(letters, sizes / choices)
        if n * math.log2(choices) < goal_bits / 2:
            continue
        demanded = _unmet(rules, style, n)
        if len(demanded) > max(n, MOST_EXTRA_CHARACTERS):
            return
        for extra, effort in _extras(rules):
            for extras in range(MOST_EXTRA_CHARACTERS + 1):
                tail = [*[extra] * extras, *demanded]
                fixed = len(tail) + (n - 1) * len(style.separator)
                room = slice(max(rules.min_length - fixed, 0), max(longest - fixed + 1, 0))
                if (share := letters[room].sum()) < LEAST_SHARE:
                    continue
                word_bits = n * math.log2(choices) + math.log2(share)
                bits = word_bits + sum(math.log2(len(alphabet)) for alphabet in tail)
                if bits >= goal_bits and word_bits >= goal_bits / 2:
                    yield _Design(
                        wordlist, n, style, tail, bits, n + len(demanded) + effort * extras
                    )
                    # More words can only add effort, once there is a margin to fall back on.
                    if not extras and bits >= goal_bits + math.log2(choices):
                        return


def _word_lengths(rules: Rules, wordlist: str, style: _Style) -> Floats:
    """How many words of each length the rules leave."""
    words = shipped_words(wordlist)
    rows = words.rows(np.arange(len(words)))
    raised = rows[:, : {"camel_case": 1, "upper": None}.get(style.case or "", 0)]
    raised[raised >= ord("a")] -= ord("a") - ord("A")
    return np.bincount(words.lengths[accepted(rules.for_parts, rows)], minlength=1).astype(float)


def _unmet(rules: Rules, style: _Style, n: int) -> list[Alphabet]:
    """An alphabet for each `required` rule that `n` words are not sure to meet. Digits first."""
    letters, alphabet = n * _SHORTEST_WORD, usable(rules)
    capitals = {"camel_case": n, "capitalize": 1, "upper": letters}.get(style.case or "", 0)
    supply = {LOWER: letters - capitals, UPPER: capitals}
    if style.separator:
        supply[frozenset(style.separator)] = n - 1
    unmet = []
    for required in sorted(rules.required, key=lambda each: len(each.characters)):
        for kind, left in supply.items():
            if left and kind & alphabet <= required.characters:
                supply[kind] -= 1
                break
        else:
            unmet.append(easiest(required, rules))
    return sorted(unmet, key=lambda choices: (not choices <= DIGITS, sorted(choices)))


def _extras(rules: Rules) -> list[tuple[Alphabet, float]]:
    """The alphabets that can top up the strength, with the effort of each character."""
    alphabet = usable(rules)
    mixed = alphabet & (ALPHANUMERIC | FAMILIAR_SYMBOLS)
    digits = [(alphabet & DIGITS, 1.0)] if alphabet & DIGITS else []
    return [*digits, (mixed, MIXED_CHARACTER_EFFORT)]
