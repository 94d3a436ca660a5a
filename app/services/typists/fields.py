"""Fields that several keystroke requests share."""

from typing import Annotated

from pydantic import Field

from app.keystrokes.sample import Sample
from app.validation import Closed

MAX_SAMPLES = 500
MAX_LABEL_LENGTH = 512

Probability = Annotated[float, Field(gt=0, lt=1, strict=True)]
Samples = Annotated[list[Sample], Field(max_length=MAX_SAMPLES, fail_fast=True)]
Phrase = Annotated[
    str,
    Field(
        min_length=1,
        max_length=MAX_LABEL_LENGTH,
        description="A label for what was typed, never the text itself.",
    ),
]


class Context(Closed):
    device_id: str | None = Field(
        None,
        min_length=1,
        max_length=MAX_LABEL_LENGTH,
        description="An unguessable name for the browser, such as a long-lived random cookie.",
    )
