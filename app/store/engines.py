"""How to connect to each of the two databases."""

import sqlite3
from contextvars import ContextVar
from pathlib import Path
from typing import Any

import psycopg
from sqlalchemy import URL, Engine, create_engine, event, make_url
from sqlalchemy.exc import ArgumentError

from app.errors import Unavailable
from app.settings import Settings

POOL_SIZE = 10

# How long Postgres may stay silent. Requests set it; migrations and chores may wait.
patience_s: ContextVar[float | None] = ContextVar("patience_s", default=None)

# A dead server or link must show within seconds. The operator's URL may override each of these.
_POSTGRES_TIMEOUTS = {
    "connect_timeout": "2",
    "keepalives_idle": "5",
    "keepalives_interval": "2",
    "keepalives_count": "2",
    "tcp_user_timeout": "5000",
}


def embedded_path(settings: Settings) -> Path:
    return settings.home / "watchword.db"


def make_engine(settings: Settings) -> Engine:
    """Connects only when first used."""
    pool = {"pool_size": POOL_SIZE, "max_overflow": 5, "pool_timeout": 5, "pool_use_lifo": True}
    if settings.database_url:
        url = _postgres_url(settings.database_url.get_secret_value())
        engine = create_engine(url, hide_parameters=True, pool_pre_ping=True, **pool)
        event.listen(engine, "do_connect", lambda _, __, a, kw: _Impatient.connect(*a, **kw))
        return engine
    path = embedded_path(settings)
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not path.exists():  # Closing any handle on an open database would drop SQLite's locks.
        path.touch(mode=0o600)
    engine = create_engine(
        URL.create("sqlite", database=str(path)),
        hide_parameters=True,
        # The driver would begin transactions late and without the write lock; `Store` begins them.
        connect_args={"isolation_level": None, "timeout": 15},
        **pool,
    )
    event.listen(engine, "connect", _set_pragmas)
    return engine


def _postgres_url(given: str) -> URL:
    refusal = Unavailable("WATCHWORD_DATABASE_URL must look like postgresql://user:pw@host/name.")
    try:
        url = make_url(given)
    except (ArgumentError, ValueError):
        raise refusal from None
    if url.get_backend_name() not in ("postgres", "postgresql"):
        raise refusal
    return url.set(drivername="postgresql+psycopg", query={**_POSTGRES_TIMEOUTS, **url.query})


class _Impatient(psycopg.Connection[Any]):
    """No libpq or server setting notices a server that hangs while its kernel still answers."""

    def wait(self, gen: Any, interval: float = 0.1, timeout: float | None = None) -> Any:
        try:
            return super().wait(gen, interval, timeout or patience_s.get())
        except psycopg.OperationalError:
            if self.pgconn.transaction_status == psycopg.pq.TransactionStatus.ACTIVE:
                self.close()
            raise


def _set_pragmas(connection: sqlite3.Connection, _: object) -> None:
    for pragma in ("journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON", "secure_delete=ON"):
        connection.execute(f"PRAGMA {pragma}")
