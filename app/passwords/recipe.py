"""What a caller asks for: a pipeline or none, and the demands on its passwords."""

from typing import Self

from pydantic import Field, model_validator

from app.passwords.rules.parser import MAX_RULES_LENGTH
from app.passwords.steps import Steps
from app.validation import Closed

MAX_EXCLUDED = 10_000
MAX_BITS = 20_000


class Recipe(Closed):
    """An empty recipe is the preset `default`. One with only demands gets a designed pipeline."""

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
        return self
