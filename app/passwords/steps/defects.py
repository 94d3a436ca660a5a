"""Steps that replace a few characters."""

import string
from abc import abstractmethod
from collections.abc import Mapping
from typing import Annotated, Literal
from unicodedata import normalize

from pydantic import Field

from app.passwords.demands.parser import range_notes
from app.passwords.patterns.pattern import Pattern, rewritten
from app.passwords.steps.base import CountedStep, Place, Text, example, quote
from app.passwords.steps.clean import CLEAN, Guard
from app.passwords.steps.replace import Replace

MAX_PAIRS = 10_000
VOWELS = "aeiou"
CONSONANTS = "bcdfghjklmnpqrstvwxyz"
LOOK_ALIKES = {
    "aA": "@4",
    "bB": "8",
    "eE": "3",
    "gG": "9",
    "iI": "!1",
    "lL": "1",
    "oO": "0",
    "sS": "$5",
    "tT": "+7",
    "zZ": "2",
}

Letters = Annotated[Text, Field(min_length=1)]


class _Defects(CountedStep):
    default_n = 1

    @abstractmethod
    def replacements(self, place: Place) -> Mapping[str, str]: ...

    def must_change(self) -> bool:
        return True

    def build(self, before: Pattern, place: Place) -> Pattern:
        targets: dict[str, set[str]] = {}
        for sources, values in self.replacements(place).items():
            for source in normalize("NFC", sources):
                targets.setdefault(source, set()).update(normalize("NFC", values))
        if self.must_change():
            targets = {source: ends - {source} for source, ends in targets.items()}
        if guard := Guard.after(before):
            place.assembly.demands.append(CLEAN)
        return rewritten(before, Replace(targets, *self.counts(place), guard))


class _Optional(_Defects):
    force_change: bool = Field(True, description="Never replace a character by itself.")

    def must_change(self) -> bool:
        return self.force_change


class Defects(_Optional):
    """Replaces characters at random positions, by your own mapping."""

    model_config = example(type="defects", mapping={"aA": "@4", "oO": "0"}, n=1)

    type: Literal["defects"]
    mapping: dict[Letters, Text] = Field(
        {"aA": "@4"},
        min_length=1,
        max_length=MAX_PAIRS,
        fail_fast=True,
        description="Each character of a key may become any character of its value.",
    )

    def replacements(self, place: Place) -> Mapping[str, str]:
        if sum(len(key) * len(value) for key, value in self.mapping.items()) > MAX_PAIRS:
            raise place.invalid("mapping", f"holds more than {MAX_PAIRS:,} pairs of characters")
        sides = " ".join([*self.mapping, *self.mapping.values()])
        place.assembly.notes += range_notes(f"{place.path}.mapping", sides)
        return self.mapping

    def summary(self) -> str:
        pairs = [f"{quote(key)} to {quote(value)}" for key, value in self.mapping.items()]
        return f"{self.amount('character')}, {', '.join(pairs[:8])}{', …' * (len(pairs) > 8)}"


class AlphaDefects(_Optional):
    """Replaces letters at random positions by other letters of the same case."""

    model_config = example(type="alpha_defects", n=1)

    type: Literal["alpha_defects"]
    replace_vowels: bool = Field(True, description="Replace a, e, i, o and u.")
    replace_consonants: bool = Field(False, description="Replace the other 21 letters.")
    respect_vowels: bool = Field(True, description="A vowel becomes a vowel.")
    respect_consonants: bool = Field(True, description="A consonant becomes a consonant.")

    def replacements(self, place: Place) -> Mapping[str, str]:
        mapping = {}
        if self.replace_vowels:
            mapping[VOWELS] = VOWELS if self.respect_vowels else string.ascii_lowercase
        if self.replace_consonants:
            mapping[CONSONANTS] = CONSONANTS if self.respect_consonants else string.ascii_lowercase
        return mapping | {key.upper(): value.upper() for key, value in mapping.items()}

    def summary(self) -> str:
        if self.replace_vowels == self.replace_consonants:
            return self.amount("letter") if self.replace_vowels else "no letters"
        return self.amount("vowel" if self.replace_vowels else "consonant")


class SymbolDefects(_Defects):
    """Replaces letters at random positions by look-alike digits and symbols."""

    model_config = example(type="symbol_defects", n=1)

    type: Literal["symbol_defects"]

    def replacements(self, place: Place) -> Mapping[str, str]:
        return LOOK_ALIKES

    def summary(self) -> str:
        return f"{self.amount('letter')} to look-alikes"
