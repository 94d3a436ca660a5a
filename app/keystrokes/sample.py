"""One typing of a phrase: times only, never characters."""

import math
from typing import Annotated, Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import ConfigDict, Field, model_validator

from app.validation import Closed

MAX_KEYS = 256
LONGEST_MS = 60_000.0

Input = Literal["keyboard", "keypad", "touch"]
Flag = Literal["pasted", "autofilled", "composed"]
Milliseconds = Annotated[float, Field(ge=-1e15, le=1e15, allow_inf_nan=False, strict=True)]
Floats = NDArray[np.float32]
Timings = Floats
# The two rows of `Timings`.
HOLD, INTERVAL = 0, 1


class Key(Closed):
    """The press that made one character, in ms from any origin."""

    model_config = ConfigDict(frozen=True)

    down: Milliseconds
    up: Milliseconds | None = Field(None, description="`null` if no release was seen.")
    gap: bool = Field(False, strict=True, description="The time before this key is not rhythm.")


class Sample(Closed):
    """One entry in `keys` per character of the phrase, in order."""

    model_config = ConfigDict(frozen=True)

    input: Input = "keyboard"
    keys: list[Key] = Field(max_length=MAX_KEYS, fail_fast=True)
    flags: list[Flag] = Field([], max_length=3)

    @model_validator(mode="after")
    def _time_runs_forward(self) -> Self:
        for index, key in enumerate(self.keys):
            if key.up is not None and key.up < key.down:
                raise ValueError(f"keys[{index}] is released before it is pressed")
            if index and not key.gap and key.down < self.keys[index - 1].down:
                raise ValueError(
                    f"keys[{index}] is pressed before keys[{index - 1}]; "
                    "set its `gap` if it is a correction"
                )
        return self


def timings_of(sample: Sample) -> Timings:
    """The sample's rhythm, free of its origin, as an array of shape (2, keys) in ms.

    Row 0 is how long each key was held. Row 1 is the time from the previous press to this one.
    NaN stands for a release that was not seen, a gap, and the time before the first key.
    """
    keys = sample.keys
    holds = [math.nan if key.up is None else key.up - key.down for key in keys]
    intervals = [
        math.nan if key.gap or index == 0 else key.down - keys[index - 1].down
        for index, key in enumerate(keys)
    ]
    return np.minimum(np.array([holds, intervals], dtype=np.float32), np.float32(LONGEST_MS))


def sample_of(timings: Timings, input: Input) -> Sample:
    """The inverse of `timings_of`: a sample that starts at 0, with no time spent in its gaps."""
    return Sample(input=input, keys=keys_of(timings))


def keys_of(timings: Timings) -> list[Key]:
    keys, down = [], 0.0
    for index, (hold, interval) in enumerate(timings.T.tolist()):
        down += 0.0 if math.isnan(interval) else interval
        up = None if math.isnan(hold) else round(down + hold, 3)
        keys.append(Key(down=round(down, 3), up=up, gap=index > 0 and math.isnan(interval)))
    return keys
