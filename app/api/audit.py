"""A log line for each admin call and each erasure: who did what, and never to whom."""

from collections.abc import AsyncIterator

import structlog
from fastapi import Depends, Request

log = structlog.get_logger()


async def _audit(request: Request) -> AsyncIterator[None]:
    action, key, succeeded = request.scope["route"].name, request.state.key, False
    try:
        yield
        succeeded = True
    finally:
        log.info("audit", action=action, key=key.id, app=key.app, succeeded=succeeded)


# Scoped to the function, so that the line is written before the reply is sent.
AUDITED = Depends(_audit, scope="function")
