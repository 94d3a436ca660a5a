"""nltk's corpora of running text, with what can be said of each without importing nltk."""

from collections.abc import Callable
from dataclasses import dataclass

from app.passwords.sources import formats

DEFAULTS = ("movie_reviews", "gutenberg", "shakespeare", "words")
"""What the presets need. All may be used commercially."""


@dataclass(frozen=True)
class Corpus:
    """`terms` sums up nltk's index. Its files are those in `folder` that match `file_pattern`."""

    terms: str
    read: Callable[[formats.Reader, str], formats.Sentences] = formats.read_tokenized
    file_pattern: str = r"(?!\.|README|Readme).*\.txt"
    folder: str = ""
    loader: str = ""
    """Its name under `nltk.corpus`, if that is not the package's."""
    has_sentences: bool = True


_PANG = "CC BY 4.0; Bo Pang and Lillian Lee"
_LIU = "CC BY 4.0; Bing Liu"
_FREE = "Public domain"
_UNSTATED = "nltk states no terms, so ask its owners"
_BY_PERMISSION = "Distributed by nltk with permission; no other terms are stated"
_PENN = "Non-commercial use only; University of Pennsylvania"
_CESS = "Cite the CESS-ECE project; no other terms are stated"
_XML = r"[^.].*\.xml"

CORPORA = {
    "movie_reviews": Corpus(_PANG, formats.read_reviews),
    "gutenberg": Corpus(f"{_FREE}; Project Gutenberg", formats.read_book),
    "shakespeare": Corpus(f"{_FREE}; marked up by Jon Bosak", formats.read_play, _XML),
    "words": Corpus(_FREE, formats.read_dictionary, "en|en-basic", has_sentences=False),
    "brown": Corpus(
        "Non-commercial use only; W. N. Francis and H. Kučera, Brown University",
        file_pattern=r"c[a-z]\d\d",
    ),
    "nps_chat": Corpus(
        "Non-commercial, non-profit educational and research use only; Eric Forsyth, Jane Lin "
        "and Craig Martell, Naval Postgraduate School",
        formats.read_chat,
        _XML,
    ),
    "abc": Corpus(f"{_UNSTATED}; Australian Broadcasting Commission", formats.read_prose),
    "alpino": Corpus(_BY_PERMISSION, file_pattern=r"alpino\.xml"),
    "cess_cat": Corpus(_CESS, file_pattern=r"[^.].*\.tbf"),
    "cess_esp": Corpus(_CESS, file_pattern=r"[^.].*\.tbf"),
    "comparative_sentences": Corpus(
        "CC BY 4.0; Nitin Jindal and Bing Liu", file_pattern=r"labeledSentences\.txt"
    ),
    "conll2000": Corpus(_UNSTATED),
    "conll2002": Corpus(_UNSTATED, file_pattern=r".*\.(test|train).*"),
    "conll2007": Corpus(
        "Non-commercial use only, with no derivatives; University of the Basque Country",
        file_pattern=r".*\.(test|train).*",
    ),
    "dependency_treebank": Corpus(_PENN, file_pattern=r".*\.dp"),
    "europarl_raw": Corpus(
        f"{_UNSTATED}; Philipp Koehn",
        formats.read_prose,
        file_pattern=r"ep-.*\.en",
        folder="english/",
        loader="europarl_raw.english",
    ),
    "floresta": Corpus("Non-commercial use only; Linguateca", file_pattern=r"[^.].*\.ptb"),
    "genesis": Corpus(_FREE, formats.read_prose),
    "inaugural": Corpus(f"{_FREE}; C-SPAN", formats.read_prose),
    "indian": Corpus(_BY_PERMISSION, file_pattern=r"[^.].*\.pos"),
    "jeita": Corpus("As for the JEITA corpus and each document", file_pattern=r".*\.chasen"),
    "knbc": Corpus("As for the KNB corpus", file_pattern=r".*/KN.*", folder="corpus1/"),
    "mac_morpho": Corpus(_BY_PERMISSION),
    "masc_tagged": Corpus(
        "For linguistic education, research and development, commercial too; American National "
        "Corpus",
        file_pattern=r"(spoken|written)/.*\.txt",
    ),
    "mte_teip5": Corpus(
        "Non-commercial use only: CC BY-NC-SA 4.0; MULTEXT-East",
        file_pattern=r"oana-(?!bg|mk).*\.xml",
        loader="multext_east",
    ),
    "product_reviews_1": Corpus(_LIU),
    "product_reviews_2": Corpus(_LIU),
    "pros_cons": Corpus(_LIU, file_pattern=r"Integrated.*\.txt"),
    "reuters": Corpus(
        "Research use only; Reuters Ltd.", formats.read_prose, r"(training|test)/\d+"
    ),
    "semcor": Corpus(
        "Any use that keeps Princeton's notice", file_pattern=r"brown./tagfiles/br-.*"
    ),
    "sentence_polarity": Corpus(_PANG, file_pattern=r"rt-polarity\.(neg|pos)"),
    "sinica_treebank": Corpus("Non-commercial use only: CC BY-NC-SA 2.5", file_pattern="parsed"),
    "state_union": Corpus(f"{_FREE}; C-SPAN", formats.read_prose),
    "subjectivity": Corpus(_PANG, file_pattern=r".*\.5000"),
    "treebank": Corpus(_PENN, file_pattern=r"wsj_.*\.mrg", folder="combined/"),
    "twitter_samples": Corpus(
        "Subject to Twitter's Developer Agreement", formats.read_tweets, r"[^.].*\.json"
    ),
    "udhr2": Corpus(_FREE, formats.read_prose),
    "universal_treebanks_v20": Corpus(
        "Non-commercial use only: CC BY-NC-SA 3.0 US",
        file_pattern=r".*\.conll",
        loader="universal_treebanks",
    ),
    "webtext": Corpus(_UNSTATED, formats.read_web_text),
}
