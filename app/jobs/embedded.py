"""The queue on SQLite: the server itself takes due estimates from their table."""

import anyio
from anyio import to_thread

from app.jobs.chores import repeat
from app.jobs.pool import Lane
from app.jobs.runner import AT_ONCE, run_estimate
from app.store import Store, estimates


async def work(store: Store) -> None:
    lane = Lane(AT_ONCE)

    async def run_due() -> None:
        while due := await to_thread.run_sync(estimates.due, store):
            await run_estimate(store, lane, due[0])

    async with anyio.create_task_group() as tasks:
        for _ in range(AT_ONCE):
            tasks.start_soon(repeat, run_due, 0.5)
