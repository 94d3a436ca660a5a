"""Whether one password can be made in several ways, and how likely it can then be."""

from itertools import accumulate

import numpy as np

from app.passwords.logarithms import NEVER
from app.passwords.rules.layouts import Layout
from app.passwords.structure.forms import Chain, Form, Mixture, Repeat
from app.passwords.structure.outline import countable, disjoint, joined, separable
from app.passwords.structure.table import Table


def shared_peak(layouts: list[Layout]) -> float:
    """At worst, every layout that reaches some length has the same likeliest password."""
    by_length = np.full(max(layout.longest for layout in layouts) + 1, NEVER)
    for layout in layouts:
        peak = layout.log2_peak
        if not layout.only_characters:
            peak = layout.log2_mass + layout.form().outline.log2_peak
        lengths = by_length[layout.shortest : layout.longest + 1]
        np.logaddexp2(lengths, peak, out=lengths)
    return float(by_length.max())


def differ_in_length(layouts: list[Layout]) -> bool:
    """Whether a password's length shows its layout, and each place in it a slot."""
    return len({layout.longest for layout in layouts if layout.only_characters}) == len(layouts)


def unambiguous(form: Form, known: dict[Form, bool]) -> bool:
    """Whether it is proven that each password is made in one way only."""
    if form not in known:
        match form:
            case Chain(parts=parts):
                outlines = [part.outline for part in parts]
                heads = list(accumulate(outlines, joined))
                tails = list(accumulate(outlines[::-1], lambda tail, part: joined(part, tail)))
                shown = all(map(separable, heads[:-1], tails[-2::-1]))
            case Repeat(item=item):
                parts, shown = (item,), countable(item.outline)
            case Mixture(options=parts):
                shown = disjoint([option.outline for option in parts])
            case _:
                parts, shown = (), isinstance(form, Table)
        known[form] = shown and all(unambiguous(part, known) for part in parts)
    return known[form]
