"""Steps that append random characters."""

import string
import unicodedata
from abc import abstractmethod
from typing import Annotated, Literal

from pydantic import Field

from app.passwords.demands.parser import range_notes
from app.passwords.patterns.pattern import Pattern, chain, repeat
from app.passwords.patterns.table import Table
from app.passwords.steps.base import MAX_ALPHABET, CountedStep, Place, Printable, example, quote
from app.passwords.strings import Strings


class _Characters(CountedStep):
    @abstractmethod
    def alphabet(self) -> str: ...

    def build(self, before: Pattern, place: Place) -> Pattern:
        table = Table.uniform(Strings.of(unicodedata.normalize("NFC", self.alphabet())))
        return chain([before, repeat(table, *self.counts(place))])

    def summary(self) -> str:
        return f"{self.amount('character')} from {quote(''.join(dict.fromkeys(self.alphabet())))}"


class RandomString(_Characters):
    """Appends characters drawn from your own alphabet."""

    model_config = example(type="random_string", n=1, chars="!?#%")

    type: Literal["random_string"]
    chars: Annotated[str, Field(min_length=1, max_length=MAX_ALPHABET), Printable] = Field(
        description="The alphabet. A character given twice counts once."
    )

    def build(self, before: Pattern, place: Place) -> Pattern:
        place.assembly.notes += range_notes(f"{place.path}.chars", self.chars)
        return super().build(before, place)

    def alphabet(self) -> str:
        return self.chars


class Integers(_Characters):
    """Appends decimal digits."""

    model_config = example(type="integers", n=2)

    type: Literal["integers"]

    def alphabet(self) -> str:
        return string.digits

    def summary(self) -> str:
        return self.amount("digit")


class Hexadecimal(_Characters):
    """Appends hexadecimal digits."""

    model_config = example(type="hexadecimal", n=8)

    type: Literal["hexadecimal"]
    upper: bool = Field(False, description="Use A-F instead of a-f.")

    def alphabet(self) -> str:
        return string.digits + ("ABCDEF" if self.upper else "abcdef")


class _Cased(_Characters):
    upper: bool = Field(True, description="Include A-Z.")
    lower: bool = Field(True, description="Include a-z.")

    def alphabet(self) -> str:
        return string.ascii_uppercase * self.upper + string.ascii_lowercase * self.lower


class Letters(_Cased):
    """Appends letters from A to Z."""

    model_config = example(type="letters", n=4)

    type: Literal["letters"]

    def build(self, before: Pattern, place: Place) -> Pattern:
        if not self.alphabet():
            raise place.invalid("lower", "upper and lower are both false, which leaves no letters")
        return super().build(before, place)


class Alphanumeric(_Cased):
    """Appends letters and digits."""

    model_config = example(type="alphanumeric", n=12)

    type: Literal["alphanumeric"]

    def alphabet(self) -> str:
        return super().alphabet() + string.digits
