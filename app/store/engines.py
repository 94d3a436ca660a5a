"""How to connect to each of the two databases."""

import sqlite3
from pathlib import Path

from sqlalchemy import URL, Engine, create_engine, event, make_url
from sqlalchemy.exc import ArgumentError

from app.errors import Unavailable
from app.settings import Settings

POOL_SIZE = 10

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


def postgres_url(settings: Settings) -> URL:
    """`WATCHWORD_DATABASE_URL` in libpq's form, with our timeouts."""
    assert settings.database_url
    refusal = Unavailable("WATCHWORD_DATABASE_URL must look like postgresql://user:pw@host/name.")
    try:
        url = make_url(settings.database_url.get_secret_value())
    except (ArgumentError, ValueError):
        raise refusal from None
    if url.get_backend_name() not in ("postgres", "postgresql"):
        raise refusal
    return url.set(drivername="postgresql", query={**_POSTGRES_TIMEOUTS, **url.query})


def make_engine(settings: Settings) -> Engine:
    """Connects only when first used."""
    pool = {"pool_size": POOL_SIZE, "max_overflow": 5, "pool_timeout": 5, "pool_use_lifo": True}
    if not settings.embedded:
        url = postgres_url(settings).set(drivername="postgresql+psycopg")
        return create_engine(url, hide_parameters=True, pool_pre_ping=True, **pool)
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


def _set_pragmas(connection: sqlite3.Connection, _: object) -> None:
    for pragma in ("journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON", "secure_delete=ON"):
        connection.execute(f"PRAGMA {pragma}")
