"""The built-in word lists: those that xkcdpass ships, Ogden's, and Watchword's own."""

import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from importlib import resources

from pydantic import BaseModel, Field

from app.errors import Unavailable
from app.passwords.sources import datafiles
from app.passwords.sources.blocklist import blocklist
from app.passwords.sources.corpora import InstalledCorpus
from app.passwords.strings import Strings

BASIC_ENGLISH = "basic_english"
_BASIC_ENGLISH_SIZE = 850


class BuiltinWordlist(BaseModel):
    id: str = Field(description="The value for `list` in a `words` step.")
    description: str
    size: int = Field(description="Distinct words, with `clean` on.")
    language: str = Field(description="A BCP 47 tag.")
    terms: str


@dataclass(frozen=True)
class _Own:
    """One column of a file in `data`. It needs no cleaning."""

    file: str
    description: str
    column: int = 0
    language: str = "en"
    terms = "MIT; model-labelled"

    def read(self, clean: bool) -> Iterable[str]:
        return (row[self.column] for row in datafiles.rows(self.file))


@dataclass(frozen=True)
class _Xkcdpass:
    file: str
    language: str
    description: str
    terms: str

    def read(self, clean: bool) -> Iterable[str]:
        """Leaves out the names and expressions that the larger dictionaries hold."""
        text = (resources.files("xkcdpass") / "static" / self.file).read_text("utf-8")
        lines = map(str.strip, unicodedata.normalize("NFC", text).splitlines())
        words = (line for line in lines if line.islower() and line.replace("-", "").isalpha())
        # EFF vetted its own lists, and people check figures against their published sizes.
        if not clean or self.terms == _EFF_TERMS:
            return words
        blocks = blocklist(self.language).blocks
        return (word for word in words if not blocks(word))


@dataclass(frozen=True)
class _Fit:
    """One of EFF's lists, less the words in `data/unfit.txt`."""

    published: str
    description: str
    language = "en"
    terms = "CC BY 3.0 US; Electronic Frontier Foundation. The omissions are model-labelled"

    def read(self, clean: bool) -> Iterable[str]:
        unfit = {word for row in datafiles.rows("unfit") for word in row}
        return (word for word in SHIPPED[self.published].read(clean) if word not in unfit)


_EFF_TERMS = "CC BY 3.0 US; Electronic Frontier Foundation"
_XKCDPASS_TERMS = "Public domain according to xkcdpass"
SHIPPED: dict[str, _Own | _Xkcdpass | _Fit] = {
    "eff_clean": _Fit("eff_long", "English words that one can show a customer or a child"),
    "eff_short_clean": _Fit("eff_short", "Short English words that one can show anyone"),
    "eff_long": _Xkcdpass("eff-long", "en", "English, for five dice", _EFF_TERMS),
    "eff_short": _Xkcdpass("eff-short", "en", "Short English words", _EFF_TERMS),
    "eff_special": _Xkcdpass("eff-special", "en", "English, distinct in 3 letters", _EFF_TERMS),
    "friendly": _Own("friendly", "Easy English words, for a child or a customer"),
    "friendly_de": _Own("friendly_de", "Common German words, with no umlaut", language="de"),
    "friendly_es": _Own("friendly_es", "Common Spanish words, with no accent", language="es"),
    "friendly_fr": _Own("friendly_fr", "Common French words, with no accent", language="fr"),
    "finnish": _Xkcdpass(
        "fin-kotus", "fi", "Finnish", "CC BY 3.0; Institute for the Languages of Finland"
    ),
    "french": _Xkcdpass("fr-corrected.txt", "fr", "French", _XKCDPASS_TERMS),
    "german": _Xkcdpass("ger-long", "de", "German, without umlauts", "CC0 or Unlicense; dys2p"),
    "italian": _Xkcdpass("ita-wiki", "it", "Italian", "CC BY-SA 3.0; from the Italian Wikipedia"),
    "norwegian": _Xkcdpass(
        "nor-nb", "nb", "Norwegian Bokmål", "CC BY 4.0; Norsk Ordbank, National Library of Norway"
    ),
    "portuguese": _Xkcdpass(
        "ptbr-aosp-10k", "pt-BR", "Brazilian Portuguese", "Apache-2.0; Android Open Source Project"
    ),
    "spanish": _Xkcdpass("spa-mich", "es", "Spanish", _XKCDPASS_TERMS),
    "swedish": _Xkcdpass("swe-short", "sv", "Swedish", "MIT; Martin Lindhe"),
    "adjective": _Own("adjectives", "shiny, frozen"),
    "trait": _Own("traits", "sleepy, brave"),
    "creature_singular": _Own("creatures", "otter, wizard"),
    "creature_plural": _Own("creatures", "otters, wizards", column=1),
    "thing_singular": _Own("things", "teapot, kite"),
    "thing_plural": _Own("things", "teapots, kites", column=1),
    "place_singular": _Own("places", "volcano, bakery"),
    "place_plural": _Own("places", "volcanoes, bakeries", column=1),
    "verb_singular": _Own("verbs", "juggles, carries", column=1),
    "verb_plural": _Own("verbs", "juggle, carry"),
    "preposition": _Own("prepositions", "beside, under"),
    "number_word": _Own("number_words", "two, twelve"),
    "number": _Own("numbers", "2 to 999, in digits"),
    "syllable": _Own("syllables", "baf, mok"),
}


def is_builtin(name: str) -> bool:
    return name in SHIPPED or name == BASIC_ENGLISH


def language_of(name: str) -> str | None:
    """None for what is not a built-in list."""
    if name == BASIC_ENGLISH:
        return "en"
    return SHIPPED[name].language if name in SHIPPED else None


def builtin_wordlists() -> list[BuiltinWordlist]:
    shipped = [
        BuiltinWordlist(
            id=name,
            description=entry.description,
            size=len(shipped_words(name, True)),
            language=entry.language,
            terms=entry.terms,
        )
        for name, entry in SHIPPED.items()
    ]
    ogden = BuiltinWordlist(
        id=BASIC_ENGLISH,
        description="Ogden's Basic English",
        size=_BASIC_ENGLISH_SIZE,
        language="en",
        terms="Public domain; C. K. Ogden. Needs the corpus `words`",
    )
    return [*shipped, ogden]


@cache
def shipped_words(name: str, clean: bool = True) -> Strings:
    return Strings.of(SHIPPED[name].read(clean))


def basic_english(corpus: InstalledCorpus) -> Strings:
    """Ogden's list, from the corpus `words`. Each process reads it, so nltk is not asked."""
    content = corpus.content("en-basic") if "en-basic" in corpus.files() else b""
    words = Strings.of(content.decode("latin-1").split())
    if len(words) != _BASIC_ENGLISH_SIZE:
        raise Unavailable(
            f"en-basic in the corpus words has {len(words)} words, not {_BASIC_ENGLISH_SIZE}; "
            "delete the corpus and run `watchword corpora fetch words`"
        )
    return words
