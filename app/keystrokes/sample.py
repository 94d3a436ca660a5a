"""One typing of a phrase: times only, never characters."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

MAX_KEYS = 256

Input = Literal["keyboard", "keypad", "touch"]
Flag = Literal["pasted", "autofilled", "composed"]
Milliseconds = Annotated[float, Field(ge=-1e15, le=1e15, allow_inf_nan=False, strict=True)]


class Key(BaseModel):
    """The press that made one character, in ms from any origin."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    down: Milliseconds
    up: Milliseconds | None = Field(None, description="`null` if no release was seen.")
    gap: bool = Field(False, strict=True, description="The time before this key is not rhythm.")


class Sample(BaseModel):
    """One entry in `keys` per character of the phrase, in order."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    input: Input = "keyboard"
    keys: list[Key] = Field(max_length=MAX_KEYS)
    flags: list[Flag] = Field([], max_length=3)
