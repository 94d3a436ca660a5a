"""How work reaches another process."""
