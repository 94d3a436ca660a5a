"""Ids in paths, where they may be any text, and the prefix that a proxy puts before a path.

An id is percent-encoded, or written as `hex/` and the hex of its UTF-8: `a/b` is `a%2Fb` or
`hex/612f62`. Our clients send the second form, which leaves a proxy nothing to decode or resolve.
"""

import re
from typing import Annotated
from urllib.parse import quote, unquote, unquote_to_bytes

from fastapi import Path
from pydantic import AfterValidator
from starlette.responses import RedirectResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from app.services.typists.fields import MAX_LABEL_LENGTH

# A user called `hex` is not caught: what follows an id is a word such as `export`, never digits.
_HEX_ID = re.compile(rb"/hex/((?:[0-9a-fA-F]{2})+)(?=/|\Z)")
_PLAIN = re.compile(rb"(?:/(?!hex/)[\w.~-]*)+")


class ReadPaths:
    """Gives the router each path in one spelling, under `root_path` and with its ids encoded.

    If they were decoded first, `a%2Fprofiles%2Fb` would name the user `a`.
    """

    def __init__(self, app: ASGIApp, root_path: str) -> None:
        self._app, self._root_path = app, root_path

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        app = self._app
        if scope["type"] == "http":
            raw_path, prefix = scope["raw_path"], self._root_path.encode()
            if raw_path == prefix:  # The playground's links are relative to a folder.
                app = RedirectResponse(f"{self._root_path}/")
            if raw_path.startswith(prefix + b"/"):  # A proxy may pass the prefix on, or strip it.
                raw_path = raw_path.removeprefix(prefix)
            scope["root_path"] = self._root_path
            scope["path"] = self._root_path + _spelled(raw_path)
        await app(scope, receive, send)


def own_path(scope: Scope) -> str:
    """The request's path, without the proxy's prefix."""
    path: str = scope["path"]
    return path.removeprefix(scope["root_path"])


def _spelled(raw_path: bytes) -> str:
    if not raw_path.startswith(b"/v1/") or _PLAIN.fullmatch(raw_path):
        return unquote(raw_path)
    encoded = _HEX_ID.sub(lambda found: b"/" + re.sub(rb"..", rb"%\g<0>", found[1]), raw_path)
    return "/".join(quote(unquote_to_bytes(each), safe="") for each in encoded.split(b"/"))


def _decode(segment: str) -> str:
    try:
        text = unquote(segment, errors="strict")
    except UnicodeDecodeError:
        raise ValueError("must be UTF-8, percent-encoded or in hex") from None
    if len(text) > MAX_LABEL_LENGTH:
        raise ValueError(f"must have at most {MAX_LABEL_LENGTH} characters")
    return text


def _label(meaning: str, example: str) -> object:
    return Path(
        description=f"{meaning} Any text of up to {MAX_LABEL_LENGTH} characters.",
        openapi_examples={example: {"value": example}},
    )


UserId = Annotated[str, _label("Your own name for the user.", "user-42"), AfterValidator(_decode)]
PhraseLabel = Annotated[
    str, _label("The `phrase` that was enrolled.", "password"), AfterValidator(_decode)
]
DeviceId = Annotated[
    str, _label("One of the user's `devices`.", "b1c9d0e2f3a4"), AfterValidator(_decode)
]
