"""Moves every encrypted value to the current secret, while the service runs."""

from sqlalchemy import Column, delete, func, select, tuple_, update

from app.store import Store
from app.store.tables import metadata, secret_fingerprints

_BATCH = 200


def rotate(store: Store) -> int:
    """Returns how many values it moved. It may be interrupted and run again."""
    columns = [c for table in metadata.sorted_tables for c in table.c if c.info.get("sealed")]
    moved = sum(_move(store, column) for column in columns)
    others = secret_fingerprints.c.fingerprint != store.cipher.fingerprint
    with store.writing() as connection:
        connection.execute(delete(secret_fingerprints).where(others))
    return moved


def _move(store: Store, column: Column[bytes]) -> int:
    key, prefix = tuple_(*column.table.primary_key), store.cipher.prefix
    stale = select(*key.clauses).where(func.substr(column, 1, len(prefix)) != prefix)
    stale = stale.order_by(*key.clauses).limit(_BATCH)
    moved, rest = 0, stale
    while True:
        with store.reading() as connection:
            rows = [tuple(row) for row in connection.execute(rest)]
        if not rows:
            return moved
        # A transaction a row, so that logins never wait long and no locks can cross.
        for row in rows:
            with store.writing() as connection:
                sealed = connection.scalar(select(column).where(key == row).with_for_update())
                if sealed is not None:
                    fresh = {column: store.cipher.reseal(sealed)}
                    connection.execute(update(column.table).where(key == row).values(fresh))
                    moved += 1
        rest = stale.where(key > rows[-1])
