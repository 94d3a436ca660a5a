"""Runs the statements of a login on the driver's own cursors.

SQLAlchemy still writes the SQL, once. Running it through SQLAlchemy would cost more than the
database does. Values pass unconverted, so SQLite gives a boolean back as 0 or 1.
"""

from collections.abc import Mapping
from functools import cache
from typing import Any

from sqlalchemy import ClauseElement, Connection, exc
from sqlalchemy.dialects.postgresql import psycopg
from sqlalchemy.dialects.sqlite import pysqlite

# Both with positional parameters, so that statements can be joined.
_DIALECTS = {
    "postgresql": psycopg.dialect(paramstyle="format"),
    "sqlite": pysqlite.dialect(paramstyle="qmark"),
}

Write = tuple[ClauseElement, Mapping[str, Any]]
"""An insert, update or delete that is a constant of its module, and the values for it."""


def first(connection: Connection, query: ClauseElement, values: Mapping[str, Any]) -> Any:
    """The first row as a tuple, or None."""
    rows = _execute(connection, *_bound(connection, query, values)).fetchall()
    return rows[0] if rows else None


def write(connection: Connection, *writes: Write) -> None:
    """On Postgres they take one trip, as one statement. So none may need another's effect."""
    bound = [_bound(connection, *each) for each in writes]
    if connection.dialect.name == "postgresql" and len(bound) > 1:
        statements, values = zip(*bound, strict=True)
        bound = [(_joined(statements), [value for each in values for value in each])]
    for each in bound:
        _execute(connection, *each)


def _bound(
    connection: Connection, statement: ClauseElement, values: Mapping[str, Any]
) -> tuple[str, list[Any]]:
    sql, parameters = _compiled(connection.dialect.name, statement, tuple(values))
    return sql, [values.get(name, constant) for name, constant in parameters]


@cache
def _compiled(
    database: str, statement: ClauseElement, names: tuple[str, ...]
) -> tuple[str, list[tuple[str, Any]]]:
    compiled: Any = statement.compile(dialect=_DIALECTS[database], column_keys=names)
    return str(compiled), [(name, compiled.params[name]) for name in compiled.positiontup]


@cache
def _joined(statements: tuple[str, ...]) -> str:
    earlier = ", ".join(f"write_{n} AS ({sql})" for n, sql in enumerate(statements[:-1]))
    return f"WITH {earlier} {statements[-1]}"


def _execute(connection: Connection, sql: str, values: list[Any]) -> Any:
    driver, dialect = connection.connection, connection.dialect
    try:
        # psycopg keeps a statement's type conversions for as long as its cursor runs no other.
        if (cursor := driver.info.get(sql)) is None:
            cursor = driver.info[sql] = driver.cursor()
        return cursor.execute(sql, values)
    except dialect.loaded_dbapi.Error as error:
        if lost := dialect.is_disconnect(error, driver, None):
            connection.invalidate(error)
        raise exc.DBAPIError(sql, None, error, connection_invalidated=lost) from error
