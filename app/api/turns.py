"""Requests about one user wait here for each other, in the order in which they came.

Only the first in line waits for the user's lock, so one that is never freed costs little.
"""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field, replace
from weakref import WeakValueDictionary

from anyio import from_thread, to_thread

from app.services.caller import Caller


@dataclass
class _Line:
    first: asyncio.Lock = field(default_factory=asyncio.Lock)
    moved_at: float = 0


_lines = WeakValueDictionary[str, _Line]()


@asynccontextmanager
async def turn(caller: Caller, subject: str) -> AsyncIterator[Caller]:
    """Gives the caller back once the earlier requests about this user have ended.

    Time in a line that is stuck counts toward its wait for the user's lock. Time in one that moves
    does not.
    """
    line, joined_at = _lines.setdefault(subject, _Line()), time.monotonic()
    async with line.first:
        yield replace(caller, waiting_since=max(joined_at, line.moved_at))
        line.moved_at = time.monotonic()


async def after_earlier_requests(subject: str) -> None:
    """For a read, which must see what came before it and need hold up nothing that comes after."""
    if line := _lines.get(subject):
        async with line.first:
            pass


def sleep_aside(seconds: float) -> None:
    """Sleeps in one of the server's threads, and meanwhile lets the server run one more."""
    from_thread.run_sync(_add_threads, 1)
    time.sleep(seconds)
    from_thread.run_sync(_add_threads, -1)


def _add_threads(count: int) -> None:
    to_thread.current_default_thread_limiter().total_tokens += count
