"""How likely each length of a pattern's strings is."""

from functools import reduce
from itertools import accumulate

import numpy as np

from app.passwords.patterns.pattern import Chain, Mixture, Pattern, Repeat, nodes
from app.passwords.patterns.table import Table
from app.passwords.rows import Floats


def length_chances(pattern: Pattern) -> Floats | None:
    """The chance of each length, from 0 on. None if a step rewrites the strings."""
    found: dict[Pattern, Floats] = {}
    for node in nodes(pattern):
        parts = [found[child] for child in node.children]
        match node:
            case Table():
                found[node] = np.bincount(node.strings.lengths, np.exp2(node.log2_p)).astype(float)
            case Chain():
                found[node] = reduce(np.convolve, parts, np.ones(1))
            case Repeat(counts=counts):
                runs = list(accumulate(parts * counts[-1], np.convolve, initial=np.ones(1)))
                found[node] = _mixed(runs[counts[0] :], node.log2_weights)
            case Mixture():
                found[node] = _mixed(parts, node.log2_weights)
            case _:
                return None
    return found[pattern]


def _mixed(options: list[Floats], log2_weights: Floats) -> Floats:
    total = np.zeros(max(map(len, options)))
    for chances, weight in zip(options, np.exp2(log2_weights), strict=True):
        total[: len(chances)] += weight * chances
    return total
