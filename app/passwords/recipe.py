"""What a caller asks for: a pipeline or none, and the demands on its passwords."""

from dataclasses import replace
from typing import Annotated, Literal, Self
from unicodedata import normalize

from pydantic import ConfigDict, Field, model_validator

from app.passwords.demands.kinds import Exclude, Forbid
from app.passwords.demands.parser import MAX_RULES_LENGTH, parse_rules, range_notes
from app.passwords.demands.rules import Rules
from app.passwords.sources import Kind
from app.passwords.sources.builtin import is_builtin
from app.passwords.steps import Steps
from app.validation import Closed

MAX_EXCLUDED = 10_000
MAX_FORBIDDEN = 200
MAX_BITS = 20_000
MAX_WORDS = 100

Style = Literal["sentence", "words", "syllables", "characters"]
Language = Literal["en", "de", "es", "fr"]


class Recipe(Closed):
    """An empty recipe is the preset `default`. One with only demands gets a designed pipeline."""

    model_config = ConfigDict(serialize_by_alias=True)

    preset: str | None = Field(
        default=None, max_length=200, description="The name of a ready-made pipeline."
    )
    pipeline: Steps | None = Field(default=None, description="Your own steps, instead of `preset`.")
    rules: str | None = Field(
        default=None,
        max_length=MAX_RULES_LENGTH,
        description="A site's `passwordrules`, such as `minlength: 8; required: digit`.",
    )
    exclude: str | None = Field(
        default=None, max_length=MAX_EXCLUDED, description="Characters to keep out."
    )
    forbid: list[Annotated[str, Field(min_length=1, max_length=256)]] | None = Field(
        default=None,
        max_length=MAX_FORBIDDEN,
        fail_fast=True,
        description="Strings that may not occur in the password, in any case.",
    )
    wordlist: str | None = Field(
        default=None,
        alias="list",
        min_length=1,
        max_length=200,
        description="For a design: a built-in word list, or an upload's id.",
    )
    style: Style | None = Field(
        default=None,
        description="For a design: its kind. Else words where they fit, and then characters.",
    )
    language: Language | None = Field(
        default=None, description="For a design: that of its words. `sentence` is English only."
    )
    words: int | None = Field(
        default=None,
        ge=1,
        le=MAX_WORDS,
        strict=True,
        description="For a design: how many words, instead of as many as prove 70 bits.",
    )
    min_bits: float | None = Field(
        default=None,
        ge=0,
        le=MAX_BITS,
        strict=True,
        allow_inf_nan=False,
        description="The min-entropy that the recipe must prove.",
    )

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if self.preset is not None and self.pipeline is not None:
            raise ValueError("give either `preset` or `pipeline`, not both")
        of_words = {"list": self.wordlist, "words": self.words}
        for name, value in (of_words | {"style": self.style, "language": self.language}).items():
            if value and not self.is_design:
                raise ValueError(
                    f"`{name}` is for a design, so give it without `preset` or `pipeline`"
                )
            if value and name in of_words and self.style not in (None, "words"):
                raise ValueError(f"`{name}` is for the style `words`, not `{self.style}`")
        if self.wordlist and self.language:
            raise ValueError("give either `list` or `language`, not both")
        if self.style == "sentence" and self.language not in (None, "en"):
            raise ValueError("the style `sentence` is English only; use `words` with a `language`")
        return self

    @property
    def is_design(self) -> bool:
        demands = (self.rules, self.exclude, self.forbid, self.min_bits)
        wishes = (self.wordlist, self.style, self.language, self.words)
        return self.preset is None and self.pipeline is None and any(demands + wishes)

    def all_rules(self) -> Rules:
        """Every demand. Raises Invalid if `rules` cannot be read, or if demands contradict."""
        rules = parse_rules(self.rules) if self.rules else Rules()
        demands = list(rules.demands)
        if self.exclude:
            demands.append(Exclude(frozenset(self.exclude + normalize("NFC", self.exclude))))
        if self.forbid:
            demands.append(Forbid(frozenset(normalize("NFC", s).casefold() for s in self.forbid)))
        notes = (*rules.notes, *range_notes("exclude", self.exclude or ""))
        rules = replace(rules, demands=tuple(demands), notes=notes)
        rules.refuse_contradictions()
        return rules

    def uploads(self) -> list[tuple[Kind, str]]:
        if self.wordlist and not is_builtin(self.wordlist):
            return [("wordlist", self.wordlist)]
        return [upload for step in self.pipeline or [] for upload in step.uploads()]
