"""Gets the sentences of a corpus's file from nltk's reader, less what nobody wrote or said."""

import html
import re
from collections.abc import Iterator
from typing import Any
from xml.etree.ElementTree import Element

from app.passwords.sources.sentences import GAP, split_lines, split_prose

Sentences = Iterator[tuple[int, str]]
Reader = Any
"""One of `nltk.corpus`."""

# The tokeniser of the reviews turned `f**k` into `f * * k`, which would read as two words.
_STARRED_OUT = re.compile(
    r"\b(?:\w*f|fu|s|sh|bullsh|b|c|d|p)(?: \*)+(?: [a-z]{0,2}[tkh]\w*| ing| ed| er)?(?= )"
)
# The later inaugural speeches are UTF-8, and nltk reads them as Latin-1.
_MISREAD_PUNCTUATION = re.compile("\xe2\x80[\x80-\xbf]")
_SPLIT_ENTITY = re.compile(r"(&#?\w+) ; ?")
_BOOK_FURNITURE = re.compile(
    r"""\A\[.*\]                                                 # the title line
      | ^[ ]*(?:CHAPTER|Chapter|VOLUME|BOOK|Book)[ ][IVXLC\d]+\b\.?
      | \b\d+:\d+\s                                              # a verse number""",
    re.VERBOSE | re.MULTILINE,
)
_FOLIO_FURNITURE = re.compile(
    r"""^[ ]{2,3}(?:\d[ .]?)?(?:[A-Z][A-Za-z]*[ .]?){0,2}\.[ ]   # a speaker
      | ^(?:Enter|Exit|Exeunt|Actus|Scena|Scoena|Manet)\b.*      # a stage direction""",
    re.VERBOSE | re.MULTILINE,
)
# Treebanks write `do n't`, and have tokens for brackets and for words that are left unsaid.
_TREEBANK_MARKS = re.compile(r" (?=n't|'(?:s|d|m|ll|re|ve)\b)|(?<!\S)(?:\*\S*|-[LR][RCS]B-)(?!\S)")
_MENTION = re.compile(r"(?:\bRT )?@\w+")
_NOT_CHAT = re.compile(
    r"""\d+-\d+-\w+?User\d+ | \bU\d+\b | (?:https?://|www\.)\S+ | <empty>
      | \b(?:JOIN|PART|ACTION|NICK)\b | [:;=]-?[A-Za-z]\b        # an emoticon""",
    re.VERBOSE,
)


def read_prose(reader: Reader, file: str) -> Sentences:
    """nltk would need a further download to find these sentences."""
    text = _MISREAD_PUNCTUATION.sub(lambda it: it[0].encode("latin-1").decode(), reader.raw(file))
    return split_prose(text)


def read_tokenized(reader: Reader, file: str) -> Sentences:
    return split_lines(_TREEBANK_MARKS.sub("", "\n".join(map(" ".join, reader.sents(file)))))


def read_reviews(reader: Reader, file: str) -> Sentences:
    # Curly apostrophes and dashes lost their top bit on the way into this corpus.
    text = re.sub("[\x05\x13\x14\x16]", " ", reader.raw(file))
    text = _SPLIT_ENTITY.sub(lambda entity: html.unescape(entity[1] + ";"), text)
    return split_lines(_STARRED_OUT.sub(GAP, text))


def read_book(reader: Reader, file: str) -> Sentences:
    text = reader.raw(file)
    if "William Shakespeare" in text.partition("\n")[0]:
        text = _FOLIO_FURNITURE.sub("\n\n", text)
    return split_prose(_BOOK_FURNITURE.sub("\n\n", text))


def read_play(reader: Reader, file: str) -> Sentences:
    """Only what is spoken: no speakers' names, stage directions or titles."""
    speeches = (
        " ".join(_outside_children(line) for line in speech.iter("LINE"))
        for speech in reader.xml(file).iter("SPEECH")
    )
    return split_prose("\n\n".join(speeches))


def read_chat(reader: Reader, file: str) -> Sentences:
    posts = reader.xml(file).iter("Post")
    return _typed([post.text or "" for post in posts if post.get("class") != "System"])


def read_tweets(reader: Reader, file: str) -> Sentences:
    return _typed([_MENTION.sub(GAP, html.unescape(tweet)) for tweet in reader.strings(file)])


def read_web_text(reader: Reader, file: str) -> Sentences:
    return _typed(reader.raw(file).split("\n"))


def read_dictionary(reader: Reader, file: str) -> Sentences:
    """The whole file as one run of words."""
    return split_lines(" ".join(reader.words(file)))


def _typed(posts: list[str]) -> Sentences:
    """Only what people typed: no user ids, addresses or emoticons."""
    return split_prose(_NOT_CHAT.sub(f" {GAP} ", "\n\n".join(posts)))


def _outside_children(element: Element) -> str:
    return " ".join([element.text or "", *(child.tail or "" for child in element)])
