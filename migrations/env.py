"""Alembic's entry: `watchword migrate` hands over a connection, the `alembic` command does not."""

from alembic import context
from sqlalchemy import Connection

from app.settings import Settings
from app.store import Store
from app.store.job_tables import is_declared
from app.store.tables import metadata


def run(connection: Connection) -> None:
    context.configure(
        connection=connection,
        target_metadata=metadata,
        render_as_batch=True,
        include_name=is_declared,
    )
    context.run_migrations()


if given := context.config.attributes.get("connection"):
    run(given)
else:
    store = Store(Settings())
    context.config.attributes["cipher"] = store.cipher
    with store.engine.begin() as opened:
        opened.exec_driver_sql("BEGIN")
        run(opened)
