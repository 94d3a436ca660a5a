"""What goes between and around a design's words, so that they meet the rules."""

from app.passwords.demands.demand import accepted
from app.passwords.demands.kinds import DIGITS, LOWER, UPPER, First, Last
from app.passwords.design.brief import FAMILIAR_SYMBOLS, Brief, easiest, safest_start
from app.passwords.patterns.extent import Characters
from app.passwords.rows import Indexes, Rows, characters
from app.passwords.steps.styles import StyleName

Supply = dict[Characters, int]
"""How many characters of each kind the words bring."""


def layouts(brief: Brief) -> list[tuple[list[str], StyleName | None]]:
    """The separators that would do, and the case. The most readable first."""
    usable = brief.usable
    has_lower, has_upper = (len(usable & letters) > 13 for letters in (LOWER, UPPER))
    needs_space = any(easiest(needed) == {" "} for needed in brief.needed)
    marks = [" "] if needs_space else [mark for mark in "-._" if mark in usable]
    found: list[tuple[list[str], StyleName | None]] = []
    if has_lower and has_upper:
        capital = any(each & UPPER and not each & LOWER for each in [*brief.needed, brief.first])
        found = [(marks, "capitalize" if capital else None), ([""], "camel_case")]
    elif has_lower or has_upper:
        case: StyleName | None = None if has_lower else "upper"
        found = [(marks or sorted(usable & FAMILIAR_SYMBOLS), case), ([""], case)]
    return [(separators, case) for separators, case in found if separators]


def head(brief: Brief, words: Rows, initials: Indexes) -> list[Characters]:
    """A character to put first, if most words may not come first or any initial is a symbol."""
    starts_plainly = all(map(str.isalnum, characters(initials)))
    if starts_plainly and accepted(brief.rules.of_kind(First), words).mean() > 0.5:
        return []
    return [easiest(safest_start(brief.first))]


def unmet(brief: Brief, supply: Supply) -> list[Characters]:
    """An alphabet for each needed character that the words do not supply. Digits first."""
    have, alphabets = dict(supply), []
    for needed in sorted(brief.needed, key=len):
        if kinds := [kind for kind, left in have.items() if left and kind & brief.usable <= needed]:
            have[kinds[0]] -= 1
        else:
            alphabets.append(easiest(needed))
    return sorted(alphabets, key=lambda choices: (not choices <= DIGITS, sorted(choices)))


def may_end(brief: Brief, words: Rows) -> bool:
    return bool(accepted(brief.rules.of_kind(Last), words).mean() > 0.5)


def ending(brief: Brief, tail: list[Characters], words_may_end: bool) -> list[Characters]:
    """The tail, with a character that `last` allows at its end."""
    if not brief.rules.of_kind(Last) or (words_may_end and not tail):
        return tail
    for index in reversed(range(len(tail))):
        if fitting := tail[index] & brief.last:
            return [*tail[:index], *tail[index + 1 :], fitting]
    return [*tail, easiest(brief.last)]
