"""Checking users' input, with errors that name the place and never the value."""

import codecs
import contextlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import orjson
from pydantic import BaseModel, ConfigDict, TypeAdapter, ValidationError, model_validator

from app.errors import Invalid

_SHOWN = 5
_MOST_FIELDS = 32


class Closed(BaseModel):
    """A model that refuses unknown fields. Give its long lists `fail_fast`.

    An error takes a hundred times the memory of its cause, so no body may cause many.
    """

    model_config = ConfigDict(extra="forbid")

    @model_validator(mode="before")
    @classmethod
    def _few_fields(cls, data: object) -> object:
        if isinstance(data, dict) and len(data) > _MOST_FIELDS:
            raise ValueError(f"has {len(data):,} fields, most of them unknown")
        return data


@dataclass(frozen=True)
class Unread:
    """A JSON body that is to be a `model`. As bytes, it costs next to nothing to hold or send."""

    model: Any
    content: bytes

    def read(self) -> Any:
        """Raises Invalid."""
        data = parse_json(self.content)
        try:
            return TypeAdapter(self.model).validate_python(data)
        except ValidationError as error:
            raise Invalid(explain(error.errors(), data)) from None


def parse_json(content: bytes) -> Any:
    """Raises Invalid, even for what some parsers take: NaN, a lone surrogate, a repeated key."""
    content = content.removeprefix(codecs.BOM_UTF8)
    try:
        data = orjson.loads(content)
        # orjson keeps only the last of a repeated key, and so writes fewer colons than it read.
        with contextlib.suppress(orjson.JSONEncodeError):
            if b"\\u" not in content and orjson.dumps(data).count(b":") == content.count(b":"):
                return data
        json.loads(content, object_pairs_hook=_refuse_repeats)
    except RecursionError:
        raise Invalid("body: not valid JSON: nested too deep") from None
    except ValueError as error:
        raise Invalid(f"body: not valid JSON: {error}") from None
    return data


def _refuse_repeats(pairs: list[tuple[str, Any]]) -> None:
    seen = set()
    for key, _ in pairs:
        if key in seen:
            raise Invalid(f"body: the key {key[:40]!r} comes twice in one object")
        seen.add(key)


def explain(errors: Sequence[Mapping[str, Any]], data: Any) -> str:
    """For example `pipeline[2].n: Input should be a valid integer`. `data` is what was parsed."""
    shown = [f"{_place(error['loc'], data)}: {_cause(error)}" for error in errors[:_SHOWN]]
    if len(errors) > _SHOWN:
        shown.append(f"and {len(errors) - _SHOWN} more")
    return "; ".join(shown)


def _place(location: Sequence[str | int], data: Any) -> str:
    place, tagged = "", False
    for part in location:
        # pydantic inserts a step's type after its index, which is no place in the request.
        if not tagged and isinstance(data, dict) and data.get("type") == part:
            tagged = True
            continue
        tagged = False
        if isinstance(part, int):
            place += f"[{part}]"
            data = data[part] if isinstance(data, list) and part < len(data) else None
        else:
            place += f".{part[:40]}"
            data = data.get(part) if isinstance(data, dict) else None
    return place.removeprefix(".")[-300:] or "body"


def _cause(error: Mapping[str, Any]) -> str:
    match error["type"]:
        case "extra_forbidden":
            return "unknown field"
        case "union_tag_invalid":
            return f"`type` must be one of {error['ctx']['expected_tags']}"
        case "union_tag_not_found":
            return "`type` is required"
        case "recursion_loop":
            return "nested too deep"
        case _:
            return str(error["msg"]).removeprefix("Value error, ")
