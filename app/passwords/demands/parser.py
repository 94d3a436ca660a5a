"""Reads the `passwordrules` syntax. What it cannot read is an error, never skipped."""

import re
import string
from collections.abc import Callable, Collection

from app.errors import Invalid
from app.passwords.demands import kinds
from app.passwords.demands.demand import Demand
from app.passwords.demands.kinds import PRINTABLE, Allowed, Required
from app.passwords.demands.rules import Rules, quotas
from app.passwords.patterns.extent import Characters

MAX_RULES_LENGTH = 10_000
CLASSES = {
    "upper": kinds.UPPER,
    "lower": kinds.LOWER,
    "digit": kinds.DIGITS,
    "special": frozenset(string.punctuation + " "),
    "ascii-printable": PRINTABLE,
    "unicode": kinds.ANY,
}
_OF_CLASSES = {"required": Required, "allowed": Allowed, "first": kinds.First, "last": kinds.Last}
_OF_NUMBERS: dict[str, list[Callable[[int], Demand]]] = {
    "minlength": [kinds.MinLength],
    "maxlength": [kinds.MaxLength],
    "max-consecutive": [kinds.MaxRepeating, kinds.MaxSequential],
    "max-repeating": [kinds.MaxRepeating],
    "max-sequential": [kinds.MaxSequential],
    "min-classes": [kinds.MinClasses],
}
_NAMES = (*_OF_CLASSES, *_OF_NUMBERS)
_RANGES = {"minlength": (0, 999_999_999), "min-classes": (1, 4)}

_SPACE = re.compile(r"\s*")
_WORD = re.compile(r"[A-Za-z-]+")
_NUMBER = re.compile(r"[0-9]{1,9}(?![0-9])")
_CUSTOM_CLASS = re.compile(r"\[([^\]]*\]?)\]")
_LIKE_A_RANGE = re.compile(r"(?<=[a-z])-[a-z]|(?<=[A-Z])-[A-Z]|(?<=[0-9])-[0-9]")
_LIKE_MORE_RULES = re.compile(rf"({'|'.join(_NAMES)})\s*:|,\s*({'|'.join(CLASSES)})\b", re.I)


def parse_rules(text: str) -> Rules:
    """Parses `name: value; ...`. Raises Invalid with the position, counted from 0, of a fault."""
    if len(text) > MAX_RULES_LENGTH:
        raise Invalid(f"rules: longer than {MAX_RULES_LENGTH:,} characters")
    return _Parser(text).parse()


def range_notes(field: str, characters: str) -> list[str]:
    """A warning if a field that lists characters seems to hold a range, as `a-z0-9` does."""
    if not (found := _LIKE_A_RANGE.search(characters)):
        return []
    written = characters[found.start() - 1 : found.end()]
    return [
        f"{field}: {written!r} was read as the characters {written[0]!r}, '-' and {written[2]!r}."
        " There are no ranges, so write out each character. If that was meant, put '-' first."
    ]


class _Parser:
    def __init__(self, text: str) -> None:
        self.text = text
        self.position = 0
        self.demands: list[Demand] = []
        self.notes: list[str] = []

    def parse(self) -> Rules:
        while self._peek():
            if self._take(";"):
                continue
            self._rule()
            if self._peek() and not self._take(";"):
                raise self._expected("';'")
        # `allowed` and `required` rules do not stand alone: together they make the alphabet.
        written = Rules(tuple(self.demands))
        required = written.of_kind(Required)
        classes = [rule.characters for rule in [*written.of_kind(Allowed), *required]]
        alphabet = Allowed(frozenset().union(*classes or [PRINTABLE]), "the allowed alphabet")
        others = dict.fromkeys(d for d in self.demands if not isinstance(d, Allowed | Required))
        return Rules((*others, alphabet, *quotas(required)), tuple(required), tuple(self.notes))

    def _rule(self) -> None:
        name = self._word(_NAMES, f"a rule ({', '.join(_NAMES)})")
        if not self._take(":"):
            raise self._expected("':'")
        self._peek()
        if name in _OF_NUMBERS:
            number = self._number(*_RANGES.get(name, (1, 999_999_999)))
            self.demands += [kind(number) for kind in _OF_NUMBERS[name]]
            return
        start, characters = self.position, self._class()
        while self._take(","):
            characters |= self._class()
        if not characters and name != "allowed":
            self.position = start
            raise self._expected("a class with a printable ASCII character")
        written = "".join(filter(str.isprintable, self.text[start : self.position].strip()))
        self.demands.append(_OF_CLASSES[name](characters, f"`{name}: {written}`"))

    def _number(self, least: int, most: int) -> int:
        match = _NUMBER.match(self.text, self.position)
        if not match or not least <= int(match[0]) <= most:
            raise self._expected(f"a whole number from {least} to {most}")
        self.position = match.end()
        return int(match[0])

    def _class(self) -> Characters:
        if self._peek() != "[":
            return CLASSES[self._word(CLASSES, f"a class ({', '.join(CLASSES)} or [custom])")]
        match = _CUSTOM_CLASS.match(self.text, self.position)
        if not match:
            raise self._expected("a custom class that ends in ']'")
        self.position = match.end()
        members, start = match[1], match.start(1)
        characters = PRINTABLE.intersection(members[:1] + members[1:].replace("-", ""))
        read = f"was read as the characters {''.join(sorted(characters))!r}"
        if _LIKE_MORE_RULES.search(members):
            self.notes.append(
                f"rules: the class at position {start - 1} seems to lack its ']'. All up to the"
                f" next one {read}, and not as rules."
            )
        elif _LIKE_A_RANGE.search(members) or members.find("-") > 0:
            self.notes.append(
                f"rules: the '-' at position {start + members.index('-', 1)} is ignored, so the"
                f" class {read}. A class has no ranges, and '-' counts only when it comes first."
            )
        return characters

    def _word(self, known: Collection[str], description: str) -> str:
        self._peek()
        match = _WORD.match(self.text, self.position)
        if not match or match[0].lower() not in known:
            raise self._expected(description)
        self.position = match.end()
        return match[0].lower()

    def _peek(self) -> str:
        """Skips white space, and returns the next character, or "" at the end."""
        if space := _SPACE.match(self.text, self.position):
            self.position = space.end()
        return self.text[self.position : self.position + 1]

    def _take(self, mark: str) -> bool:
        found = self._peek() == mark
        self.position += found
        return found

    def _expected(self, what: str) -> Invalid:
        rest = self.text[self.position : self.position + 20]
        found = repr(rest) if rest else "the end"
        return Invalid(f"rules: at position {self.position}, expected {what}, but found {found}")
