"""What all steps share. A `BaseStep` is a step as written; building it gives an `Operation`."""

import json
import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Annotated, ClassVar, NamedTuple

from pydantic import AfterValidator, ConfigDict, Field, JsonValue

from app.errors import Invalid
from app.passwords.automaton import Frontier, Search
from app.passwords.budget import Budget
from app.passwords.randomness import Randomness
from app.passwords.rows import Rows
from app.passwords.sources import Library
from app.passwords.strings import Strings
from app.passwords.structure.forms import Form
from app.passwords.structure.outline import NONE, Characters, union
from app.validation import Closed

MAX_STEPS = 200
MAX_DEPTH = 12
MAX_LENGTH = 1024
MAX_ALPHABET = 32_768
MAX_STOCK = 10_000_000

_UNPRINTABLE = re.compile("[\0-\x08\n-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]")


def _printable(text: str) -> str:
    if found := _UNPRINTABLE.search(text):
        raise ValueError(f"character {found.start() + 1} is a line break or a control character")
    return text


Printable = AfterValidator(_printable)
Text = Annotated[str, Field(max_length=MAX_LENGTH), Printable]
Number = Annotated[int, Field(ge=0, le=MAX_LENGTH)]


class Extent(NamedTuple):
    """What the string so far can hold, at most."""

    alphabet: Characters = NONE
    longest: int = 0

    def plus(self, alphabet: Characters, length: int) -> "Extent":
        return Extent(union([self.alphabet, alphabet]), self.longest + length)


class Operation(ABC):
    """A step that has its words and knows its input. `extent` is that of its output."""

    extent: Extent
    only_appends = False
    """Whether the output is always the input and then something that does not depend on it."""

    @abstractmethod
    def apply(self, rows: Rows, randomness: Randomness) -> Rows:
        """Draws the step's output for each string."""

    @abstractmethod
    def undo(self, frontier: Frontier, search: Search) -> Frontier:
        """From weighted outputs, the inputs, each weighted by its chance of giving them."""

    @abstractmethod
    def shape(self, form: Form, budget: Budget) -> Form:
        """The structure of the output, from that of the input."""

    @property
    def work(self) -> int:
        """The cost of drawing for one string, in units of copying a character."""
        return self.extent.longest


class Series(Operation):
    """Operations, one after another."""

    def __init__(self, operations: Sequence[Operation], before: Extent) -> None:
        self.operations = operations
        self.extent = operations[-1].extent if operations else before
        self.only_appends = all(operation.only_appends for operation in operations)

    def apply(self, rows: Rows, randomness: Randomness) -> Rows:
        for operation in self.operations:
            rows = operation.apply(rows, randomness)
        return rows

    def undo(self, frontier: Frontier, search: Search) -> Frontier:
        for operation in reversed(self.operations):
            if not frontier:
                break
            frontier = operation.undo(frontier, search)
        return frontier

    def shape(self, form: Form, budget: Budget) -> Form:
        for operation in self.operations:
            form = operation.shape(form, budget)
        return form

    @property
    def work(self) -> int:
        return sum(operation.work for operation in self.operations)


@dataclass
class Stock:
    """How much a pipeline's steps have taken on, in phrases or in work that costs the same."""

    size: int = 0
    tables: set[Strings] = field(default_factory=set)

    def add_table(self, strings: Strings) -> None:
        if strings not in self.tables:
            self.tables.add(strings)
            # Cutting even a few phrases takes a pass over their whole text.
            self.size += max(len(strings), len(strings.codes) // 32)


@dataclass(frozen=True)
class Site:
    """Where a step stands in its pipeline."""

    place: str
    before: Extent
    library: Library
    stock: Stock

    def at(self, suffix: str, before: Extent) -> "Site":
        return Site(self.place + suffix, before, self.library, self.stock)

    def invalid(self, name: str, cause: str) -> Invalid:
        return Invalid(f"{self.place}.{name}: {cause}")


class BaseStep(Closed, ABC):
    model_config = ConfigDict(strict=True, frozen=True, serialize_by_alias=True)

    type: str

    @abstractmethod
    def build(self, site: Site) -> Operation:
        """Raises Invalid, naming the field."""

    @abstractmethod
    def summary(self) -> str:
        """What the step does, in a few words."""

    def lines(self) -> list[str]:
        """The step's part of the text tree."""
        return [f"{self.type}: {self.summary()}"]


class Counted(BaseStep):
    """A step that does something a number of times."""

    default_n: ClassVar[int | None] = None

    n: Number | None = Field(None, description="How many; short for equal `n_min` and `n_max`.")
    n_min: Number | None = Field(None, description="The fewest; give it with `n_max`.")
    n_max: Number | None = Field(None, description="The most; give it with `n_min`.")

    def counts(self, site: Site) -> tuple[int, int]:
        if self.n_min is None and self.n_max is None:
            n = self.default_n if self.n is None else self.n
            if n is None:
                raise site.invalid("n", "is required, unless n_min and n_max are given")
            return n, n
        if self.n is not None:
            raise site.invalid("n", "give either n, or n_min and n_max")
        if self.n_min is None or self.n_max is None:
            raise site.invalid("n_min" if self.n_min is None else "n_max", "give both or neither")
        if self.n_min > self.n_max:
            raise site.invalid("n_min", f"{self.n_min} is more than n_max, {self.n_max}")
        return self.n_min, self.n_max

    def amount(self, noun: str) -> str:
        """Such as "1 word" or "3 to 4 words"."""
        if self.n_min != self.n_max:
            return f"{self.n_min} to {self.n_max} {noun}s"
        n = next(n for n in (self.n, self.n_min, self.default_n) if n is not None)
        return f"{n} {noun}" if n == 1 else f"{n} {noun}s"


def build_series(steps: Sequence[BaseStep], site: Site) -> Series:
    operations: list[Operation] = []
    extent = site.before
    for index, step in enumerate(steps):
        here = site.at(f"[{index}]", extent)
        operations.append(step.build(here))
        extent = operations[-1].extent
        if extent.longest > MAX_LENGTH:
            raise Invalid(
                f"{here.place}: after this step a password can have {extent.longest:,} characters;"
                f" the limit is {MAX_LENGTH:,}"
            )
        if len(extent.alphabet) > MAX_ALPHABET:
            raise Invalid(
                f"{here.place}: a pipeline uses at most {MAX_ALPHABET:,} distinct characters"
            )
        site.stock.size += 20 * len(extent.alphabet)
        if site.stock.size > MAX_STOCK:
            raise Invalid(
                f"{here.place}: the pipeline is too large here; its steps together may have"
                f" {MAX_STOCK:,} words and phrases, and fewer with thousands of distinct characters"
            )
    return Series(operations, site.before)


def example(**step: JsonValue) -> ConfigDict:
    """A small working step, for the API's schema."""
    return ConfigDict(json_schema_extra={"examples": [step]})


def quote(text: str) -> str:
    return json.dumps(text if len(text) <= 100 else text[:99] + "…", ensure_ascii=False)
