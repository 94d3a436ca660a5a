"""Bounds for a step that cannot be folded into the tables, such as defects.

Two arguments give one each. No output is likelier than the likeliest input times the step's fan-in.
And if all characters that the step can turn into one another are blurred into one, the step has no
effect, so no output is likelier than the likeliest blurred input.
"""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, replace

from app.passwords.budget import Budget, OverBudget
from app.passwords.lazy import lazy
from app.passwords.rows import Rows, pack, translate
from app.passwords.structure.folding import Deterministic, Folder, Unfoldable
from app.passwords.structure.forms import Form, Rewrite, Rewritten, nodes
from app.passwords.structure.outline import Characters, Outline, Reading

Changes = Mapping[str, set[str]]


def rewritten(inner: Form, rewrite: Rewrite, budget: Budget) -> Form:
    """Without the budget for blurring, fan-in alone is still a proof, if a looser one."""
    changes = rewrite.changes(inner.outline.alphabet)
    if not changes:
        return inner
    form = Rewritten(inner, rewrite, _by_fan_in(inner.outline, rewrite, changes))
    try:
        try:
            outline = _by_blurring(form, _Blur.hiding([form], budget), budget)
        except Unfoldable:
            rewrites = [node for node in nodes(form) if isinstance(node, Rewritten)]
            outline = _by_blurring(form, _Blur.hiding(rewrites, budget), budget)
    except OverBudget:
        return form
    return replace(form, outline=outline)


def changed(characters: Characters, changes: Changes) -> Characters:
    """What the characters may become."""
    affected = characters.intersection(changes)
    results = set().union(*(changes[character] for character in affected)) - {""}
    return characters if results == affected else (characters - affected) | results


def _by_fan_in(before: Outline, rewrite: Rewrite, changes: Changes) -> Outline:
    peak = before.log2_peak + rewrite.log2_fan_in(before)
    return _after(before, changes, peak, before.log2_count + rewrite.log2_fan_out(before))


def _after(before: Outline, changes: Changes, log2_peak: float, log2_count: float) -> Outline:
    alphabet = changed(before.alphabet, changes)
    shrinks = any("" in results for results in changes.values())

    def read(reading: Reading) -> Reading:
        return Reading(alphabet if shrinks else changed(reading.first, changes), alphabet, 0.0)

    shortest = 0 if shrinks else before.shortest
    left, right = read(before.left), read(before.right)
    return Outline(
        alphabet, shortest, before.longest, log2_peak, log2_count, left, right
    ).tightened()


def _by_blurring(form: Rewritten, blur: "_Blur", budget: Budget) -> Outline:
    blurred = Folder(blur, budget).apply(form).outline
    known = form.outline

    def read(reading: Reading, coarse: Reading) -> Reading:
        telling = coarse.more | {""}
        more = frozenset(character for character in reading.more if blur.of(character) in telling)
        return Reading(reading.first, more, min(reading.log2_prefix, coarse.log2_prefix))

    return replace(
        known,
        shortest=max(known.shortest, blurred.shortest),
        log2_peak=min(known.log2_peak, blurred.log2_peak),
        left=read(known.left, blurred.left),
        right=read(known.right, blurred.right),
    ).tightened()


@dataclass(frozen=True)
class _Blur(Deterministic):
    """Replaces each character by the smallest of its class, which is "" if any of them vanishes."""

    pairs: frozenset[tuple[str, str]]

    @classmethod
    def hiding(cls, rewrites: Iterable[Rewritten], budget: Budget) -> "_Blur":
        """The finest blur under which the rewrites have no effect."""
        groups: dict[str, set[str]] = {}
        for node in rewrites:
            for source, results in node.rewrite.changes(node.inner.outline.alphabet).items():
                budget.spend(100 * len(results))
                group = groups.setdefault(source, {source})
                for result in results - group:
                    small, group = sorted([group, groups.setdefault(result, {result})], key=len)
                    group |= small
                    groups.update(dict.fromkeys(small, group))
        smallest = {key: min(group) for key, group in {id(g): g for g in groups.values()}.items()}
        return cls(frozenset((member, smallest[id(group)]) for member, group in groups.items()))

    @lazy
    def _classes(self) -> dict[str, str]:
        return dict(self.pairs)

    def of(self, character: str) -> str:
        return self._classes.get(character, character)

    def change(self, rows: Rows, state: Hashable) -> Rows:
        return pack(translate(rows, lambda character: ord(self.of(character) or "\0")))

    def rewritten(self, form: Rewritten, folder: Folder) -> Form:
        """Drops a rewrite that the blur hides, and keeps one whose characters it only renames.

        The latter has the same fan-in as before. Only the outline of the result means anything.
        """
        before = form.inner.outline
        changes = form.rewrite.changes(before.alphabet)
        if all(self.of(end) == self.of(source) for source in changes for end in changes[source]):
            return folder.apply(form.inner)
        touched = set(changes).union(*changes.values())
        sizes = Counter(map(self.of, before.alphabet | touched))
        if any(not self.of(character) or sizes[self.of(character)] > 1 for character in touched):
            raise Unfoldable
        inner = folder.apply(form.inner)
        renamed = {self.of(source): set(map(self.of, ends)) for source, ends in changes.items()}
        peak = inner.outline.log2_peak + form.rewrite.log2_fan_in(before)
        outline = _after(inner.outline, renamed, peak, form.outline.log2_count)
        return Rewritten(inner, form.rewrite, outline)
