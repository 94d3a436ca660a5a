"""A pool of low-priority processes, so that no recipe can hold up a login."""

import os
import traceback
from collections.abc import Callable
from functools import cache
from typing import TypeVar, TypeVarTuple

import anyio
from anyio import to_process

from app.errors import Invalid, TooFrequent, Unavailable

DEADLINE_S = 60
MAX_WAITING = 100

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")


class Lane:
    """A share of the pool. Work in one lane never waits for work in another."""

    def __init__(self, processes: int) -> None:
        self._turns = anyio.Semaphore(processes)
        self._processes = anyio.CapacityLimiter(processes)

    async def run(self, function: Callable[[*Arguments], T], *arguments: *Arguments) -> T:
        """Runs a request's work, and kills it at the deadline."""
        if self._turns.statistics().tasks_waiting >= MAX_WAITING:
            raise TooFrequent("Too many recipes are waiting to run. Try again shortly.")
        async with self._turns:
            with anyio.move_on_after(DEADLINE_S):
                return await self.run_to_end(function, *arguments)
        raise Invalid(f"The work took over {DEADLINE_S} s. Ask for less, or simplify the recipe.")

    async def run_to_end(self, function: Callable[[*Arguments], T], *arguments: *Arguments) -> T:
        """Cancelling the caller kills the process."""
        try:
            return await to_process.run_sync(
                _call, function, arguments, cancellable=True, limiter=self._processes
            )
        except anyio.BrokenWorkerProcess:
            raise Unavailable("The process doing this work was killed. Try again.") from None


def _call(function: Callable[[*Arguments], T], arguments: tuple[*Arguments]) -> T:
    _yield_to_logins()
    try:
        return function(*arguments)
    except Exception as error:
        # A traceback does not survive the trip back, and an attribute does.
        vars(error)["remote_frames"] = traceback.format_tb(error.__traceback__)
        raise


@cache
def _yield_to_logins() -> None:
    os.nice(10)
