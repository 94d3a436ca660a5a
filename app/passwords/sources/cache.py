"""Keeps tables in memory, and the indexes of corpora on disk."""

import contextlib
import hashlib
import threading
import uuid
import zipfile
from collections import OrderedDict
from collections.abc import Callable, Hashable
from pathlib import Path
from typing import Generic, TypeVar
from weakref import WeakValueDictionary

from app.passwords.sources.corpora import InstalledCorpus
from app.passwords.sources.index import Index

# Raise it whenever the same corpus would be indexed differently.
_INDEX_VERSION = 2
_ENTRY_OVERHEAD_BYTES = 1024

Value = TypeVar("Value")


class MemoryCache(Generic[Value]):
    """Forgets the least recently used values when they outgrow a budget. Safe across threads."""

    def __init__(self, budget_bytes: int, size_bytes: Callable[[Value], int]) -> None:
        self._free_bytes = budget_bytes
        self._size_bytes = size_bytes
        self._values: OrderedDict[Hashable, Value] = OrderedDict()
        self._lock = threading.Lock()
        self._builders: WeakValueDictionary[Hashable, threading.Semaphore] = WeakValueDictionary()

    def get(self, key: Hashable, build: Callable[[], Value]) -> Value:
        """Threads that want the same key wait for one build. Other keys do not wait."""
        with self._lock:
            builder = self._builders.setdefault(key, threading.Semaphore())
        with builder:
            with self._lock:
                if key in self._values:
                    self._values.move_to_end(key)
                    return self._values[key]
            value = build()
            with self._lock:
                self._keep(key, value)
            return value

    def _keep(self, key: Hashable, value: Value) -> None:
        self._values[key] = value
        self._free_bytes -= self._size_bytes(value) + _ENTRY_OVERHEAD_BYTES
        while self._free_bytes < 0 and len(self._values) > 1:
            _, oldest = self._values.popitem(last=False)
            self._free_bytes += self._size_bytes(oldest) + _ENTRY_OVERHEAD_BYTES


def stored_index(corpus: InstalledCorpus, cache_dir: Path | None) -> Index:
    """The corpus's index, from disk if it is there and whole, else built and left there."""
    if cache_dir is None:
        return corpus.index()
    stamp = hashlib.sha256(f"{_INDEX_VERSION} {corpus}".encode()).hexdigest()[:16]
    path = cache_dir / "indexes" / f"{corpus.name}-{stamp}.npz"
    with contextlib.suppress(OSError, ValueError, EOFError, KeyError, zipfile.BadZipFile):
        return Index.load(path)
    index = corpus.index()
    # A full or read-only disk only costs the next process some time.
    with contextlib.suppress(OSError):
        _save_atomically(index, path)
    return index


def _save_atomically(index: Index, path: Path) -> None:
    """Other processes see the whole file or none, and two writers write the same content."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_suffix(f".{uuid.uuid4().hex}.tmp")
    try:
        with draft.open("wb") as file:
            index.save(file)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
