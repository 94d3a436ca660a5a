"""Which part of the process pool a request's work takes, and how it ends if its caller leaves."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Annotated, Any, TypeVar, TypeVarTuple

import anyio
from fastapi import Depends, Request, Response

from app.errors import Invalid, TooFrequent
from app.jobs.pool import as_json, in_process
from app.jobs.shares import DEADLINE_S, Lane
from app.passwords import PRESETS, Recipe
from app.validation import Unread

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")

# A recipe's first use may build an index or a table. The grace lets that finish for the retry.
_QUICK, _OPEN, _BULK = Lane(3, grace_s=DEADLINE_S), Lane(6, grace_s=5), Lane(2, grace_s=1)

MAX_UNREAD_BYTES = 64 * 2**20
unread_bytes = Counter[int]()
"""For each app, of its large replies. Past the limit, it gets no turn in a lane."""


@dataclass(frozen=True)
class Access:
    """A lane, as one request uses it."""

    lane: Lane
    request: Request

    async def run(self, function: Callable[[*Arguments], T], *arguments: *Arguments) -> T:
        """Calls the function in another process, when it is the app's turn."""
        async with self.turn():
            return await in_process(function, *arguments)

    async def reply(
        self, function: Callable[[*Arguments], object], *arguments: *Arguments, unset: bool = True
    ) -> Response:
        """`run` for a result that may be large, which that process also turns into JSON.

        With `unset=False` it leaves out the fields that were not set.
        """
        passed: tuple[Any, ...] = arguments
        content = await self.run(as_json, function, unset, *passed)
        return Response(content, media_type="application/json")

    @asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        """The app's turn in the lane. The work inside is cancelled if the caller hangs up."""
        app_id, grace_s = self.request.state.key.app_id, 0.0

        async def cancel_once_abandoned() -> None:
            while (await self.request.receive())["type"] != "http.disconnect":
                pass
            work.deadline = anyio.current_time() + grace_s

        watcher = asyncio.create_task(cancel_once_abandoned())
        try:
            with anyio.CancelScope() as work:
                async with self.lane.turn(app_id):
                    if unread_bytes[app_id] >= MAX_UNREAD_BYTES:
                        raise TooFrequent(
                            f"This app has not yet read {MAX_UNREAD_BYTES >> 20} MiB of its "
                            "replies. Read those."
                        )
                    grace_s = self.lane.grace_s
                    yield
        finally:
            watcher.cancel()
        if work.cancelled_caught:
            raise Invalid("The connection closed before the reply.")


class Lanes:
    def __init__(self, request: Request) -> None:
        self.quick = Access(_QUICK, request)
        """Work that takes a moment, such as a built-in preset. Slow recipes cannot get ahead."""
        self.open = Access(_OPEN, request)
        """Callers' own recipes and files."""
        self.bulk = Access(_BULK, request)
        """Work on many samples or users, which takes the most memory."""

    def of(self, recipe: Recipe | Unread) -> Access:
        """`quick` for a built-in preset with no demands."""
        if isinstance(recipe, Unread) or recipe.preset not in (None, *PRESETS):
            return self.open
        custom = any(getattr(recipe, field) for field in Recipe.model_fields if field != "preset")
        return self.open if custom else self.quick


async def _lanes(request: Request) -> Lanes:
    return Lanes(request)


Pool = Annotated[Lanes, Depends(_lanes)]
