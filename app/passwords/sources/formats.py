"""How each corpus stores its text. A reader takes a file's bytes and yields its sentences."""

import html
import re
from collections.abc import Iterator
from xml.etree import ElementTree

from app.passwords.sources.sentences import GAP, split_lines, split_prose

Sentences = Iterator[tuple[int, str]]

# The tokeniser of the reviews turned `f**k` into `f * * k`, which would read as two words.
_STARRED_OUT = re.compile(
    r"\b(?:\w*f|fu|s|sh|bullsh|b|c|d|p)(?: \*)+(?: [a-z]{0,2}[tkh]\w*| ing| ed| er)?(?= )"
)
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
_BROWN_TAG = re.compile(r"/[^/\s]*(?!\S)")
_NOT_CHAT = re.compile(
    r"""\d+-\d+-\w+?User\d+ | \bU\d+\b | (?:https?://|www\.)\S+ | <empty>
      | \b(?:JOIN|PART|ACTION|NICK)\b | [:;=]-?[A-Za-z]\b        # an emoticon""",
    re.VERBOSE,
)


def read_reviews(data: bytes) -> Sentences:
    # Curly apostrophes and dashes lost their top bit on the way into this corpus.
    text = re.sub("[\x05\x13\x14\x16]", " ", data.decode("latin-1"))
    text = _SPLIT_ENTITY.sub(lambda entity: html.unescape(entity[1] + ";"), text)
    return split_lines(_STARRED_OUT.sub(GAP, text))


def read_book(data: bytes) -> Sentences:
    text = data.decode("latin-1")
    if "William Shakespeare" in text.partition("\n")[0]:
        text = _FOLIO_FURNITURE.sub("\n\n", text)
    return split_prose(_BOOK_FURNITURE.sub("\n\n", text))


def read_play(data: bytes) -> Sentences:
    """Only what is spoken: no speakers' names, stage directions or titles."""
    speeches = (
        " ".join(_outside_children(line) for line in speech.iter("LINE"))
        for speech in ElementTree.fromstring(data).iter("SPEECH")
    )
    return split_prose("\n\n".join(speeches))


def read_tagged(data: bytes) -> Sentences:
    return split_lines(_BROWN_TAG.sub("", data.decode("latin-1")))


def read_chat(data: bytes) -> Sentences:
    """Only what people typed: no server messages, user ids, addresses or emoticons."""
    posts = ElementTree.fromstring(data).iter("Post")
    typed = "\n\n".join(post.text or "" for post in posts if post.get("class") != "System")
    return split_prose(_NOT_CHAT.sub(f" {GAP} ", typed))


def read_dictionary(data: bytes) -> Sentences:
    """The whole file as one run of words."""
    return split_lines(" ".join(data.decode("latin-1").split()))


def _outside_children(element: ElementTree.Element) -> str:
    return " ".join([element.text or "", *(child.tail or "" for child in element)])
