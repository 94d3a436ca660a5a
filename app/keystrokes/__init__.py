"""Typing rhythm as a login risk signal. Importing this package does not import torch."""

from pathlib import Path

# The folder of the models that come with Watchword.
SHIPPED = Path(__file__).parent / "weights"
