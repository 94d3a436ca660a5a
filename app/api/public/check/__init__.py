"""The hosted check's page. All of it lies under `/check/`, so that a proxy can expose only that."""
