"""procrastinate's tables, on Postgres.

They have a prefix of their own, since another program may keep its queue in the same database. A
schema would need a `search_path`, which a pooler loses.
"""

from typing import Any

from psycopg.types.json import JsonbDumper

from app.store.database import Store

PREFIX = "procrastinate_ww_"


def execute(store: Store, query: str, arguments: dict[str, Any]) -> list[dict[str, Any]]:
    """The rows of one of procrastinate's queries."""
    with store.writing_once() as connection:
        connection.connection.adapters.register_dumper(dict, JsonbDumper)
        result = connection.exec_driver_sql(query.replace("procrastinate_", PREFIX), arguments)
        return [dict(row) for row in result.mappings()] if result.returns_rows else []


def is_declared(name: str | None, *_: object) -> bool:
    """For Alembic's comparisons, which must pass over these tables."""
    return not (name or "").startswith(PREFIX)
