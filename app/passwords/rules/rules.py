"""What a site demands of a password."""

import string
from dataclasses import dataclass, replace

from app.errors import Invalid
from app.passwords.lazy import lazy

# Rules name only printable ASCII, so DEL can stand for every character above it.
BEYOND_ASCII = 0x7F
ANY = frozenset(map(chr, range(BEYOND_ASCII + 1)))
PRINTABLE = frozenset(map(chr, range(0x20, BEYOND_ASCII)))
CLASSES = {
    "upper": frozenset(string.ascii_uppercase),
    "lower": frozenset(string.ascii_lowercase),
    "digit": frozenset(string.digits),
    "special": frozenset(string.punctuation + " "),
    "ascii-printable": PRINTABLE,
    "unicode": ANY,
}
MAX_QUOTAS = 1024


@dataclass(frozen=True)
class Required:
    """One `required` rule, and its value as written."""

    characters: frozenset[str]
    text: str


@dataclass(frozen=True)
class Quota:
    """A password needs at least `count` characters out of `characters`."""

    characters: frozenset[str]
    count: int
    label: str


@dataclass(frozen=True)
class Rules:
    """A site's rules, with the characters that the caller keeps out. The default allows anything.

    `notes` tell of parts of the text that are valid but probably not what its writer meant.
    """

    min_length: int = 0
    max_length: int | None = None
    allowed: frozenset[str] = ANY
    required: tuple[Required, ...] = ()
    max_repeating: int | None = None
    max_sequential: int | None = None
    exclude: frozenset[str] = frozenset()
    notes: tuple[str, ...] = ()

    def permits(self, character: str) -> bool:
        return holds(self.allowed, character) and character not in self.exclude

    def fits(self, shortest: int, longest: int) -> bool:
        """Whether some length in the range is allowed."""
        too_long = self.max_length is not None and shortest > self.max_length
        return longest >= self.min_length and not too_long

    @lazy
    def for_parts(self) -> "Rules":
        """The demands that each part of a password must meet by itself."""
        return replace(self, min_length=0, required=())

    @lazy
    def quotas(self) -> tuple[Quota, ...]:
        """Counts that are all met just when each `required` can have a character of its own.

        This is Hall's marriage theorem: a matching exists if every union of required sets holds as
        many characters of the password as it contains sets. Unions of disjoint sets add nothing.
        Raises Invalid if the sets overlap in too many ways.
        """
        sets = list(dict.fromkeys(required.characters for required in self.required))
        unions, seen = list(sets), set(sets)
        for union in unions:
            for other in sets:
                if not union.isdisjoint(other) and (wider := union | other) not in seen:
                    seen.add(wider)
                    unions.append(wider)
            if len(unions) > MAX_QUOTAS:
                raise Invalid(
                    f"rules: the required classes overlap in more than {MAX_QUOTAS:,} ways"
                )
        return tuple(map(self._quota, unions))

    def _quota(self, union: frozenset[str]) -> Quota:
        inside = [required.text for required in self.required if required.characters <= union]
        named = [f"`required: {text}`" for text in dict.fromkeys(inside)]
        names = " and ".join(named if len(named) <= 3 else [*named[:2], f"{len(named) - 2} more"])
        label = names if len(inside) == 1 else f"{names} ({len(inside)} characters)"
        return Quota(union, len(inside), label)


def holds(characters: frozenset[str], character: str) -> bool:
    """Whether a class holds a character, which may lie beyond ASCII."""
    return min(character, chr(BEYOND_ASCII)) in characters
