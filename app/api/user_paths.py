"""User ids and phrase labels in paths, where they may be any text, slashes included."""

from typing import Annotated
from urllib.parse import quote, unquote, unquote_to_bytes

from fastapi import Path
from pydantic import AfterValidator
from starlette.types import ASGIApp, Receive, Scope, Send

from app.services.typists.fields import MAX_LABEL_LENGTH

_PREFIX = b"/v1/users/"


class KeepUserEncoded:
    """Routes on the encoded path. If decoded first, `a%2Fprofiles%2Fb` would name user `a`."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http" and scope["raw_path"].startswith(_PREFIX):
            segments = scope["raw_path"].split(b"/")
            scope["path"] = "/".join(quote(unquote_to_bytes(each), safe="") for each in segments)
        await self._app(scope, receive, send)


def _decode(segment: str) -> str:
    try:
        text = unquote(segment, errors="strict")
    except UnicodeDecodeError:
        raise ValueError("must be percent-encoded UTF-8") from None
    if len(text) > MAX_LABEL_LENGTH:
        raise ValueError(f"must have at most {MAX_LABEL_LENGTH} characters")
    return text


UserId = Annotated[
    str,
    Path(
        description=f"Your own name for the user: any text of up to {MAX_LABEL_LENGTH} characters.",
        openapi_examples={"user": {"value": "user-42"}},
    ),
    AfterValidator(_decode),
]
PhraseLabel = Annotated[
    str, Path(openapi_examples={"password": {"value": "password"}}), AfterValidator(_decode)
]
