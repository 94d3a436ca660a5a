"""One function per use case, and one transaction each."""
