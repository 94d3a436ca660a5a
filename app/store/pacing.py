"""Leaves room for logins on SQLite, where one transaction at a time may write.

A writer that finds the database locked sleeps, about as long as it has already waited, and tries
again. So it could lose to one long write after another, if those left no gaps.
"""

import fcntl
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from app.store.engines import SQLITE_WAIT_S
from app.store.failures import Busy

_POLL_S = 0.005


@contextmanager
def paced(folder: Path) -> Iterator[None]:
    """Runs one block at a time among all processes, each followed by a pause as long as itself."""
    handle = os.open(folder, os.O_RDONLY)  # A lock file would need room, and the right owner.
    try:
        _lock(handle)
        began_at = time.monotonic()
        yield
        time.sleep(time.monotonic() - began_at)
    finally:
        os.close(handle)


def _lock(handle: int) -> None:
    deadline = time.monotonic() + SQLITE_WAIT_S
    while time.monotonic() < deadline:
        try:
            return fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            time.sleep(_POLL_S)
    raise Busy
