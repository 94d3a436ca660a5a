"""Runs one estimate in the pool."""

import contextlib

import anyio
import structlog
from anyio import to_thread

from app.errors import Invalid, Unavailable
from app.jobs.pool import in_process
from app.services.estimates import compute
from app.store import Store, estimates

POLL_EVERY_S = 0.2

log = structlog.get_logger()


async def run_estimate(store: Store, run: estimates.Run) -> None:
    """Raises nothing. After an outage or a killed process the row falls silent, and comes due."""
    log.info("estimate_started", estimate=run.id, attempt=run.attempt)
    try:
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(_hold, store, run, tasks.cancel_scope)
            with contextlib.suppress(Unavailable):
                if error := await _attempt(store, run):
                    await to_thread.run_sync(
                        lambda: estimates.touch(store, run, status="failed", error=error)
                    )
            tasks.cancel_scope.cancel()
    except Exception:
        log.exception("estimate_interrupted", estimate=run.id)
    log.info("estimate_stopped", estimate=run.id, attempt=run.attempt)


async def _attempt(store: Store, run: estimates.Run) -> str | None:
    """Why the estimate failed, if it did."""
    if run.attempt > estimates.MAX_ATTEMPTS:
        return f"Its process died {estimates.MAX_ATTEMPTS} times. Is the worker short of memory?"
    try:
        await in_process(compute, store, run)
    except Unavailable:
        raise
    except Invalid as error:
        return str(error)
    except Exception:
        log.exception("estimate_failed", estimate=run.id)
        return "A fault in the service, logged under this estimate's id."
    return None


async def _hold(store: Store, run: estimates.Run, work: anyio.CancelScope) -> None:
    """Keeps the claim alive, and stops the work once it is cancelled or replaced."""
    while True:
        await anyio.sleep(1)
        with contextlib.suppress(Unavailable):
            held = await to_thread.run_sync(estimates.touch, store, run)
            # A run that has just written its own result is about to return its process.
            if not held:
                work.deadline = anyio.current_time() + 0.5
                return
