"""Work on many rows, in transactions so short that no login waits for one."""

from collections.abc import Iterator, Sequence
from typing import Any

from sqlalchemy import ColumnElement, Table, delete, select, tuple_

from app.store.database import Store

BATCH = 200


def delete_where(store: Store, table: Table, *conditions: ColumnElement[bool]) -> None:
    """Passes over rows that another transaction has locked."""
    batch = 1 if table.info.get("large_rows") else BATCH
    some = select(*table.primary_key).where(*conditions).limit(batch)
    these = tuple_(*table.primary_key).in_(some.with_for_update(skip_locked=True))
    deleted = True
    while deleted:
        with store.writing_much() as connection:
            deleted = connection.execute(delete(table).where(these)).rowcount > 0


def walk(
    store: Store, columns: Sequence[ColumnElement[Any]], *conditions: ColumnElement[bool]
) -> Iterator[tuple[Any, ...]]:
    """The values of `columns`, which must identify a row, in order. Holds no transaction open."""
    query = rest = select(*columns).where(*conditions).order_by(*columns).limit(BATCH)
    while True:
        with store.reading() as connection:
            rows = [tuple(row) for row in connection.execute(rest)]
        if not rows:
            return
        yield from rows
        rest = query.where(tuple_(*columns) > rows[-1])
