"""Runs the migrations, and tells whether they have been run."""

from functools import cache
from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import Connection

from app.errors import Unavailable
from app.store.cipher import Cipher

_PACKAGE = Path(__file__).parents[1]


def upgrade(connection: Connection, cipher: Cipher) -> bool:
    """Returns whether there was anything to do."""
    if connection.dialect.name == "postgresql":
        connection.exec_driver_sql("SELECT pg_advisory_xact_lock(hashtext('watchword migrate'))")
    if behind := _is_behind(connection):
        config = _config()
        is_new = _revision(connection) is None
        config.attributes.update(connection=connection, cipher=cipher, is_new=is_new)
        command.upgrade(config, "head")
    return behind


def require_current(connection: Connection) -> None:
    if _is_behind(connection):
        raise Unavailable("The database's schema is not up to date: run `watchword migrate`.")


def _is_behind(connection: Connection) -> bool:
    scripts = _scripts()
    current = _revision(connection)
    if current and current not in {script.revision for script in scripts.walk_revisions()}:
        raise Unavailable("A newer Watchword has migrated this database: upgrade this one.")
    return current != scripts.get_current_head()


def _revision(connection: Connection) -> str | None:
    return MigrationContext.configure(connection).get_current_revision()


@cache
def _scripts() -> ScriptDirectory:
    return ScriptDirectory.from_config(_config())


def _config() -> Config:
    # The wheel holds the migrations inside the package. A checkout has them beside it.
    inside = _PACKAGE / "migrations"
    folder = inside if inside.is_dir() else _PACKAGE.parent / "migrations"
    config = Config()
    config.set_main_option("script_location", str(folder).replace("%", "%%"))
    return config
