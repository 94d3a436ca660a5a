"""Makes text that looks the same be the same."""

import re
import unicodedata

MAX_WORD_CHARACTERS = 128

# Unicode files these under letters and marks, but they draw nothing.
_BLANK = re.compile(
    "[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180d\u2800\u3164\ufe00-\ufe0f\uffa0"
    "\U000e0100-\U000e01ef]"
)
_LIGATURES = "ﬀﬁﬂﬃﬄﬅﬆ"
_LINE_ENDS = "\n\r\v\f\x85\u2028\u2029"


def visible(text: str) -> str:
    """Removes invisible characters, spells out ligatures, and unifies spaces and line ends.

    Tabs stay. The result is not yet in NFC: normalising takes quadratic time on a long run of
    accents, so callers do it word by word, after they have checked the length.
    """
    changes = {ord(char): plain for char in set(text) if (plain := _plain(char)) != char}
    return text.replace("\r\n", "\n").translate(changes) if changes else text


def _plain(char: str) -> str:
    if char in _LINE_ENDS:
        return "\n"
    if char.isspace():
        return "\t" if char == "\t" else " "
    if _BLANK.match(char) or unicodedata.category(char) in ("Cc", "Cf", "Cs"):
        return ""
    return unicodedata.normalize("NFKC", char) if char in _LIGATURES else char
