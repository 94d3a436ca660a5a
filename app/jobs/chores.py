"""Work that repeats for as long as a process lives."""

from collections.abc import Awaitable, Callable

import anyio
import structlog
from anyio import to_thread

from app.errors import Unavailable
from app.services import housekeeping
from app.store import Store

RETENTION_EVERY_S = 600

log = structlog.get_logger()


async def repeat(chore: Callable[[], Awaitable[object]], pause_s: float) -> None:
    """Runs `chore` now and after every pause. A failure is logged, and soon tried again."""
    while True:
        try:
            await chore()
        except Unavailable as error:
            log.warning("chore_postponed", detail=str(error))
            await anyio.sleep(5)
        except Exception:
            log.exception("chore_failed")
            await anyio.sleep(5)
        else:
            await anyio.sleep(pause_s)


async def enforce_retention(store: Store) -> None:
    await repeat(lambda: to_thread.run_sync(housekeeping.expire, store), RETENTION_EVERY_S)
