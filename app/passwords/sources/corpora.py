"""The corpora that phrases come from, and where they are on disk.

They are nltk's packages, zipped or unpacked. Reading them needs no nltk, which is slow to import.
"""

import os
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from xml.etree.ElementTree import ParseError

from app.errors import Invalid, Unavailable
from app.passwords.sources import formats
from app.passwords.sources.index import Index


class MissingCorpus(Invalid):
    """A known corpus is not installed."""


@dataclass(frozen=True)
class Corpus:
    terms: str
    file_pattern: str
    read: Callable[[bytes], formats.Sentences]
    commercial_use: bool = True
    has_sentences: bool = True


CORPORA = {
    "movie_reviews": Corpus(
        "CC BY 4.0; Bo Pang and Lillian Lee", r"(neg|pos)/.+\.txt", formats.read_reviews
    ),
    "gutenberg": Corpus("Public domain; Project Gutenberg", r"[^.].*\.txt", formats.read_book),
    "shakespeare": Corpus(
        "Public domain; marked up by Jon Bosak", r"[^.].*\.xml", formats.read_play
    ),
    "words": Corpus("Public domain", "en|en-basic", formats.read_dictionary, has_sentences=False),
    "brown": Corpus(
        "Non-commercial use only; W. N. Francis and H. Kučera, Brown University",
        r"c[a-z]\d\d",
        formats.read_tagged,
        commercial_use=False,
    ),
    "nps_chat": Corpus(
        "Non-commercial, non-profit educational and research use only; Eric Forsyth, Jane Lin "
        "and Craig Martell, Naval Postgraduate School",
        r"[^.].*\.xml",
        formats.read_chat,
        commercial_use=False,
    ),
}


@dataclass(frozen=True)
class InstalledCorpus:
    """A corpus on disk. It equals another only while the copy is unchanged, so it keys caches."""

    name: str
    path: Path
    modified_ns: int
    size_bytes: int

    def files(self) -> list[str]:
        """The names that nltk gives its files, sorted."""
        if self.path.is_dir():
            names = [path.relative_to(self.path).as_posix() for path in self.path.rglob("*")]
        else:
            with zipfile.ZipFile(self.path) as archive:
                names = [name.removeprefix(f"{self.name}/") for name in archive.namelist()]
        return sorted(filter(re.compile(CORPORA[self.name].file_pattern).fullmatch, names))

    def contents(self, files: Iterable[str]) -> Iterator[bytes]:
        if self.path.is_dir():
            yield from ((self.path / file).read_bytes() for file in files)
        else:
            with zipfile.ZipFile(self.path) as archive:
                yield from (archive.read(f"{self.name}/{file}") for file in files)

    def index(self) -> Index:
        read = CORPORA[self.name].read
        try:
            return Index.of(
                (sentence for _, sentence in read(data)) for data in self.contents(self.files())
            )
        except (zipfile.BadZipFile, ParseError) as error:
            raise Unavailable(
                f"the corpus {self.name} is damaged; delete it and run "
                f"`watchword corpora fetch {self.name}`"
            ) from error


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
