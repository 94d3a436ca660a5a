"""Finds the word on each line of a list: `otter`, in `11111 otter`, `- otter` or `otter,912`."""

import re

import regex

from app.errors import Invalid
from app.passwords.sources.characters import MAX_WORD_CHARACTERS

LINES_SURVEYED = 1000
_MOST_TITLE_LINES = 3

COMMAS = ",;，；、،؛፣"
"""What parts cells, in any script, besides a tab and `|`."""

_DICE = re.compile(r"(?:[1-6]{3,6}|[1-6](?:[ .][1-6]){2,5}|\d++(?:-\d++)++)[ \t]++(?=\S)")
_NUMBER = re.compile(
    rf"""["(\[#]? \d++ (?:[-.]\d++)*+ "?
         (?: [.):\]]? [ \t|{COMMAS}]++ (?:[-–—][ \t]++)? (?=\S) | [.．)\]] (?=[^\W\d]) )""",
    re.VERBOSE,
)
_COUNT = re.compile(rf'[ \t|{COMMAS}]++"?[-+]?\.?\d[-+\d.,;|%eE" \t]*+\Z')
_BULLET = re.compile(r"[-*•–—·◦▪][ \t]+")
_LETTERED = re.compile(r"\(?([A-Za-z]{1,7})[.)][ \t]+")
_EMPTY_CELLS = re.compile(r"\A[,;]|[,;]\Z")
_QUOTED = re.compile(r'"([^"]+)"')
_PLAIN_WORD = regex.compile(r"\p{L}(?:[-'’]?\p{L}|[\p{M}\p{Join_Control}])*+")
_DECORATION = re.compile(r"(?:[-=_*~#—] ?){3,}|(?:https?://|www\.)\S+")
_SECOND_COLUMN = regex.compile(
    rf"""(?> .*? (?: \p{{L}}[\p{{L}}\p{{M}}]          # two letters, so that `a,b` stays an entry,
                   | [\p{{Han}}\p{{Hangul}}] ) ) .*?  # or one that is a word
        (?: [|\t{COMMAS}] [ |\t{COMMAS}]*+ "?[-.]?\w  # then another cell,
          | [ ]{{2}}                                  # a gap that aligns one,
          | [ ] [-+]?\d*[.,]\d )                      # or a fraction""",
    regex.VERBOSE,
)


class SeveralColumns(Invalid):
    """A line holds more than one entry."""


class Layout:
    """What surrounds the word on most lines. One line alone cannot say whether `7 up` is a word.

    `survey` is the first lines that are not blank, each with its number.
    """

    def __init__(self, survey: list[tuple[int, str]]) -> None:
        survey = [(number, line[: MAX_WORD_CHARACTERS + 1]) for number, line in survey]
        lines = [line for _, line in survey if not _DECORATION.fullmatch(line)]
        most = max(1, len(lines) / 2)

        self._empty_cells = sum(bool(_EMPTY_CELLS.search(line)) for line in lines) > most
        letters = [found[1] for found in map(_LETTERED.match, lines) if found]
        # A list that is lettered starts at `a.` or `i.`, and one of names such as `J. Fox` hardly.
        is_lettered = len(letters) > most and letters[0].lower() in ("a", "i")
        self._bullet = _LETTERED if is_lettered else _BULLET
        self._bulleted = sum(bool(self._bullet.match(line)) for line in lines) > most
        self._numbered = sum(bool(_NUMBER.match(line)) for line in lines) > most
        counts = sum(bool(_COUNT.search(self._after_marks(line)[0])) for line in lines)
        self._counted = counts > most
        self._partly_counted = counts > max(1, len(lines) / 10)
        self.title_ends_on_line = max(self._heading_end(survey), self._title_end(survey))
        if len(survey) == 1 and not _QUOTED.fullmatch(line := survey[0][1]) and line.count(" ") > 1:
            raise _several_columns(survey[0][0])

    def word_in(self, number: int, line: str) -> str | None:
        """None if the line is no entry. Raises SeveralColumns rather than guess which is meant."""
        entry, has_number = self._after_marks(line)
        if not has_number and _DECORATION.fullmatch(entry):
            return None
        if self._counted:
            entry = _COUNT.sub("", entry).rstrip(",;") or entry
        if self._numbered and not has_number:
            return entry if _PLAIN_WORD.fullmatch(entry) else None
        if quoted := _QUOTED.fullmatch(entry):
            entry = quoted[1]
        elif _SECOND_COLUMN.match(entry) or (self._partly_counted and _COUNT.search(entry)):
            raise _several_columns(number)
        return None if "\t" in entry.strip() else " ".join(entry.split()) or None

    def _after_marks(self, line: str) -> tuple[str, bool]:
        """The line less its bullet, number and empty cells, and whether it had a number."""
        if self._empty_cells:
            line = line.strip(",; ")
        if self._bulleted and (bullet := self._bullet.match(line)):
            line = line[bullet.end() :]
        number = _DICE.match(line) or (_NUMBER.match(line) if self._numbered else None)
        return (line[number.end() :], True) if number else (line, False)

    def _heading_end(self, survey: list[tuple[int, str]]) -> int:
        """The last opening line that lacks the others' number or count, such as `id,word`."""
        end = 0
        for number, line in survey:
            entry, has_number = self._after_marks(line)
            lacks_count = self._counted and not _COUNT.search(entry)
            if has_number or not (
                self._numbered or (lacks_count and not _PLAIN_WORD.fullmatch(entry))
            ):
                break
            end = number
        return end

    def _title_end(self, survey: list[tuple[int, str]]) -> int:
        """The last line of a title, or 0. A blank line or a rule parts it from the words below."""
        entries = [
            (number, entry)
            for number, line in survey
            if (entry := self._after_marks(line)[0]) and not _DECORATION.fullmatch(entry)
        ]
        numbers, words = [number for number, _ in entries], [entry for _, entry in entries]
        gaps = [at for at in range(1, len(entries)) if numbers[at] > numbers[at - 1] + 1]
        if not gaps or gaps[0] > _MOST_TITLE_LINES or self._after_marks(survey[0][1])[1]:
            return 0
        first, below = words[0], words[gaps[0] : gaps[1] if gaps[1:] else None]
        stands_alone = gaps[0] == 1 and len(below) > 2 and not _COUNT.search(first)
        has_spaces = " " in first and " " not in "".join(words[gaps[0] :])
        has_capital = gaps[0] == 1 and first[0].isupper() and "".join(words[1:]).islower()
        return numbers[gaps[0] - 1] if stands_alone or has_spaces or has_capital else 0


def _several_columns(line_number: int) -> SeveralColumns:
    return SeveralColumns(
        f"line {line_number} has several words or columns; put one word on each line, "
        'and "double quotes" around an entry that holds a comma or ends in a number'
    )
