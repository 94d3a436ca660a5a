"""What one browser's next page needs to know, such as an error and the fields to fill in again.

A draft may hold a password. So it lives only in this process's memory, and for minutes at most.
"""

import threading
from collections.abc import Callable
from typing import Any


class Drafts:
    """Each goes by a browser and a name."""

    def __init__(self, clock: Callable[[], float]) -> None:
        self._clock, self._lock = clock, threading.Lock()
        self._kept: dict[tuple[str, str], tuple[Any, float]] = {}

    def keep(
        self, browser: str, name: str, value: object, lifetime_s: float, *, replace: bool = True
    ) -> bool:
        """False if there is one of that name, which was not to be replaced."""
        with self._lock:
            now = self._clock()
            self._kept = {key: kept for key, kept in self._kept.items() if kept[1] > now}
            if free := replace or (browser, name) not in self._kept:
                self._kept[browser, name] = value, now + lifetime_s
            return free

    def read(self, browser: str, name: str) -> Any:
        value, expires_at = self._kept.get((browser, name), (None, 0))
        return value if expires_at > self._clock() else None

    def forget(self, browser: str, prefix: str) -> None:
        with self._lock:
            for key in [key for key in self._kept if key[0] == browser]:
                if key[1].startswith(prefix):
                    del self._kept[key]
