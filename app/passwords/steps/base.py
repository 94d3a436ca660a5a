"""What all steps share. A step turns the pattern of the string so far into a new one."""

import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Annotated, Any, ClassVar

import numpy as np
from pydantic import AfterValidator, ConfigDict, Field, JsonValue

from app.errors import Invalid
from app.passwords.budget import Budget
from app.passwords.demands.demand import Demand
from app.passwords.patterns.pattern import MAX_LENGTH, Opaque, Pattern
from app.passwords.randomness import Randomness
from app.passwords.rows import Indexes, Rows, lengths, narrow, pack, scatter
from app.passwords.sources import Kind, Library
from app.passwords.steps.clean import CLEAN
from app.passwords.strings import Strings
from app.validation import Closed

MAX_STEPS = 200
MAX_DEPTH = 12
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


@dataclass
class Assembly:
    """What the steps of one pipeline share while they are built."""

    library: Library
    budget: Budget = field(default_factory=Budget)
    """For folding case steps into tables."""
    demands: list[Demand] = field(default_factory=list)
    """What the steps demand of the finished password."""
    notes: list[str] = field(default_factory=list)
    stock: int = 0
    """How much the steps have taken on, in phrases or in work that costs the same."""
    tables: set[Strings] = field(default_factory=set)

    def add_table(self, strings: Strings) -> None:
        if strings not in self.tables:
            self.tables.add(strings)
            # Cutting even a few phrases takes a pass over their whole text.
            self.stock += max(len(strings), len(strings.codes) // 32)


@dataclass(frozen=True)
class Place:
    """Where a step stands in its pipeline, such as `pipeline[2].options[0][1]`."""

    path: str
    assembly: Assembly
    library: Library

    def invalid(self, name: str, cause: str) -> Invalid:
        return Invalid(f"{self.path}.{name}: {cause}")


def _plain_example(schema: dict[str, Any]) -> None:
    """The step with only its `type`, for one that gives no `example`."""
    schema["examples"] = [{"type": schema["properties"]["type"].get("const")}]


class BaseStep(Closed):
    """A step needs only `apply`. Nothing is then proven of its output, and no password gets an
    exact probability. For those, write `build` instead."""

    model_config = ConfigDict(
        strict=True, frozen=True, serialize_by_alias=True, json_schema_extra=_plain_example
    )

    one_to_one: ClassVar[bool] = False
    """Set it if `apply` never gives two different strings the same output. They keep their bits."""

    type: str

    def apply(self, rows: Rows, randomness: Randomness) -> Rows:
        """Draws what each string so far becomes.

        The rows are strings of one length, as code points. Zeros in the result are left out.
        """
        raise NotImplementedError

    def _apply_by_length(self, path: str, rows: Rows, randomness: Randomness) -> Rows:
        def change(length: int, taken: Indexes) -> Rows:
            if length < 0:
                return rows[taken]
            changed = np.asarray(self.apply(rows[taken, :length].astype(np.uint32), randomness))
            _check_length(path, int(np.count_nonzero(changed, axis=1).max()))
            return pack(narrow(changed))

        # A row that a defect has marked for redrawing must keep its mark.
        groups = np.where(CLEAN.refuses(rows), -1, lengths(rows))
        return scatter(groups, change) if len(rows) else rows

    def build(self, before: Pattern, place: Place) -> Pattern:
        """The pattern of the output. Raises Invalid, naming the field."""
        return Opaque((before,), partial(self._apply_by_length, place.path), self.one_to_one)

    def uploads(self) -> Iterable[tuple[Kind, str]]:
        """The uploads that the step reads. One that names none is given none."""
        return ()

    def summary(self) -> str:
        """What the step does, in a few words."""
        return " ".join((self.__doc__ or "").split())

    def lines(self) -> list[str]:
        """The step's part of the text tree."""
        return [f"{self.type}: {self.summary()}"]


class CountedStep(BaseStep):
    """A step that does something a number of times."""

    default_n: ClassVar[int | None] = None

    n: Number | None = Field(None, description="How many; short for equal `n_min` and `n_max`.")
    n_min: Number | None = Field(None, description="The fewest; give it with `n_max`.")
    n_max: Number | None = Field(None, description="The most; give it with `n_min`.")

    def counts(self, place: Place) -> tuple[int, int]:
        if self.n_min is None and self.n_max is None:
            n = self.default_n if self.n is None else self.n
            if n is None:
                raise place.invalid("n", "is required, unless n_min and n_max are given")
            return n, n
        if self.n is not None:
            raise place.invalid("n", "give either n, or n_min and n_max")
        if self.n_min is None or self.n_max is None:
            raise place.invalid("n_min" if self.n_min is None else "n_max", "give both or neither")
        if self.n_min > self.n_max:
            raise place.invalid("n_min", f"{self.n_min} is more than n_max, {self.n_max}")
        return self.n_min, self.n_max

    def amount(self, noun: str) -> str:
        """Such as "1 word" or "3 to 4 words"."""
        if self.n_min != self.n_max:
            return f"{self.n_min} to {self.n_max} {noun}s"
        n = next(n for n in (self.n, self.n_min, self.default_n) if n is not None)
        return f"{n} {noun}" if n == 1 else f"{n} {noun}s"


def build_steps(
    steps: Sequence[BaseStep], pattern: Pattern, path: str, assembly: Assembly
) -> Pattern:
    for index, step in enumerate(steps):
        # Generators are remembered by the uploads that steps name, so no other may be read.
        library = (
            assembly.library if any(step.uploads()) else replace(assembly.library, uploads=None)
        )
        place = Place(f"{path}[{index}]", assembly, library)
        pattern = step.build(pattern, place)
        extent = pattern.extent
        _check_length(place.path, extent.longest)
        if len(extent.alphabet) > MAX_ALPHABET:
            raise Invalid(
                f"{place.path}: a pipeline uses at most {MAX_ALPHABET:,} distinct characters"
            )
        assembly.stock += 20 * len(extent.alphabet)
        if assembly.stock > MAX_STOCK:
            raise Invalid(
                f"{place.path}: the pipeline is too large here; its steps together may have"
                f" {MAX_STOCK:,} words and phrases, and fewer with thousands of distinct characters"
            )
    return pattern


def _check_length(path: str, longest: int) -> None:
    if longest > MAX_LENGTH:
        raise Invalid(
            f"{path}: after this step a password can have {longest:,} characters; the limit is"
            f" {MAX_LENGTH:,}"
        )


def example(**step: JsonValue) -> ConfigDict:
    """A small working step, for the API's schema."""
    return ConfigDict(json_schema_extra={"examples": [step]})


def quote(text: str) -> str:
    return json.dumps(text if len(text) <= 100 else text[:99] + "…", ensure_ascii=False)
