"""Readers for public data sets. Each takes a path and returns a Table, or raises Invalid."""

from collections.abc import Callable
from pathlib import Path

from app.keystrokes.training.importers.cmu import read_cmu
from app.keystrokes.training.importers.condensed import read_condensed
from app.keystrokes.training.importers.emosurv import read_emosurv
from app.keystrokes.training.importers.klicke import read_klicke
from app.keystrokes.training.importers.monaco import read_monaco
from app.keystrokes.training.table import Table

IMPORTERS: dict[str, Callable[[Path], Table]] = {
    "klicke": read_klicke,
    "cmu": read_cmu,
    "monaco": read_monaco,
    "emosurv": read_emosurv,
    "aalto": read_condensed,
    "villani": read_condensed,
    "neuroqwerty": read_condensed,
}
