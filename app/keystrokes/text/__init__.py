"""The any-text model: the rhythm of a fresh text against other texts that the user typed."""
