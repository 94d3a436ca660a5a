"""Typing rhythm as a login risk signal. Importing this package does not import torch."""
