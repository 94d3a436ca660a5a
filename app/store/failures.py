"""What a database's error means to the caller, and to the operator."""

import sqlite3

import psycopg
from sqlalchemy import exc

from app.errors import Unavailable

_LOCKED = "Another request has locked this data in the database. Try again shortly."


class DatabaseFailure(Unavailable):
    """The database did not do what was asked, through no fault of the request or of this code."""

    @property
    def reason(self) -> str:
        """The driver's first line, for the operator alone: it may name hosts and roles."""
        said = getattr(self.__cause__, "orig", self.__cause__)
        return str(said or self).partition("\n")[0]


class DatabaseDown(DatabaseFailure):
    """The database cannot be reached. Trying again later may work."""

    def __init__(self, message: str = "The database is not answering. Try again shortly.") -> None:
        super().__init__(message)


class Busy(DatabaseFailure):
    """Another transaction holds what this one needs. Nothing was changed."""

    def __init__(self, message: str = _LOCKED) -> None:
        super().__init__(message)


class CannotStore(DatabaseFailure):
    """The database answers, and will go on refusing until its operator acts."""


class NotPermitted(CannotStore):
    """The role lacks a privilege."""


_FULL = "The database's disk is full."
_READ_ONLY = "The database is read-only."
_DISK_FAILED = "The database cannot read or write its files. Is its disk full, or failing?"
_DAMAGED = "The database's files are damaged."


def explain(error: exc.DBAPIError | exc.TimeoutError) -> DatabaseFailure | None:
    """None for a fault in this code, such as a wrong query."""
    if isinstance(error, exc.TimeoutError):
        return DatabaseFailure("All of this process's database connections are in use.")
    if isinstance(error.orig, sqlite3.Error):
        return _of_sqlite(error.orig)
    if isinstance(error.orig, psycopg.Error):
        return _of_postgres(error.orig) or _of_link(error)
    return None


def _of_sqlite(error: sqlite3.Error) -> DatabaseFailure | None:
    # The low byte is the kind of error: https://www.sqlite.org/rescode.html
    match getattr(error, "sqlite_errorcode", 0) & 0xFF:
        case sqlite3.SQLITE_BUSY:
            return Busy()
        case sqlite3.SQLITE_FULL:
            return CannotStore(_FULL)
        case sqlite3.SQLITE_READONLY:
            return CannotStore(_READ_ONLY)
        case sqlite3.SQLITE_IOERR | sqlite3.SQLITE_CANTOPEN:
            return CannotStore(_DISK_FAILED)
        case sqlite3.SQLITE_CORRUPT | sqlite3.SQLITE_NOTADB:
            return DatabaseFailure(_DAMAGED)
    return None


def _of_postgres(error: psycopg.Error) -> DatabaseFailure | None:
    kinds = psycopg.errors
    match error:
        case kinds.LockNotAvailable() | kinds.DeadlockDetected() | kinds.SerializationFailure():
            return Busy()
        case kinds.DiskFull():
            return CannotStore(_FULL)
        case kinds.ReadOnlySqlTransaction():
            return CannotStore(_READ_ONLY)
        case kinds.IoError():
            return CannotStore(_DISK_FAILED)
        case kinds.InsufficientPrivilege() | kinds.InvalidSchemaName():
            return NotPermitted("The database role lacks a privilege that Watchword needs.")
        case kinds.DataCorrupted() | kinds.IndexCorrupted():
            return DatabaseFailure(_DAMAGED)
        case kinds.OutOfMemory():
            return DatabaseFailure("The database is out of memory.")
        case kinds.QueryCanceled():
            return DatabaseFailure("The database cancelled a query, as its own settings ask.")
        case kinds.IdleInTransactionSessionTimeout():
            return DatabaseFailure("This process stalled, and the database undid its work.")
    return None


def _of_link(error: exc.DBAPIError) -> DatabaseDown | None:
    if error.connection_invalidated:
        return DatabaseDown()
    if error.statement is None and isinstance(error, exc.OperationalError):  # While connecting.
        # libpq gives no code here. `FATAL` is the server's word, as for a wrong password.
        refused = "FATAL:" in str(error.orig)
        return DatabaseDown("The database refuses the connection.") if refused else DatabaseDown()
    return None
