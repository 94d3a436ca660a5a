"""Large bodies, in and out. Each app may hold only so much of the server's memory with them.

A large request is parsed in the pool, since parsing it here would hold up every login.
"""

import re
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from fastapi import Request, Response
from pydantic import ValidatorFunctionWrapHandler, WrapValidator
from pydantic.fields import FieldInfo
from starlette.requests import ClientDisconnect
from starlette.types import Receive, Scope, Send

from app.api.lanes import Lanes, unread_bytes
from app.errors import Invalid, TooFrequent, TooLarge
from app.validation import Unread, parse_json

MAX_BODY_BYTES = 8 * 2**20
SMALL_BYTES = 16 * 1024
"""At worst, parsing this much takes about as long as a login."""
LARGE_BYTES_AT_ONCE = 32 * 2**20
"""For each app: all of its bodies that are not small, from their first byte to their reply."""
LARGE_REPLY_BYTES = 2**20

_GZIP = b"\x1f\x8b"
_held_bytes = Counter[int]()


def _unless_unread(body: object, validate: ValidatorFunctionWrapHandler) -> Any:
    return body if isinstance(body, Unread) else validate(body)


ReadInPool = WrapValidator(_unless_unread)
"""Marks a body that may hold a lot. If it is large the route gets an `Unread`, to pass to a lane.

An unmarked body comes back from the pool as a model, so its fields' limits must keep it small.
"""


@asynccontextmanager
async def received(request: Request, field: FieldInfo | None) -> AsyncIterator[Request]:
    """The request with its body read, and parsed if the route has the body parameter `field`."""
    app_id, held = request.state.key.app_id, 0

    def make_room(size: int) -> None:
        nonlocal held
        if size > MAX_BODY_BYTES:
            raise TooLarge(f"body: larger than {MAX_BODY_BYTES >> 20} MiB.")
        if size > max(held, SMALL_BYTES):
            if _held_bytes[app_id] - held + size > LARGE_BYTES_AT_ONCE:
                raise TooFrequent(
                    f"An app may have {LARGE_BYTES_AT_ONCE >> 20} MiB of large bodies under "
                    "way. Send this one again when an earlier one has been answered."
                )
            _held_bytes[app_id] += size - held
            held = size

    try:
        make_room(int(request.headers.get("content-length", 0)))
        chunks, size = [], 0
        async for chunk in request.stream():
            make_room(size := size + len(chunk))
            chunks.append(chunk)
        body = b"".join(chunks)
        chunks.clear()
        _refuse_compressed(request, body)
        yield _Received(request, body, body and field and await _json(request, body, field))
    except ClientDisconnect:
        raise Invalid("body: the connection closed before its end.") from None
    finally:
        _held_bytes[app_id] -= held


class _Received(Request):
    """Parsed already, as FastAPI would turn our errors into a 400 and let NaN and surrogates in."""

    def __init__(self, request: Request, content: bytes, parsed: object) -> None:
        super().__init__(request.scope, request.receive)
        self.content, self.parsed = content, parsed

    async def body(self) -> bytes:
        return self.content

    async def json(self) -> object:
        return self.parsed


async def _json(request: Request, body: bytes, field: FieldInfo) -> object:
    if len(body) <= SMALL_BYTES:
        return parse_json(body)
    unread = Unread(field.annotation, body)
    return unread if ReadInPool in field.metadata else await Lanes(request).quick.run(unread.read)


def _refuse_compressed(request: Request, body: bytes) -> None:
    encoding = request.headers.get("content-encoding", "").lower()
    if body.startswith(_GZIP) or (body and re.search(r"gzip|deflate|br|zstd|compress", encoding)):
        raise Invalid(
            f"body: compressed with {'gzip' if body.startswith(_GZIP) else encoding[:40]}; "
            "send it uncompressed, with no `Content-Encoding`."
        )


def counted(reply: Response, app_id: int) -> Response:
    """The same reply, which if large counts against the app until the caller has read it."""
    return reply if len(reply.body) < LARGE_REPLY_BYTES else _Counted(reply, app_id)


class _Counted(Response):
    def __init__(self, reply: Response, app_id: int) -> None:
        super().__init__(reply.body, reply.status_code, reply.headers)
        self._app_id = app_id

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        unread_bytes[self._app_id] += len(self.body)
        try:
            start = {"status": self.status_code, "headers": self.raw_headers}
            await send({"type": "http.response.start", **start})
            await send({"type": "http.response.body", "body": self.body, "more_body": True})
            await send({"type": "http.response.body"})  # Waits until the rest has left.
        finally:
            unread_bytes[self._app_id] -= len(self.body)
