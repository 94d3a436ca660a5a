"""Moves every encrypted value to the current secret, while the service runs."""

from typing import Any

import structlog
from sqlalchemy import Column, delete, func, select, tuple_, update

from app.store import Store
from app.store.batches import walk
from app.store.cipher import Unreadable
from app.store.tables import metadata, secret_fingerprints

log = structlog.get_logger()


def rotate(store: Store) -> int:
    """Returns how many values it moved. It may be interrupted and run again."""
    moved, prefix = 0, store.cipher.prefix
    for column in [c for table in metadata.sorted_tables for c in table.c if c.info.get("sealed")]:
        key, stale = list(column.table.primary_key), func.substr(column, 1, len(prefix)) != prefix
        moved += sum(_move(store, column, row) for row in walk(store, key, stale))
    others = secret_fingerprints.c.fingerprint != store.cipher.fingerprint
    with store.writing() as connection:
        connection.execute(delete(secret_fingerprints).where(others))
    return moved


def _move(store: Store, column: Column[bytes], row: tuple[Any, ...]) -> bool:
    """A transaction for one row, so that logins never wait long and no locks can cross."""
    this = tuple_(*column.table.primary_key) == row
    writing = store.writing_much if column.table.info.get("large_rows") else store.writing
    with writing() as connection:
        if (sealed := connection.scalar(select(column).where(this).with_for_update())) is None:
            return False
        try:
            fresh = store.cipher.reseal(sealed)
        except Unreadable as error:  # Neither secret opens it, so it needs neither.
            log.warning("value_not_rotated", column=str(column), row=row, detail=str(error))
            return False
        connection.execute(update(column.table).where(this).values({column: fresh}))
    return True
