"""A recipe, made ready: the one face that the API, the command line and the estimates use."""

import hashlib
import math
import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from app.errors import Invalid
from app.passwords import unique as unique_batches
from app.passwords.design import design
from app.passwords.logarithms import round_down
from app.passwords.pipeline import Pipeline
from app.passwords.presets import PRESETS
from app.passwords.randomness import RandBytes, Randomness
from app.passwords.recipe import Recipe
from app.passwords.rows import from_strings, to_strings
from app.passwords.rules.check import accepted
from app.passwords.rules.conditioning import LISTING_LIMIT, condition
from app.passwords.rules.parser import parse_rules
from app.passwords.rules.refusal import refuse_contradictions
from app.passwords.rules.rules import Rules
from app.passwords.sources import Kind, Library
from app.passwords.sources.builtin import BASIC_ENGLISH, SHIPPED
from app.passwords.sources.cache import MemoryCache
from app.passwords.steps import Step, Switch
from app.passwords.steps.words import TextPhrase, Words
from app.passwords.structure.forms import nodes
from app.passwords.structure.table import Table

WEAK_BITS = 64
_CHUNK = 20_000
_BYTES_PER_STRING = 100


class Generator:
    """A pipeline, conditioned on rules. Make one with `build`."""

    def __init__(self, pipeline: Pipeline, rules: Rules) -> None:
        self.pipeline = pipeline
        self.rules = rules
        self.condition = condition(pipeline, rules)
        """None where the rules refuse nothing."""
        self._source = self.condition or pipeline
        self.min_entropy_bits = round_down(self._source.min_entropy_bits)
        """A proven lower bound: no password has a chance above 2**-min_entropy_bits."""
        self.max_count = self._source.max_count
        """The most passwords that `draw` gives at once."""

    @classmethod
    def build(cls, recipe: Recipe, library: Library | None = None) -> "Generator":
        """Raises Invalid if the recipe is wrong, impossible, or cannot prove its `min_bits`.

        A process remembers its latest generators, so asking again costs next to nothing.
        """
        library = library or Library()
        return _generators.get(_identity(recipe, library), lambda: _build(recipe, library))

    def draw(
        self, count: int, unique: bool = False, randbytes: RandBytes = os.urandom
    ) -> list[str]:
        """Raises Invalid past `max_count`, or if the recipe has too few passwords for `unique`."""
        if count > self.max_count:
            raise Invalid(
                f"count: this recipe is slow, and gives at most {self.max_count:,} at a time"
            )
        if unique:
            return self._draw_unique(count, randbytes)
        if self.condition is None:
            return self.pipeline.draw(count, randbytes)
        passwords: list[str] = []
        for done in range(0, count, _CHUNK):
            passwords += to_strings(self.condition.draw_rows(min(_CHUNK, count - done), randbytes))
        return passwords

    def _draw_unique(self, count: int, randbytes: RandBytes) -> list[str]:
        log2_count = (self.condition or self.pipeline.form.outline).log2_count
        if count > (most := math.floor(2 ** min(log2_count, 64) * (1 + 1e-9))):
            raise unique_batches.too_few(count, most)
        crowded = count > 2 ** min(self.min_entropy_bits - 1, 64)
        if crowded and (outputs := self._source.outputs(LISTING_LIMIT)):
            return unique_batches.from_listing(*outputs, count, Randomness(randbytes))
        return unique_batches.by_redrawing(
            lambda size: self.draw(size, randbytes=randbytes), count, self.max_count
        )

    def log2_probabilities(self, passwords: Sequence[str]) -> list[float | None]:
        """None where the recipe cannot make the password. Raises Invalid past the work limit."""
        unconditioned = self.pipeline.log2_probabilities(passwords)
        if self.condition is None:
            return unconditioned
        conditioned: list[float | None] = [None] * len(passwords)
        made = [(at, log2_p) for at, log2_p in enumerate(unconditioned) if log2_p is not None]
        if made:
            allowed = accepted(self.rules, from_strings([passwords[at] for at, _ in made]))
            for (at, log2_p), is_allowed in zip(made, allowed, strict=True):
                if is_allowed:
                    conditioned[at] = min(0.0, log2_p - self.condition.log2_rate.value)
        return conditioned

    def describe(self) -> str:
        """An indented tree: a root line, then a step a line."""
        tree = self.pipeline.describe()
        if self.condition is None:
            return tree
        return tree.replace("\n", ", keeping only the passwords that meet the demands\n", 1)

    def warnings(self, passwords: Sequence[str]) -> list[str]:
        """What an administrator should know before handing out this batch."""
        warnings = list(self.rules.notes)
        if self.min_entropy_bits < WEAK_BITS:
            warnings.append(
                f"weak: the recipe proves only {_shown(self.min_entropy_bits)} bits. Under"
                f" {WEAK_BITS}, a password may fall to someone who has stolen its hash."
            )
        # Looking costs as much as drawing, so it is skipped where the chance is under 2**-40.
        may_repeat = 2 * math.log2(len(passwords) or 1) - self.min_entropy_bits > -40
        if may_repeat and (duplicates := len(passwords) - len(set(passwords))):
            warnings.append(
                f"duplicates: {duplicates:,} of these passwords repeat an earlier one. Ask for"
                " `unique` to prevent that."
            )
        if numbers := sum(map(str.isdigit, passwords)):
            warnings.append(
                f"digits only: a spreadsheet would take {numbers:,} of these passwords for"
                " numbers, and drop leading zeros or round them. Import them as text."
            )
        return warnings


