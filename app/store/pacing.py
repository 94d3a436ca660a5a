"""Leaves room for logins on SQLite, where one transaction at a time may write.

A writer that finds the database locked sleeps, about as long as it has already waited, and tries
again. So it could lose to one long write after another, if those left no gaps.
"""

import fcntl
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from app.store.engines import SQLITE_WAIT_S
from app.store.failures import Busy

_POLL_S = 0.005


@contextmanager
def paced(lock_file: Path) -> Iterator[None]:
    """Runs one block at a time among all processes, each followed by a pause as long as itself."""
    with lock_file.open("ab") as file:
        _lock(file)
        began_at = time.monotonic()
        yield
        time.sleep(time.monotonic() - began_at)


def _lock(file: IO[bytes]) -> None:
    deadline = time.monotonic() + SQLITE_WAIT_S
    while time.monotonic() < deadline:
        try:
            return fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            time.sleep(_POLL_S)
    raise Busy
