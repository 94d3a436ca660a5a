"""The one place where steps get their words and phrases."""

import hashlib
import re
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from pydantic import BaseModel, Field

from app.errors import Invalid
from app.passwords.sources.builtin import BASIC_ENGLISH, SHIPPED, basic_english, shipped_words
from app.passwords.sources.cache import MemoryCache, stored_index
from app.passwords.sources.catalogue import CORPORA
from app.passwords.sources.corpora import InstalledCorpus, find_corpus, require_corpus
from app.passwords.sources.index import Index
from app.passwords.sources.phrases import Start, cut_phrases
from app.passwords.sources.sentences import split_prose
from app.passwords.sources.uploads import Kind, Uploads, stored_entries
from app.passwords.sources.wordlists import tidy_words
from app.passwords.strings import Strings

# By sound, not by letter: an hour, a unicorn.
_TAKES_AN = re.compile(
    "(?i)h(?:our|onest|ono|eir)|(?!eu|ewe|once|one$|uni[^mnd]|u[bkrstv][aeiou])[aeiou]"
)
_ASCII = frozenset(map(chr, range(1, 128)))
_indexes = MemoryCache[Index](64 * 2**20, lambda index: index.nbytes)
_tables = MemoryCache[Strings](
    192 * 2**20, lambda table: table.codes.nbytes + table.starts.nbytes + table.lengths.nbytes
)


@dataclass(frozen=True)
class Library:
    """Word lists, corpora and one app's uploads. It is cheap to make: caches belong to the process.

    Corpora are looked for in `NLTK_DATA` and `corpora_dir`, and their indexes kept in `cache_dir`.
    Methods raise Invalid with the cause, and the step adds the place.
    """

    cache_dir: Path | None = None
    uploads: Uploads | None = None
    corpora_dir: Path | None = None

    def words(self, name_or_id: str, clean: bool = True) -> Strings:
        """A built-in list by its name, or an uploaded one by its id, which is never cleaned."""
        if name_or_id in SHIPPED:
            return shipped_words(name_or_id, clean)
        if name_or_id == BASIC_ENGLISH:
            corpus = require_corpus("words", self.corpora_dir)
            return _tables.get((BASIC_ENGLISH, corpus), lambda: basic_english(corpus))
        if not (upload := self._upload("wordlist", name_or_id)):
            names = ", ".join([*SHIPPED, BASIC_ENGLISH])
            raise Invalid(
                f"unknown word list {name_or_id[:40]!r}; give an upload's id or one of {names}"
            )
        key, read_entries = upload
        return _tables.get(key, lambda: Strings.of(read_entries()))

    def inline_words(self, words: Sequence[str]) -> Strings:
        """The distinct words, in NFC, with nothing invisible and no space around them."""
        return Strings.of(tidy_words(words))

    def filtered(self, words: Strings, shortest: int, longest: int, ascii_only: bool) -> Strings:
        """Those of the words that have an allowed length and, if asked, are all ASCII."""

        def keep() -> Strings:
            kept = (words.lengths >= shortest) & (words.lengths <= longest)
            if ascii_only:
                kept &= words.occurrences(_ASCII) == words.lengths
            return words.subset(np.flatnonzero(kept))

        if not ascii_only and shortest <= 1 and longest >= words.longest:
            return words
        return _tables.get((words.digest, shortest, longest, ascii_only), keep)

    def with_articles(self, words: Strings, separator: str) -> Strings:
        """`a volcano`, `an igloo`: each word after its English article."""
        each = map(words.__getitem__, range(len(words)))
        entries = (f"{'an' if _TAKES_AN.match(word) else 'a'}{separator}{word}" for word in each)
        return _tables.get((words.digest, separator), lambda: Strings.of(entries))

    def corpus_phrases(
        self,
        corpus: str,
        files: Sequence[str] | None,
        n_min: int,
        n_max: int,
        start: Start,
        clean: bool,
    ) -> Strings:
        """The distinct phrases of some files of a corpus, or of all if `files` is None."""
        installed = require_corpus(corpus, self.corpora_dir)
        chosen = None if files is None else frozenset(files)
        if not CORPORA[corpus].has_sentences:
            start = "anywhere"
        return _tables.get(
            (installed, chosen, n_min, n_max, start, clean),
            lambda: cut_phrases(self._corpus_index(installed, chosen), n_min, n_max, start, clean),
        )

    def text_phrases(
        self,
        text: str | None,
        text_id: str | None,
        n_min: int,
        n_max: int,
        start: Start,
        clean: bool,
    ) -> Strings:
        """The distinct phrases of `text`, or else of the uploaded text `text_id`."""
        source = _inline_text(text) if text is not None else self._upload("text", text_id or "")
        if not source:
            raise Invalid("no uploaded text has this id")
        key, read_sentences = source

        def cut() -> Strings:
            index = _indexes.get(key, lambda: Index.of([read_sentences()]))
            return cut_phrases(index, n_min, n_max, start, clean)

        return _tables.get((key, n_min, n_max, start, clean), cut)

    def _corpus_index(self, corpus: InstalledCorpus, files: frozenset[str] | None) -> Index:
        numbers = None if files is None else _file_numbers(corpus, files)
        index = _indexes.get(corpus, lambda: stored_index(corpus, self.cache_dir))
        return index if numbers is None else index.only(numbers)

    def _upload(self, kind: Kind, upload_id: str) -> "_Source | None":
        # Asked on every use, so the caches never serve a deleted upload, or another app's.
        uploads = self.uploads
        if uploads is None or (digest := uploads.digest(kind, upload_id)) is None:
            return None
        return (kind, digest), lambda: stored_entries(kind, uploads.content(kind, upload_id))


# A key for the caches, and how to read the entries if they miss.
_Source = tuple[Hashable, Callable[[], list[str]]]


def _inline_text(text: str) -> _Source:
    digest = hashlib.sha256(text.encode(errors="surrogatepass")).digest()
    return digest, lambda: [sentence for _, sentence in split_prose(text)]


def _file_numbers(corpus: InstalledCorpus, files: frozenset[str]) -> list[int]:
    known = corpus.files()
    unknown = sorted(files.difference(known))
    if unknown or not files:
        cause = f"has no file {unknown[0][:60]!r}" if unknown else "needs at least one file"
        examples = ", ".join(known[:20]) + (", ..." if len(known) > 20 else "")
        raise Invalid(f"the corpus {corpus.name} {cause}; its files are {examples}")
    return [number for number, name in enumerate(known) if name in files]


class CorpusInfo(BaseModel):
    name: str
    available: bool = Field(description="If false, `watchword corpora fetch NAME` installs it.")
    terms: str
    files: list[str] = Field(description="The values for `files` in a `corpus_phrase` step.")


def list_corpora(library: Library) -> list[CorpusInfo]:
    found = {name: find_corpus(name, library.corpora_dir) for name in CORPORA}
    return [
        CorpusInfo(
            name=name,
            available=corpus is not None,
            terms=CORPORA[name].terms,
            files=corpus.files() if corpus else [],
        )
        for name, corpus in found.items()
    ]