def _build(recipe: Recipe, library: Library) -> Generator:
    rules = parse_rules(recipe.rules) if recipe.rules else Rules()
    rules = replace(rules, exclude=frozenset(recipe.exclude or ""))
    refuse_contradictions(rules)

    def generator(steps: list[dict[str, Any]] | list[Step]) -> Generator:
        return Generator(Pipeline.parse(steps, library), rules)

    if recipe.preset is not None and recipe.preset not in PRESETS:
        raise Invalid(f"preset: unknown; give one of {', '.join(PRESETS)}")
    has_demands = recipe.rules or recipe.exclude or recipe.min_bits
    if recipe.pipeline is None and recipe.preset is None and has_demands:
        built, subject = design(rules, recipe.min_bits, generator), "the best design"
    else:
        steps = recipe.pipeline or PRESETS[recipe.preset or "default"]
        built, subject = generator(steps), "the recipe"
    if built.min_entropy_bits < (recipe.min_bits or 0):
        raise Invalid(
            f"min_bits: {subject} proves {_shown(built.min_entropy_bits)} bits, short of"
            f" {recipe.min_bits:g}"
        )
    return built


def _shown(bits: float) -> str:
    """Never rounded up, so that a caller can ask for the figure shown."""
    return f"{math.floor(bits * 100) / 100:g}"


def _identity(recipe: Recipe, library: Library) -> tuple[object, ...]:
    """Asks for each upload every time, so that a deleted one, or another app's, is never served."""
    written = recipe.model_dump_json(include=set(Recipe.model_fields), exclude_unset=True)
    uploads = library.uploads
    digests = [uploads and uploads.digest(*each) for each in _uploads(recipe.pipeline or [])]
    return hashlib.sha256(written.encode()).digest(), library.corpora_dir, *digests


def _uploads(steps: Sequence[Step]) -> Iterator[tuple[Kind, str]]:
    for step in steps:
        match step:
            case Words(wordlist=str(name)) if name not in SHIPPED and name != BASIC_ENGLISH:
                yield "wordlist", name
            case TextPhrase(text_id=str(text_id)):
                yield "text", text_id
            case Switch():
                for option in step.options:
                    yield from _uploads(option)


def _size_bytes(generator: Generator) -> int:
    """Roughly what a generator keeps alive."""
    tables = [node for node in nodes(generator.pipeline.form) if isinstance(node, Table)]
    strings = sum(len(table.strings) for table in tables)
    counting = generator.condition.nbytes if generator.condition else 0
    return 2**19 + _BYTES_PER_STRING * strings + counting


_generators = MemoryCache[Generator](128 * 2**20, _size_bytes)
