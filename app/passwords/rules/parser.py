"""Reads the `passwordrules` syntax. What it cannot read is an error, never skipped."""

import re
from collections import defaultdict
from collections.abc import Collection

from app.errors import Invalid
from app.passwords.rules.rules import CLASSES, PRINTABLE, Required, Rules

MAX_RULES_LENGTH = 10_000
_LIMITS = ("minlength", "maxlength", "max-consecutive", "max-repeating", "max-sequential")

_SPACE = re.compile(r"\s*")
_WORD = re.compile(r"[A-Za-z-]+")
_NUMBER = re.compile(r"[0-9]{1,9}(?![0-9])")
_CUSTOM_CLASS = re.compile(r"\[([^\]]*\]?)\]")


def parse_rules(text: str) -> Rules:
    """Parses `name: value; ...`. Raises Invalid with the position, counted from 0, of a fault."""
    if len(text) > MAX_RULES_LENGTH:
        raise Invalid(f"rules: longer than {MAX_RULES_LENGTH:,} characters")
    return _Parser(text).parse()


class _Parser:
    def __init__(self, text: str) -> None:
        self.text = text
        self.position = 0
        self.limits: defaultdict[str, list[int]] = defaultdict(list)
        self.classes: list[frozenset[str]] = []
        self.required: list[Required] = []
        self.notes: list[str] = []

    def parse(self) -> Rules:
        while self._peek():
            if self._take(";"):
                continue
            self._rule()
            if self._peek() and not self._take(";"):
                raise self._expected("';'")
        limits = self.limits
        return Rules(
            min_length=max(limits["minlength"], default=0),
            max_length=min(limits["maxlength"], default=None),
            allowed=frozenset().union(*self.classes) if self.classes else PRINTABLE,
            required=tuple(self.required),
            max_repeating=min(limits["max-repeating"] + limits["max-consecutive"], default=None),
            max_sequential=min(limits["max-sequential"] + limits["max-consecutive"], default=None),
            notes=tuple(self.notes),
        )

    def _rule(self) -> None:
        names = ("required", "allowed", *_LIMITS)
        name = self._word(names, f"a rule ({', '.join(names)})")
        if not self._take(":"):
            raise self._expected("':'")
        if name in _LIMITS:
            self.limits[name].append(self._number(least=0 if name == "minlength" else 1))
            return
        self._peek()
        start = self.position
        characters = self._class()
        while self._take(","):
            characters |= self._class()
        self.classes.append(characters)
        if name == "required":
            if not characters:
                self.position = start
                raise self._expected("a class with a printable ASCII character")
            written = self.text[start : self.position].strip()
            self.required.append(Required(characters, "".join(filter(str.isprintable, written))))

    def _number(self, least: int) -> int:
        self._peek()
        match = _NUMBER.match(self.text, self.position)
        if not match or int(match[0]) < least:
            raise self._expected(f"a whole number from {least} to 999999999")
        self.position = match.end()
        return int(match[0])

    def _class(self) -> frozenset[str]:
        if self._peek() != "[":
            return CLASSES[self._word(CLASSES, f"a class ({', '.join(CLASSES)} or [custom])")]
        match = _CUSTOM_CLASS.match(self.text, self.position)
        if not match:
            raise self._expected("a custom class that ends in ']'")
        self.position = match.end()
        members = match[1]
        if "-" in members and not members.startswith("-"):
            self.notes.append(
                f"rules: the '-' at position {match.start(1) + members.index('-')} is ignored. "
                "A custom class has no ranges, and '-' counts only when it comes first."
            )
            members = members.replace("-", "")
        return PRINTABLE.intersection(members)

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
