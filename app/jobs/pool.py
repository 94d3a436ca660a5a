"""A pool of low-priority processes, so that no large piece of work can hold up a login."""

import os
import pickle
import signal
import traceback
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from functools import cache, partial
from typing import Any, TypeVar, TypeVarTuple

import anyio
from anyio import to_process
from pydantic import TypeAdapter

from app.errors import Invalid, TooFrequent, Unavailable, WatchwordError
from app.jobs import orphans
from app.jobs.shares import Shares
from app.passwords import Recipe
from app.services import passwords
from app.services.caller import Caller
from app.store import Store
from app.validation import Unread

DEADLINE_S = 60
MAX_WAITING = 100
"""For each app, in each lane."""

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")


class Lane:
    """A part of the pool, which apps share. Work in one lane never waits for work in another."""

    def __init__(self, processes: int, grace_s: float = 0) -> None:
        self.grace_s = grace_s
        """How long running work goes on after its caller has gone."""
        self._shares = Shares(processes)
        self._waiting: dict[int, list[anyio.Event]] = {}

    @asynccontextmanager
    async def turn(self, app_id: int) -> AsyncIterator[None]:
        """Waits until the app may use a process, and ends the work at the deadline."""
        if len(self._waiting.get(app_id, ())) >= MAX_WAITING:
            raise TooFrequent(f"This app has {MAX_WAITING} requests waiting. Try again shortly.")
        self._waiting.setdefault(app_id, []).append(called := anyio.Event())
        try:
            self._call_next()
            await called.wait()
            with anyio.move_on_after(DEADLINE_S) as work:
                yield
        finally:
            if called.is_set():
                self._shares.release(app_id)
                self._call_next()
            else:
                self._leave(app_id, called)
        if work.cancelled_caught:
            raise Invalid(f"The work took over {DEADLINE_S} s. Ask for less, or for less at once.")

    def _call_next(self) -> None:
        while (app_id := self._shares.grant(self._waiting)) is not None:
            called = self._waiting[app_id][0]
            self._leave(app_id, called)
            called.set()

    def _leave(self, app_id: int, called: anyio.Event) -> None:
        self._waiting[app_id].remove(called)
        if not self._waiting[app_id]:
            del self._waiting[app_id]


async def in_process(function: Callable[[*Arguments], T], *arguments: *Arguments) -> T:
    """Cancelling the caller kills the process. An `Unread` argument arrives as what it holds."""
    # The caller's `Shares` is the limit.
    run = partial(to_process.run_sync, cancellable=True, limiter=anyio.CapacityLimiter(1))
    try:
        # If starting could be cancelled, impatient callers would kill every process before it was
        # of use. The process that was used last is the next to be given work.
        with anyio.move_on_after(DEADLINE_S, shield=True):
            await run(_get_ready, os.getpid(), pickle.dumps(function))
        result: T = await run(_call, os.getpid(), function, arguments)
    except anyio.BrokenWorkerProcess:
        raise Unavailable("The process doing this work was killed. Try again.") from None
    return result


async def warm_up(store: Store) -> None:
    """Starts a process now, so that the first request does not wait for its imports."""
    with suppress(WatchwordError):
        await in_process(passwords.describe, Caller(store, app_id=0), Recipe())


def as_json(function: Callable[..., object], unset: bool, *arguments: Any) -> bytes:
    """The function's result as one block, which costs the server far less than its objects."""
    encoder = TypeAdapter[Any](Any)
    return encoder.dump_json(function(*arguments), by_alias=True, exclude_unset=not unset)


def _get_ready(parent_pid: int, function: bytes) -> None:
    """Imports the function's module, once that can no longer take a core from logins."""
    _settle_in(parent_pid)
    pickle.loads(function)


def _call(parent_pid: int, function: Callable[..., T], arguments: tuple[Any, ...]) -> T:
    _settle_in(parent_pid)
    try:
        return function(*(each.read() if isinstance(each, Unread) else each for each in arguments))
    except Exception as error:
        # A traceback does not survive the trip back, and an attribute does.
        vars(error)["remote_frames"] = traceback.format_tb(error.__traceback__)
        raise


@cache
def _settle_in(parent_pid: int) -> None:
    orphans.end_with(parent_pid, signal.SIGKILL)
    os.nice(10)
