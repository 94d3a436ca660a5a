"""An estimate's row is the one truth about its job.

Each run claims the row and gets an attempt number. Only the latest attempt can write, so a job
finishes once even if a paused worker wakes up beside its replacement.
"""

import time
from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, func, select, update

from app.store.database import Store
from app.store.tables import estimates

# A run that has not touched its row for this long is taken for dead.
SILENCE_S = 20
MAX_ATTEMPTS = 5

OPEN = estimates.c.status.in_(["queued", "running"])


@dataclass(frozen=True)
class Run:
    """One attempt at one estimate."""

    id: str
    attempt: int
    app_id: int


def queue_depth(store: Store) -> dict[str, int]:
    query = select(estimates.c.status, func.count()).where(OPEN).group_by(estimates.c.status)
    with store.reading() as connection:
        return {"queued": 0, "running": 0} | dict(connection.execute(query).all())


def due(store: Store) -> dict[int, list[str]]:
    """For each app, the ids of its estimates that nothing is running, oldest first."""
    query = select(*estimates.c["app_id", "id"]).where(_due()).order_by(estimates.c.created_at)
    ids: dict[int, list[str]] = {}
    with store.reading() as connection:
        for app_id, id in connection.execute(query):
            ids.setdefault(app_id, []).append(id)
    return ids


def claim(store: Store, id: str) -> Run | None:
    """Starts a run, unless the estimate has ended or has a live run."""
    with store.writing() as connection:
        row = connection.execute(
            update(estimates)
            .where(estimates.c.id == id, _due())
            .values(status="running", attempt=estimates.c.attempt + 1, touched_at=time.time())
            .returning(estimates.c.attempt, estimates.c.app_id)
        ).first()
    return None if row is None else Run(id, *row)


def touch(store: Store, run: Run, **values: Any) -> bool:
    """Shows that the run lives, and sets `values`. False if it was cancelled or replaced."""
    mine = (estimates.c.id == run.id) & (estimates.c.attempt == run.attempt) & OPEN
    with store.writing() as connection:
        statement = update(estimates).where(mine).values(touched_at=time.time(), **values)
        return connection.execute(statement).rowcount == 1


def _due() -> ColumnElement[bool]:
    silent = estimates.c.touched_at < time.time() - SILENCE_S
    return OPEN & ((estimates.c.status == "queued") | silent)
