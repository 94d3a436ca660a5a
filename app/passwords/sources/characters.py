"""Makes text that looks the same be the same."""

import re
import unicodedata

import regex

MAX_WORD_CHARACTERS = 128

# Unicode files these under letters and marks, but they draw nothing.
_BLANK = re.compile(
    "[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180d\u2800\u3164\ufe00-\ufe0f\uffa0"
    "\U000e0100-\U000e01ef]"
)
_JOINERS = "\u200c\u200d"
# A joiner is part of the spelling after a virama, and where it parts two letters that would join,
# as in Persian. This is the rule of RFC 5892, appendix A.
_IDLE_JOINER = regex.compile(
    r"""(?: \u200d | \u200c (?! (?<= [\p{jt=L}\p{jt=D}] \p{Mn}{0,3} . )
                                \p{Mn}{0,3} [\p{jt=R}\p{jt=D}] ) )
        (?<! \p{ccc=Virama} . )""",
    regex.VERBOSE,
)
# Thai, Lao, Khmer and Burmese have no spaces, so texts part their words with one of no width.
_WORD_BREAK = regex.compile(r"(?<=\p{lb=SA})\u200b+(?=\p{lb=SA})")
_LIGATURES = "ﬀﬁﬂﬃﬄﬅﬆ"
_LINE_ENDS = "\n\r\v\f\x85\u2028\u2029"


def visible(text: str) -> str:
    """Removes invisible characters, spells out ligatures, and unifies spaces and line ends.

    Tabs stay. The result is not yet in NFC: normalising takes quadratic time on a long run of
    accents, so callers do it word by word, after they have checked the length.
    """
    present = set(text)
    if "\u200b" in present:
        text = _WORD_BREAK.sub(" ", text)
    if not present.isdisjoint(_JOINERS):
        text = _IDLE_JOINER.sub("", text)
    changes = {ord(char): plain for char in present if (plain := _plain(char)) != char}
    return text.replace("\r\n", "\n").translate(changes) if changes else text


def is_part_of_word(char: str) -> bool:
    """A letter, a vowel sign or an accent, a digit, or a joiner that `visible` has left."""
    return unicodedata.category(char)[0] in "LMN" or char in _JOINERS


def _plain(char: str) -> str:
    if char in _JOINERS:
        return char
    if char in _LINE_ENDS:
        return "\n"
    if char.isspace():
        return "\t" if char == "\t" else " "
    if _BLANK.match(char) or unicodedata.category(char) in ("Cc", "Cf", "Cs"):
        return ""
    return unicodedata.normalize("NFKC", char) if char in _LIGATURES else char
