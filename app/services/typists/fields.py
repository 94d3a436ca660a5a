"""Fields that several keystroke requests share."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

MAX_SAMPLES = 500
MAX_LABEL_LENGTH = 512

Probability = Annotated[float, Field(gt=0, lt=1, strict=True)]
Phrase = Annotated[
    str,
    Field(
        min_length=1,
        max_length=MAX_LABEL_LENGTH,
        description="A label for what was typed, never the text itself.",
    ),
]


class Request(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Context(Request):
    device_id: str | None = Field(
        None,
        min_length=1,
        max_length=MAX_LABEL_LENGTH,
        description="An unguessable name for the browser, such as a long-lived random cookie.",
    )
