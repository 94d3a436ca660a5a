"""Steps that append words or a phrase."""

import string
import unicodedata
from abc import abstractmethod
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Annotated, Literal

from pydantic import Field

from app.errors import Invalid
from app.passwords.demands.parser import range_notes
from app.passwords.patterns.pattern import (
    EMPTY,
    Pattern,
    chain,
    first_then_rest,
    literal,
    mixture,
    repeat,
)
from app.passwords.patterns.table import Table
from app.passwords.sources import Kind
from app.passwords.sources.builtin import is_builtin, language_of
from app.passwords.sources.characters import MAX_WORD_CHARACTERS
from app.passwords.steps.base import CountedStep, Number, Place, Text, example, quote
from app.passwords.steps.case import WordCase, each_word
from app.passwords.strings import Strings

DEFAULT_LIST = "eff_long"
MAX_WORDS_WITH_DIGITS = 20

Name = Annotated[Text, Field(min_length=1)]
Length = Annotated[int, Field(ge=1, le=MAX_WORD_CHARACTERS)]


class Words(CountedStep):
    """Appends words drawn from a list, with replacement."""

    model_config = example(type="words", n=4, separator=" ")
    default_n = 4

    type: Literal["words"]
    wordlist: Name | None = Field(
        None, alias="list", description=f"A built-in list, or an upload's id; else {DEFAULT_LIST}."
    )
    words: list[Text] | None = Field(
        None, min_length=1, fail_fast=True, description="Your own words, instead of `list`."
    )
    separator: Text = Field(" ", description="What goes between the words.")
    separators: Name | None = Field(
        None, description="Instead of `separator`: each gap is a random one of these characters."
    )
    prefix: Text = Field("", description="What goes before the first word.")
    article: bool = Field(False, description="Put the English `a` or `an` before each word.")
    digits: Number = Field(0, description="Put this many random digits after one random word.")
    case: WordCase | None = Field(None, description="For each word; `random` is any of the others.")
    min_length: Length | None = Field(None, description="Keep the words of at least this length.")
    max_length: Length | None = Field(None, description="Keep the words of at most this length.")
    ascii: bool = Field(False, description="Keep the words that are all ASCII.")
    prefix_free: bool = Field(
        False, description="Keep the words that no other starts with, which cannot run together."
    )
    clean: bool = Field(
        True, description="Leave slurs and obscenities out of a built-in dictionary."
    )

    def build(self, before: Pattern, place: Place) -> Pattern:
        fewest, most = self.counts(place)
        word = self._word(place)
        place.assembly.notes += range_notes(f"{place.path}.separators", self.separators or "")
        gap = _one_of(self.separators) if self.separators else literal(self.separator)
        if not self.digits:
            words = _joined(word, gap, fewest, most)
        elif 1 <= fewest <= most <= MAX_WORDS_WITH_DIGITS:
            number = repeat(_one_of(string.digits), self.digits, self.digits)
            words = mixture([_numbered(word, gap, number, n) for n in range(fewest, most + 1)])
        else:
            raise place.invalid("digits", f"needs 1 to {MAX_WORDS_WITH_DIGITS} words")
        return chain([before, literal(self.prefix), words])

    def _word(self, place: Place) -> Table:
        words = self._filtered(self._source(place), place)
        if self.article:
            words = place.library.with_articles(words, self.separator)
        place.assembly.add_table(words)
        is_clean = self.clean and self.words is None
        language = language_of(self.wordlist or DEFAULT_LIST) if is_clean else None
        word = Table.uniform(words, language)
        return each_word(word, self.case) if self.case else word

    def uploads(self) -> Iterable[tuple[Kind, str]]:
        return (
            [("wordlist", self.wordlist)] if self.wordlist and not is_builtin(self.wordlist) else []
        )

    def _source(self, place: Place) -> Strings:
        if self.words is None:
            with _placed(place, "list"):
                return place.library.words(self.wordlist or DEFAULT_LIST, self.clean)
        if self.wordlist is not None:
            raise place.invalid("words", "give either list or words")
        with _placed(place, "words"):
            return place.library.inline_words(self.words)

    def _filtered(self, words: Strings, place: Place) -> Strings:
        shortest, longest = self.min_length or 1, self.max_length or MAX_WORD_CHARACTERS
        if shortest > longest:
            raise place.invalid("min_length", f"{shortest} is more than max_length, {longest}")
        kept = place.library.filtered(words, shortest, longest, self.ascii)
        if not kept:
            field = (
                "min_length" if self.min_length else "max_length" if self.max_length else "ascii"
            )
            raise place.invalid(
                field,
                f"no word is left ({', '.join(self._filters())}); the list's words have "
                f"{words.lengths.min()} to {words.longest} characters",
            )
        return kept.prefix_free if self.prefix_free else kept

    def _filters(self) -> list[str]:
        filters = {
            f"at least {self.min_length} characters": self.min_length,
            f"at most {self.max_length} characters": self.max_length,
            "ASCII": self.ascii,
            "prefix-free": self.prefix_free,
            "unfiltered": not self.clean,
        }
        return [text for text, applies in filters.items() if applies]

    def summary(self) -> str:
        source = "an inline list" if self.words else self.wordlist or DEFAULT_LIST
        if filters := self._filters():
            source += f" ({', '.join(filters)})"
        gap = f"one of {quote(self.separators)}" if self.separators else quote(self.separator)
        details = {
            f"{self.amount('word')} from {source}": True,
            f"after {quote(self.prefix)}": self.prefix,
            "with a or an": self.article,
            f"case {self.case}": self.case,
            f"joined by {gap}": self.n != 1,
            f"with {self.digits} digit{'s' * (self.digits > 1)} after one of them": self.digits,
        }
        return ", ".join(text for text, applies in details.items() if applies)


