"""Tables, queries and encryption at rest."""

# These complete the declared schema.
from app.store import check_tables, event_tables, policy_tables, typist_tables  # noqa: F401
from app.store.database import Store
from app.store.failures import DatabaseDown

__all__ = ["DatabaseDown", "Store"]
