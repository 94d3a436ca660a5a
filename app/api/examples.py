"""Request bodies for the docs page. A test sends every one."""

from typing import Any

from fastapi import Body

PIPELINE = [
    {"type": "words", "n": 4, "list": "friendly"},
    {"type": "case", "style": "camel_case"},
    {"type": "symbol_defects", "n": 1},
    {"type": "integers", "n": 2},
]
RULES = "minlength: 12; maxlength: 32; required: upper; required: digit; allowed: lower, [-_!];"


def examples(**bodies: dict[str, Any]) -> Any:
    """A body parameter with these examples, each titled by its name."""
    return Body(
        openapi_examples={
            name: {"summary": name.replace("_", " ").capitalize(), "value": body}
            for name, body in bodies.items()
        }
    )
