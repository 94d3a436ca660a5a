"""Finds nltk's corpora on disk, zipped or unpacked, and indexes them through nltk's readers.

Only `InstalledCorpus.index` imports nltk, which takes over a second.
"""

import importlib
import os
import re
import runpy
import threading
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from app.errors import Invalid, Unavailable
from app.passwords.sources.catalogue import CORPORA
from app.passwords.sources.formats import Reader
from app.passwords.sources.index import Index

# XML's ParseError is a SyntaxError, and a wrong encoding a ValueError.
_DAMAGE = (zipfile.BadZipFile, zlib.error, SyntaxError, ValueError, KeyError, IndexError)
_nltk_settings = threading.Lock()


class MissingCorpus(Invalid):
    """A known corpus is not installed."""


@dataclass(frozen=True)
class InstalledCorpus:
    """A corpus on disk. It equals another only while the copy is unchanged, so it keys caches."""

    name: str
    path: Path
    modified_ns: int
    size_bytes: int

    def files(self) -> list[str]:
        """The names that nltk gives its files, sorted."""
        entry = CORPORA[self.name]
        if self.path.is_dir():
            names = [path.relative_to(self.path).as_posix() for path in self.path.rglob("*")]
        else:
            with zipfile.ZipFile(self.path) as archive:
                names = [name.removeprefix(f"{self.name}/") for name in archive.namelist()]
        inside = (
            name.removeprefix(entry.folder) for name in names if name.startswith(entry.folder)
        )
        return sorted(filter(re.compile(entry.file_pattern).fullmatch, inside))

    def content(self, file: str) -> bytes:
        if self.path.is_dir():
            return (self.path / file).read_bytes()
        with zipfile.ZipFile(self.path) as archive:
            return archive.read(f"{self.name}/{file}")

    def index(self) -> Index:
        read = CORPORA[self.name].read
        try:
            with self._reader() as reader:
                return Index.of((each for _, each in read(reader, file)) for file in self.files())
        except _DAMAGE as error:
            raise Unavailable(
                f"the corpus {self.name} is damaged; delete it and run "
                f"`watchword corpora fetch {self.name}`"
            ) from error
        except (LookupError, OSError) as error:
            raise Unavailable(
                f"nltk will not read the corpus {self.name}. Its files and folders must belong to "
                "this user or root, be writable by no one else (chmod -R go-w), and not be links"
            ) from error

    @contextmanager
    def _reader(self) -> Iterator[Reader]:
        """nltk's reader of this very copy, though others may be on its search path."""
        import nltk.corpus.util

        loader = _new_loader(f"nltk.corpus.{CORPORA[self.name].loader or self.name}")
        with _nltk_settings:
            before = nltk.data.path, nltk.corpus.util.TRY_ZIPFILE_FIRST
            nltk.data.path = [str(self.path.parents[1])]
            nltk.corpus.util.TRY_ZIPFILE_FIRST = not self.path.is_dir()
            try:
                yield loader
            finally:
                nltk.data.path, nltk.corpus.util.TRY_ZIPFILE_FIRST = before


def _new_loader(dotted_name: str) -> Reader:
    """nltk's own object stays with the first copy that it finds, so its module is run afresh."""
    module, _, name = dotted_name.rpartition(".")
    return runpy.run_path(str(importlib.import_module(module).__file__))[name]


def check_corpus_name(name: str) -> None:
    if name not in CORPORA:
        raise Invalid(f"unknown corpus {name[:40]!r}; choose from {', '.join(CORPORA)}")


def find_corpus(name: str, corpora_dir: Path | None) -> InstalledCorpus | None:
    """Looks in `NLTK_DATA`, then in `corpora_dir`. Raises Invalid for a wrong name."""
    check_corpus_name(name)
    folders = [*os.environ.get("NLTK_DATA", "").split(os.pathsep), corpora_dir]
    for folder in filter(None, folders):
        unpacked = Path(folder).expanduser() / "corpora" / name
        zipped = unpacked.with_suffix(".zip")
        # An interrupted download leaves half a zip file or an empty folder. Neither counts.
        path = zipped if zipfile.is_zipfile(zipped) else unpacked
        if path == zipped or any(unpacked.glob("*")):
            status = path.stat()
            return InstalledCorpus(name, path.absolute(), status.st_mtime_ns, status.st_size)
    return None


def require_corpus(name: str, corpora_dir: Path | None) -> InstalledCorpus:
    if corpus := find_corpus(name, corpora_dir):
        return corpus
    raise MissingCorpus(f"the corpus {name} is not installed; run `watchword corpora fetch {name}`")
