"""Tables, queries and encryption at rest."""

from app.store import typist_tables  # noqa: F401 (completes the declared schema)
from app.store.database import DatabaseDown, Store

__all__ = ["DatabaseDown", "Store"]
