"""Tables, queries and encryption at rest."""

from app.store.database import DatabaseDown, Store

__all__ = ["DatabaseDown", "Store"]
