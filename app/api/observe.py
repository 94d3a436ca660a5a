"""Gives each request an id, a log line and a latency, and each reply its standing headers."""

import random
import re
import time
from http import HTTPMethod

import structlog
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from app.api.problems import problem
from app.api.user_paths import own_path
from app.metrics import LATENCY

_REQUEST_ID = re.compile(r"[\w.-]{1,64}", re.ASCII)
_PROBES = {"/healthz", "/readyz", "/metrics"}

log = structlog.get_logger()


class Observe:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        started, status = time.perf_counter(), 0
        given = Headers(scope=scope).get("x-request-id", "")
        request_id = given if _REQUEST_ID.fullmatch(given) else random.randbytes(8).hex()
        structlog.contextvars.bind_contextvars(request_id=request_id)
        headers = [(b"x-request-id", request_id.encode()), (b"x-content-type-options", b"nosniff")]
        if own_path(scope).startswith("/v1/"):
            headers.append((b"cache-control", b"no-store"))

        async def send_with_headers(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                message["headers"] = [*message["headers"], *headers]
            await send(message)

        try:
            await self._app(scope, receive, send_with_headers)
        except Exception:
            log.exception("request_failed")
            if not status:
                reply = problem(500, f"A fault in the service, logged as request {request_id}.")
                await reply(scope, receive, send_with_headers)
        _record(scope, status, time.perf_counter() - started)


def _record(scope: Scope, status: int, seconds: float) -> None:
    # The route's template, never the path, which may hold a user's id.
    route = getattr(scope.get("route"), "path", "other")
    method = scope["method"] if scope["method"] in HTTPMethod.__members__ else "other"
    LATENCY.labels(method, route, status).observe(seconds)
    if route not in _PROBES:
        log.info("request", method=method, route=route, status=status, ms=round(seconds * 1e3, 1))
