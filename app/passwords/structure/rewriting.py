"""Bounds for a step that cannot be folded into the tables, such as defects.

Two arguments give one each. No output is likelier than the likeliest input times the step's fan-in.
And if all characters that the step can turn into one another are blurred into one, the step has no
effect, so no output is likelier than the likeliest blurred input.
"""

from collections.abc import Hashable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

from app.passwords.budget import Budget, OverBudget
from app.passwords.rows import Rows, pack, translate
from app.passwords.structure.folding import Deterministic, Folder
from app.passwords.structure.forms import Chain, Form, Mixture, Repeat, Rewrite, Rewritten
from app.passwords.structure.outline import Characters, Outline, Reading


def rewritten(inner: Form, rewrite: Rewrite, budget: Budget) -> Form:
    before = inner.outline
    changes = rewrite.changes(before.alphabet)
    if not changes:
        return inner
    form = Rewritten(inner, rewrite, _by_fan_in(before, rewrite, changes))
    # Fan-in alone is still a proof, if a looser one.
    with suppress(OverBudget):
        form = replace(form, outline=_by_blurring(form, budget))
    return form


def changed(characters: Characters, changes: Mapping[str, set[str]]) -> Characters:
    """What the characters may become."""
    affected = characters.intersection(changes)
    results = set().union(*(changes[character] for character in affected)) - {""}
    return characters if results == affected else (characters - affected) | results


def _by_fan_in(before: Outline, rewrite: Rewrite, changes: Mapping[str, set[str]]) -> Outline:
    alphabet = changed(before.alphabet, changes)
    shrinks = any("" in results for results in changes.values())

    def read(reading: Reading) -> Reading:
        return Reading(alphabet if shrinks else changed(reading.first, changes), alphabet, 0.0)

    return Outline(
        alphabet=alphabet,
        shortest=0 if shrinks else before.shortest,
        longest=before.longest,
        log2_peak=before.log2_peak + rewrite.log2_fan_in(before),
        log2_count=before.log2_count + rewrite.log2_fan_out(before),
        left=read(before.left),
        right=read(before.right),
    ).tightened()


def _by_blurring(form: Rewritten, budget: Budget) -> Outline:
    blur = _Blur.hiding(form, budget)
    blurred = Folder(blur, budget).apply(form).outline
    known = form.outline

    def read(reading: Reading, coarse: Reading) -> Reading:
        telling = coarse.more | {""}
        more = frozenset(c for c in reading.more if blur.classes.get(c, c) in telling)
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
    def hiding(cls, form: Form, budget: Budget) -> "_Blur":
        """The finest blur that hides every rewrite within the form."""
        groups: dict[str, set[str]] = {}
        for node in _rewrites_within(form):
            for source, results in node.rewrite.changes(node.inner.outline.alphabet).items():
                budget.spend(100 * len(results))
                group = groups.setdefault(source, {source})
                for result in results - group:
                    other = groups.setdefault(result, {result})
                    small, group = sorted([group, other], key=len)
                    group |= small
                    groups.update(dict.fromkeys(small, group))
        smallest = {key: min(group) for key, group in {id(g): g for g in groups.values()}.items()}
        return cls(frozenset((member, smallest[id(group)]) for member, group in groups.items()))

    @cached_property
    def classes(self) -> dict[str, str]:
        return dict(self.pairs)

    def change(self, rows: Rows, state: Hashable) -> Rows:
        return pack(translate(rows, lambda c: ord(self.classes.get(c, c) or "\0")))

    def rewritten(self, form: Rewritten, folder: Folder) -> Form:
        return folder.apply(form.inner)


def _rewrites_within(form: Form) -> list[Rewritten]:
    seen: set[Form] = set()
    waiting = [form]
    while waiting:
        if (node := waiting.pop()) not in seen:
            seen.add(node)
            match node:
                case Chain(parts=children) | Mixture(options=children):
                    waiting += children
                case Repeat(item=child) | Rewritten(inner=child):
                    waiting.append(child)
    return [node for node in seen if isinstance(node, Rewritten)]
