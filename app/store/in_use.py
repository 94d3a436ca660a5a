"""Keeps servers and `copy-to-postgres` off the embedded database while the other has it."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext

from app.errors import Conflict
from app.settings import Settings


def for_serving(settings: Settings) -> AbstractContextManager[None]:
    refusal = "The embedded database is being copied to Postgres. Serve the copy once it is made."
    return _held(settings, fcntl.LOCK_SH, refusal) if settings.embedded else nullcontext()


def for_copying(settings: Settings) -> AbstractContextManager[None]:
    refusal = (
        "A server is using the embedded database, and its later writes would be left behind. "
        "Stop it first."
    )
    return _held(settings, fcntl.LOCK_EX, refusal)


@contextmanager
def _held(settings: Settings, how: int, refusal: str) -> Iterator[None]:
    handle = os.open(settings.home / "in-use.lock", os.O_RDONLY | os.O_CREAT, 0o644)
    try:
        try:
            fcntl.flock(handle, how | fcntl.LOCK_NB)
        except BlockingIOError:
            raise Conflict(refusal) from None
        yield
    finally:
        os.close(handle)
