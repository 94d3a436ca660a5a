"""Reads a user's own prose into the sentences that phrases are cut from."""

import re

from app.errors import Invalid
from app.passwords.sources.characters import visible
from app.passwords.sources.sentences import split_prose
from app.passwords.sources.uploads import DropLog, Upload, decode

_HEADER_END = re.compile(
    r"^ *(?:\*{3} ?START OF TH\w+ PROJECT GUTENBERG|\*END[* ]THE SMALL PRINT).*", re.MULTILINE
)
_LICENCE_START = re.compile(
    r"^ *(?:\*{3} ?END OF TH\w+ PROJECT GUTENBERG|\**End of (?:[Tt]h\w+ )?Project Gutenberg)",
    re.MULTILINE,
)
_SMALL_PRINT = re.compile(r"^ *\*+START\*+THE SMALL PRINT", re.MULTILINE)


def read_text(data: bytes, charset: str | None = None) -> Upload:
    """The distinct sentences of a file. Raises Invalid if it is not text, or has no sentence."""
    dropped = DropLog()
    text = _without_ebook_wrapper(visible(decode(data, charset)), dropped)
    sentences: dict[str, None] = {}
    for line, sentence in split_prose(text):
        if sentence in sentences:
            dropped.add("duplicate", line)
        elif any(map(str.isalpha, sentence)):
            sentences[sentence] = None
        else:
            dropped.add("no words, only numbers or overlong strings", line)
    if not sentences:
        raise Invalid("the file has no sentences")
    return Upload.of("text", sentences, dropped)


def _without_ebook_wrapper(text: str, dropped: DropLog) -> str:
    """Project Gutenberg wraps every book in the same words, which an attacker would try first."""
    if end := _LICENCE_START.search(text):
        text = text[: end.start()]
    if (header := _HEADER_END.search(text)) and (end or text[header.end() :].strip()):
        dropped.add("Project Gutenberg's header", 1)
        text = "\n" * text.count("\n", 0, header.end()) + text[header.end() :]
    # Older books have their small print in the header, or else after the text.
    if small_print := _SMALL_PRINT.search(text):
        text = text[: small_print.start()]
    if end or small_print:
        dropped.add("Project Gutenberg's licence", text.count("\n") + 1)
    return text
