"""The database, as commands open it."""

from typing import TYPE_CHECKING

from app.settings import Settings

if TYPE_CHECKING:
    from app.store import Store


def open_store() -> "Store":
    """Migrates the embedded database too. Postgres is migrated only on request."""
    from app.store import Store

    store = Store(Settings())
    if store.settings.embedded:
        store.migrate()
    return store


def open_checked_store() -> "Store":
    """For a long-lived process: a wrong schema or secret stops it, and an outage does not."""
    import structlog

    from app import logs
    from app.store import DatabaseDown

    store = open_store()
    logs.configure(store.settings.log_level)
    try:
        store.check()
    except DatabaseDown as down:
        structlog.get_logger().error("database_down", detail=down.reason)
    return store
