"""How apps share a few slots, whether those are processes for recipes or for estimates."""

import itertools
from collections import Counter
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager

import anyio

from app.errors import Invalid, TooFrequent

DEADLINE_S = 60
MAX_WAITING = 100
"""For each app, in each lane."""


class Shares:
    """An app gets another slot only while it holds fewer than are free.

    Of six slots, one busy app gets three and a second gets two, which leaves one for a third.
    """

    def __init__(self, slots: int) -> None:
        self._slots = slots
        self._held = Counter[int]()
        self._last_turn: dict[int, int] = {}
        self._turns = itertools.count()

    def grant(self, waiting_apps: Iterable[int]) -> int | None:
        """Gives a slot to the app that holds fewest, or among equals has gone longest without."""
        free = self._slots - self._held.total()
        app = min(
            (app for app in waiting_apps if self._held[app] < free),
            key=lambda app: (self._held[app], self._last_turn.get(app, -1)),
            default=None,
        )
        if app is not None:
            self._held[app] += 1
            self._last_turn[app] = next(self._turns)
        return app

    def release(self, app: int) -> None:
        self._held -= Counter([app])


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
