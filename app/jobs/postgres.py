"""The queue on Postgres: procrastinate carries estimates' ids to `watchword worker`."""

import contextlib
import signal
from pathlib import Path

import anyio
import procrastinate
from anyio import to_thread
from procrastinate.exceptions import AlreadyEnqueued
from procrastinate.jobs import Status
from sqlalchemy import Connection

from app.jobs.chores import enforce_retention, repeat
from app.jobs.pool import Lane
from app.jobs.runner import AT_ONCE, run_estimate
from app.store import Store, estimates

_TASK = "estimate"
_SWEEP_EVERY_S = 5

_outbox = procrastinate.App(connector=procrastinate.SyncPsycopgConnector())


def enqueue(connection: Connection, id: str) -> None:
    """Queues the id in the caller's transaction. Only the id, as arguments are logged."""
    driver = connection.connection.driver_connection
    _outbox.configure_task(_TASK, queueing_lock=id, connection=driver).defer(id=id)


async def work(store: Store, heartbeat_file: Path | None) -> None:
    """Runs until SIGINT or SIGTERM, through any outage of the database."""
    async with anyio.create_task_group() as tasks:
        tasks.start_soon(enforce_retention, store)
        tasks.start_soon(repeat, lambda: _work_while_connected(store, heartbeat_file), 1)
        with anyio.open_signal_receiver(signal.SIGINT, signal.SIGTERM) as signals:
            await anext(signals)
        tasks.cancel_scope.cancel()


async def _work_while_connected(store: Store, heartbeat_file: Path | None) -> None:
    await to_thread.run_sync(store.check)
    _, login = store.engine.dialect.create_connect_args(store.engine.url)
    connector = procrastinate.PsycopgConnector(kwargs=login, min_size=1, max_size=4, timeout=5)
    queue, lane = procrastinate.App(connector=connector), Lane(AT_ONCE)

    @queue.task(name=_TASK)
    async def estimate(id: str) -> None:
        await run_estimate(store, lane, id)

    async def sweep() -> None:
        await _sweep(store, queue)
        if heartbeat_file:
            heartbeat_file.touch()

    async with queue.open_async(), anyio.create_task_group() as tasks:
        tasks.start_soon(repeat, sweep, _SWEEP_EVERY_S)
        await queue.run_worker_async(
            concurrency=AT_ONCE,
            delete_jobs="always",
            shutdown_graceful_timeout=0,
            install_signal_handlers=False,
        )
        tasks.cancel_scope.cancel()


async def _sweep(store: Store, queue: procrastinate.App) -> None:
    """Queues every due estimate that is not in the queue, and drops dead workers' jobs."""
    for id in await to_thread.run_sync(estimates.due, store):
        with contextlib.suppress(AlreadyEnqueued):
            await queue.configure_task(_TASK, queueing_lock=id).defer_async(id=id)
    for job in await queue.job_manager.get_stalled_jobs():
        await queue.job_manager.finish_job(job, Status.FAILED, delete_job=True)
