"""Making passwords, and saying how likely they are. These run in the process pool."""

from typing import Annotated, Any

import orjson
from pydantic import BaseModel, Field

from app.passwords import Generator, Recipe
from app.services.caller import Caller
from app.services.recipes import build

MAX_PASSWORDS = 10_000
MAX_CHARACTERS = 1024


class PasswordsRequest(Recipe):
    count: int = Field(1, ge=1, le=MAX_PASSWORDS, strict=True)
    unique: bool = Field(False, strict=True, description="Otherwise draws are independent.")


class Passwords(BaseModel):
    passwords: list[str]
    min_entropy_bits: float = Field(
        description="A proven lower bound. With `unique`, for each password given the others."
    )
    pipeline: list[dict[str, Any]] = Field(description="The steps as they were run.")
    warnings: list[str]


class ProbabilitiesRequest(Recipe):
    passwords: list[Annotated[str, Field(max_length=MAX_CHARACTERS)]] = Field(
        max_length=MAX_PASSWORDS, fail_fast=True
    )


class Probabilities(BaseModel):
    log2_probabilities: list[float | None] = Field(
        description="One for each password; `null` if the recipe cannot make it."
    )


class Description(BaseModel):
    tree: str = Field(description="Indented text: a root line, then a step a line.")


def generate_json(caller: Caller, request: PasswordsRequest) -> bytes:
    """`Passwords`, already encoded: one block crosses between processes faster than a list."""
    return orjson.dumps(_generator(caller, request).report(request.count, request.unique))


def generate_lines(caller: Caller, request: PasswordsRequest) -> bytes:
    passwords = _generator(caller, request).draw(request.count, request.unique)
    return ("\n".join(passwords) + "\n").encode()


def _generator(caller: Caller, request: PasswordsRequest) -> Generator:
    return build(caller, request, request.count if request.unique else 1)


def probabilities(caller: Caller, request: ProbabilitiesRequest) -> Probabilities:
    found = build(caller, request).log2_probabilities(request.passwords)
    return Probabilities(log2_probabilities=found)


def describe(caller: Caller, recipe: Recipe) -> Description:
    return Description(tree=build(caller, recipe).describe())
