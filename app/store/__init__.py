"""Tables, queries and encryption at rest."""

from app.store import event_tables, policy_tables, typist_tables  # noqa: F401 (the whole schema)
from app.store.database import Store
from app.store.failures import DatabaseDown

__all__ = ["DatabaseDown", "Store"]
