"""Splits prose into sentences, and sentences into the words that phrases are made of."""

import io
import re
import unicodedata
from collections.abc import Iterable, Iterator

import regex

from app.passwords.sources.characters import MAX_WORD_CHARACTERS, is_part_of_word, visible

# Stands for something that is not a word. It has no letter, so no phrase runs across it.
GAP = "0"

# A control character that counts as white space, and that `visible` never leaves in a text.
_END = "\x1e"
_APOSTROPHES = "'’‘ʼ`´׳״"
_NEVER_LAST = re.compile(
    r"mrs?|ms|messrs|mme|mlle|dr|prof|rev|st|mt|capt|col|gen|lt|sgt|vs|cf|viz|e\.g|i\.e"
)
_SOMETIMES_LAST = re.compile(r"etc|jr|sr|esq|inc|ltd|co|vol|pp|approx|(\w\.)+\w")

_STOP = re.compile(
    r"""(?<![.!?…]) (?P<stop> [.!?…]++ ) (?P<closers> ["'’”“»«)\]_*]*+ )
        (?= \s++ [^\w\s]{0,3} (?P<next> \w? ) | \Z )""",
    re.VERBOSE,
)
# Unicode's own list lacks the Greek question mark and the Tibetan and Khmer stops.
_STOP_OF_ANOTHER_SCRIPT = regex.compile(r"(?![.!?])[\p{Sentence_Terminal}\u037e།។]")
_BLANK_LINE = re.compile(r"\n[ \t]*+\n\s*+")
_SENTENCE = re.compile(rf"\S[^{_END}]*")
_LAST_WORD = re.compile(r"(?<![\w.'’])[\w.]+\Z")
_LONG_WORD = re.compile(rf"(?<!\S)\S{{{MAX_WORD_CHARACTERS + 1},}}")


def split_prose(text: str) -> Iterator[tuple[int, str]]:
    """Yields the line on which each sentence starts, from 1, and its words joined by spaces.

    A sentence may be wrapped over lines, but not over a blank one. In a text without any full
    stop, such as a list of sayings, each line is a sentence.
    """
    text = visible(text)
    marked = _mark(text, (stop.end() for stop in _STOP.finditer(text) if _ends_sentence(stop)))
    for stop in filter(_STOP_OF_ANOTHER_SCRIPT.match, set(text)):
        marked = marked.replace(stop, _END)
    if _END not in marked:
        marked = text.replace("\n", _END + "\n")
    return _sentences(_mark(marked, (end.start() for end in _BLANK_LINE.finditer(marked))))


def split_lines(text: str) -> Iterator[tuple[int, str]]:
    """Like `split_prose`, for a text that is known to have one sentence a line."""
    return _sentences(visible(text).replace("\n", _END + "\n"))


def _mark(text: str, ends: Iterable[int]) -> str:
    marked, copied = io.StringIO(), 0
    for end in ends:
        marked.write(text[copied:end] + _END)
        copied = end
    return marked.getvalue() + text[copied:]


def _ends_sentence(match: re.Match[str]) -> bool:
    goes_on = (match["next"] or "").islower()
    if match["stop"] != ".":
        # `"Stop!" she said` and `well... maybe` are one sentence each.
        return not (goes_on and (match["closers"] or match["stop"][-1] in ".…"))
    before = _LAST_WORD.search(match.string, max(0, match.start() - 8), match.start())
    word = before[0] if before else ""
    letter = word.rpartition(".")[2]
    is_initial = len(letter) == 1 and letter.isupper() and word != "I"
    if not match["closers"] and (is_initial or _NEVER_LAST.fullmatch(word.lower())):
        return False
    return not _SOMETIMES_LAST.fullmatch(word.lower()) or (match["next"] or "").isupper()


def _sentences(marked: str) -> Iterator[tuple[int, str]]:
    # Turkish `İ` is lowered to `i` and a second dot, which no keyboard types.
    lowered = marked.lower().replace("i\u0307", "i")
    bare = lowered.translate({ord(char): _without_punctuation(char) for char in set(lowered)})
    bare = _LONG_WORD.sub(GAP, bare)
    line, counted = 1, 0
    for sentence in _SENTENCE.finditer(bare):
        line += bare.count("\n", counted, sentence.start())
        counted = sentence.start()
        yield line, unicodedata.normalize("NFC", " ".join(sentence[0].split()))


def _without_punctuation(char: str) -> str | None:
    if char in _APOSTROPHES:
        return None
    return char if char in ("\n", _END) or is_part_of_word(char) else " "
