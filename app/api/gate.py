"""What every `/v1` request passes first: its key, the key's allowance, and the body's limit."""

import time
from collections.abc import Callable, Coroutine
from typing import Any, TypeVar

import anyio
import orjson
from fastapi import APIRouter, Request, Response
from fastapi.routing import APIRoute
from starlette.requests import ClientDisconnect

from app import errors
from app.api.problems import documented
from app.services import keys
from app.store import DatabaseDown, Store
from app.store.engines import patience_s

MAX_BODY_BYTES = 8 * 2**20
DATABASE_DEADLINE_S = 3

T = TypeVar("T")


def keyed_router(tag: str) -> APIRouter:
    """A router under `/v1` whose routes need a key."""
    anywhere = documented(
        errors.Unauthorized,
        errors.Forbidden,
        errors.NotFound,
        errors.TooLarge,
        errors.Invalid,
        errors.TooFrequent,
        errors.Unavailable,
    )
    return APIRouter(prefix="/v1", tags=[tag], route_class=_KeyedRoute, responses=anywhere)


class Gate:
    """Admits keys, and remembers each for `keys.TRUSTED_S`."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._trusted: dict[str, tuple[float, keys.Key]] = {}
        # Threads of its own, so that busy routes are not taken for a dead database.
        self._threads = anyio.CapacityLimiter(4)

    async def admit(self, authorization: str) -> keys.Key:
        scheme, _, token = authorization.partition(" ")
        if scheme.lower() != "bearer" or not (token := token.strip()):
            raise errors.Unauthorized("Send an API key as `Authorization: Bearer KEY`.")
        now = time.monotonic()
        until, key = self._trusted.get(token, (now, None))
        if key is None or now >= until:
            key = await self.ask(lambda store: keys.authenticate(store, token))
            self._trusted[token] = (now + keys.TRUSTED_S, key)
        if per_minute := self._store.settings.requests_per_minute:
            await self.ask(lambda store: keys.charge(store, key, per_minute, time.time()))
        return key

    async def ask(self, question: Callable[[Store], T]) -> T:
        """Runs a short transaction. A database that hangs counts as down."""
        with anyio.move_on_after(DATABASE_DEADLINE_S):
            return await anyio.to_thread.run_sync(
                question, self._store, abandon_on_cancel=True, limiter=self._threads
            )
        raise DatabaseDown


class _KeyedRoute(APIRoute):
    """Checks the key before it reads the body. A dependency would run only after both."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle, takes_json = super().get_route_handler(), self.body_field is not None

        async def admit_and_handle(request: Request) -> Response:
            patience_s.set(DATABASE_DEADLINE_S)
            gate: Gate = request.state.gate
            request.state.key = await gate.admit(request.headers.get("authorization", ""))
            return await handle(_ReadRequest(request, await _read_body(request), takes_json))

        return admit_and_handle


class _ReadRequest(Request):
    """Parsed here, as FastAPI would turn our errors into a 400 and let NaN and surrogates in."""

    def __init__(self, request: Request, body: bytes, takes_json: bool) -> None:
        super().__init__(request.scope, request.receive)
        self._body = body
        if takes_json and body:
            try:
                self._json = orjson.loads(body.removeprefix(b"\xef\xbb\xbf"))
            except orjson.JSONDecodeError as error:
                raise errors.Invalid(f"body: not valid JSON: {error}") from None


async def _read_body(request: Request) -> bytes:
    too_large = errors.TooLarge(f"body: larger than {MAX_BODY_BYTES >> 20} MiB.")
    if int(request.headers.get("content-length", 0)) > MAX_BODY_BYTES:
        raise too_large
    body = bytearray()
    try:
        async for chunk in request.stream():
            body += chunk
            if len(body) > MAX_BODY_BYTES:
                raise too_large
    except ClientDisconnect:
        raise errors.Invalid("body: the connection closed before its end.") from None
    return bytes(body)