def _one_of(characters: str) -> Table:
    return Table.uniform(Strings.of(unicodedata.normalize("NFC", characters)))


def _joined(word: Pattern, gap: Pattern, fewest: int, most: int) -> Pattern:
    if gap is EMPTY:
        return repeat(word, fewest, most)
    return first_then_rest(word, chain([gap, word]), fewest, most)


def _numbered(word: Pattern, gap: Pattern, number: Pattern, n: int) -> Pattern:
    """`n` words, with the number after any one of them: `a7-b-c`, `a-b7-c` or `a-b-c7`."""
    later = chain([gap, word])
    return mixture(
        [chain([word, *[later] * at, number, *[later] * (n - 1 - at)]) for at in range(n)]
    )


class _Phrase(CountedStep):
    default_n = 4

    start: Literal["sentence", "anywhere"] = Field(
        "sentence", description="Take only the openings of sentences, or any run of words."
    )
    clean: bool = Field(True, description="Leave out phrases with slurs and obscenities.")

    @abstractmethod
    def phrases(self, place: Place, fewest: int, most: int) -> Strings: ...

    @abstractmethod
    def source(self) -> str: ...

    def build(self, before: Pattern, place: Place) -> Pattern:
        fewest, most = self.counts(place)
        if not fewest:
            raise place.invalid("n_min" if self.n is None else "n", "a phrase has at least 1 word")
        phrases = self.phrases(place, fewest, most)
        place.assembly.add_table(phrases)
        return chain([before, Table.uniform(phrases, "en" if self.clean else None)])

    def summary(self) -> str:
        where = "opening a sentence of" if self.start == "sentence" else "from anywhere in"
        return (
            f"{self.amount('word')} {where} {self.source()}{'' if self.clean else ', unfiltered'}"
        )


class CorpusPhrase(_Phrase):
    """Appends a run of words from a corpus. Each distinct phrase is equally likely."""

    model_config = example(type="corpus_phrase", corpus="movie_reviews", n=4)

    type: Literal["corpus_phrase"]
    corpus: Name = Field(description="The name of an installed corpus.")
    files: list[Name] | None = Field(
        None, min_length=1, fail_fast=True, description="Which of its files to use; else all."
    )

    def phrases(self, place: Place, fewest: int, most: int) -> Strings:
        with _placed(place, "corpus"):
            return place.library.corpus_phrases(
                self.corpus, self.files, fewest, most, self.start, self.clean
            )

    def source(self) -> str:
        if self.files is None:
            return self.corpus
        files = ", ".join(self.files) if len(self.files) <= 3 else f"{len(self.files)} files"
        return f"{self.corpus} ({files})"


class TextPhrase(_Phrase):
    """Appends a run of words from your own text. Each distinct phrase is equally likely."""

    model_config = example(
        type="text_phrase", text="The tide came in at dusk. We rowed back slowly.", n=3
    )

    type: Literal["text_phrase"]
    text: str | None = Field(None, min_length=1, description="The text itself.")
    text_id: Name | None = Field(None, description="An upload's id, instead of `text`.")

    def phrases(self, place: Place, fewest: int, most: int) -> Strings:
        if (self.text is None) == (self.text_id is None):
            raise place.invalid("text", "give either text or text_id")
        with _placed(place, "text" if self.text_id is None else "text_id"):
            return place.library.text_phrases(
                self.text, self.text_id, fewest, most, self.start, self.clean
            )

    def uploads(self) -> Iterable[tuple[Kind, str]]:
        return [("text", self.text_id)] if self.text_id else []

    def source(self) -> str:
        return "an inline text" if self.text_id is None else self.text_id


@contextmanager
def _placed(place: Place, field: str) -> Iterator[None]:
    """Adds the place to the library's errors, keeping their kind."""
    try:
        yield
    except Invalid as error:
        error.args = place.invalid(field, str(error)).args
        raise
