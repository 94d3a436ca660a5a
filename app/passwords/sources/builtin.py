"""The built-in word lists. All but `basic_english` are files that the xkcdpass package ships."""

import unicodedata
from dataclasses import dataclass
from functools import cache
from importlib import resources

from pydantic import BaseModel, Field

from app.errors import Unavailable
from app.passwords.sources.corpora import InstalledCorpus
from app.passwords.strings import Strings

BASIC_ENGLISH = "basic_english"
_BASIC_ENGLISH_SIZE = 850


class BuiltinWordlist(BaseModel):
    id: str = Field(description="The value for `list` in a `words` step.")
    size: int = Field(description="Distinct words.")
    language: str = Field(description="A BCP 47 tag.")
    terms: str


@dataclass(frozen=True)
class _Shipped:
    file: str
    language: str
    terms: str


_EFF_TERMS = "CC BY 3.0 US; Electronic Frontier Foundation"
SHIPPED = {
    "eff_long": _Shipped("eff-long", "en", _EFF_TERMS),
    "eff_short": _Shipped("eff-short", "en", _EFF_TERMS),
    "eff_special": _Shipped("eff-special", "en", _EFF_TERMS),
    "finnish": _Shipped("fin-kotus", "fi", "CC BY 3.0; Institute for the Languages of Finland"),
    "french": _Shipped("fr-corrected.txt", "fr", "Public domain according to xkcdpass"),
    "german": _Shipped("ger-long", "de", "CC0 or Unlicense; dys2p"),
    "italian": _Shipped("ita-wiki", "it", "CC BY-SA 3.0; from the Italian Wikipedia"),
    "norwegian": _Shipped("nor-nb", "nb", "CC BY 4.0; Norsk Ordbank, National Library of Norway"),
    "portuguese": _Shipped("ptbr-aosp-10k", "pt-BR", "Apache-2.0; Android Open Source Project"),
    "spanish": _Shipped("spa-mich", "es", "Public domain according to xkcdpass"),
    "swedish": _Shipped("swe-short", "sv", "MIT; Martin Lindhe"),
}


def builtin_wordlists() -> list[BuiltinWordlist]:
    basic_english = BuiltinWordlist(
        id=BASIC_ENGLISH,
        size=_BASIC_ENGLISH_SIZE,
        language="en",
        terms="Public domain; C. K. Ogden. Needs the corpus `words`",
    )
    return [
        *(
            BuiltinWordlist(
                id=name, size=len(shipped_words(name)), language=entry.language, terms=entry.terms
            )
            for name, entry in SHIPPED.items()
        ),
        basic_english,
    ]


@cache
def shipped_words(name: str) -> Strings:
    """A list's words, less the names and expressions that the larger dictionaries hold."""
    text = (resources.files("xkcdpass") / "static" / SHIPPED[name].file).read_text("utf-8")
    lines = map(str.strip, unicodedata.normalize("NFC", text).splitlines())
    return Strings.of(line for line in lines if line.islower() and line.replace("-", "").isalpha())


def basic_english(corpus: InstalledCorpus) -> Strings:
    """Ogden's list, from the corpus `words`."""
    files = [file for file in corpus.files() if file == "en-basic"]
    words = Strings.of(b"".join(corpus.contents(files)).decode("latin-1").split())
    if len(words) != _BASIC_ENGLISH_SIZE:
        raise Unavailable(
            f"en-basic in the corpus words has {len(words)} words, not {_BASIC_ENGLISH_SIZE}; "
            "delete the corpus and run `watchword corpora fetch words`"
        )
    return words
