"""The queue is the table of estimates itself. A worker, or the embedded server, polls it."""

import signal
from pathlib import Path

import anyio
import structlog
from anyio import to_thread

from app.jobs import pool
from app.jobs.chores import enforce_retention, failing, repeat
from app.jobs.runner import run_estimate
from app.jobs.shares import Shares
from app.store import Store, estimates

# One app gets two, so that its short estimate need not wait behind its long one.
SLOTS = 4
POLL_EVERY_S = 0.2

log = structlog.get_logger()


async def run_estimates(store: Store, heartbeat_file: Path | None = None) -> None:
    """Runs until it is cancelled, through any outage of the database."""
    shares = Shares(SLOTS)

    async def start_due() -> None:
        due = await to_thread.run_sync(estimates.due, store)
        while (app_id := shares.grant(app for app in due if due[app])) is not None:
            run = None
            try:
                run = await to_thread.run_sync(estimates.claim, store, due[app_id].pop(0))
            finally:
                if run:
                    runs.start_soon(finish, run)
                else:  # Another worker was quicker, or the database is down.
                    shares.release(app_id)
        # This chore itself has just worked, whatever its last run did.
        if heartbeat_file and not failing - {start_due.__name__}:
            heartbeat_file.touch()

    async def finish(run: estimates.Run) -> None:
        try:
            await run_estimate(store, run)
        except Exception:  # Its row falls silent, and so comes due again.
            log.exception("estimate_interrupted", estimate=run.id)
        finally:
            shares.release(run.app_id)

    async with anyio.create_task_group() as runs:
        await repeat(start_due, POLL_EVERY_S)


async def work(store: Store, heartbeat_file: Path | None) -> None:
    """All that `watchword worker` does, until SIGINT or SIGTERM."""
    async with pool.running(), anyio.create_task_group() as tasks:
        tasks.start_soon(enforce_retention, store)
        tasks.start_soon(run_estimates, store, heartbeat_file)
        with anyio.open_signal_receiver(signal.SIGINT, signal.SIGTERM) as signals:
            await anext(signals)
        tasks.cancel_scope.cancel()
