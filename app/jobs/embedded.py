"""Estimates on the embedded database, where the server looks for them in their own table."""

import anyio
from anyio import to_thread

from app.jobs.chores import repeat
from app.jobs.runner import POLL_EVERY_S, run_estimate
from app.jobs.shares import Shares
from app.store import Store, estimates

# One app gets two, so that its short estimate need not wait behind its long one.
SLOTS = 4


async def run_estimates(store: Store) -> None:
    """Runs until it is cancelled, through any failure of the database."""
    shares = Shares(SLOTS)

    async def start_estimates() -> None:
        waiting = await to_thread.run_sync(estimates.apps_waiting, store)
        while (app_id := shares.grant(waiting)) is not None:
            run = None
            try:
                run = await to_thread.run_sync(estimates.claim, store, app_id)
            finally:
                if run:
                    runs.start_soon(finish, run)
                else:
                    waiting.remove(app_id)
                    shares.release(app_id)

    async def finish(run: estimates.Run) -> None:
        await run_estimate(store, run)
        shares.release(run.app_id)

    async with anyio.create_task_group() as runs:
        await repeat(start_estimates, POLL_EVERY_S)
