"""Appending draws from a table, which is what the character, word and phrase steps all do."""

import math

import numpy as np

from app.passwords.automaton import Frontier, Search, add_to
from app.passwords.budget import Budget
from app.passwords.randomness import Randomness
from app.passwords.rows import Indexes, Rows, copies, join, lengths
from app.passwords.steps.base import Extent, Operation
from app.passwords.strings import Strings
from app.passwords.structure.folding import first_then_rest
from app.passwords.structure.forms import Form, chain, literal, repeat
from app.passwords.structure.table import Table


class Append(Operation):
    """Appends `fewest` to `most` independent, uniform draws from `strings`."""

    only_appends = True

    def __init__(
        self, before: Extent, strings: Strings, fewest: int, most: int, separator: str = ""
    ) -> None:
        self.strings, self.fewest, self.most = strings, fewest, most
        self.separator = separator if most > 1 else ""
        self.extent = before.plus(strings.alphabet, most * strings.longest).plus(
            frozenset(self.separator), (most - 1) * len(self.separator)
        )

    def apply(self, rows: Rows, randomness: Randomness) -> Rows:
        count, strings = len(rows), self.strings
        picks = randomness.below(len(strings), count * self.most)
        counts = randomness.below(self.most - self.fewest + 1, count).astype(np.intp) + self.fewest
        if strings.longest == 1 and not self.separator:
            added = strings.rows(picks).reshape(count, self.most)
            if self.fewest < self.most:
                added *= np.arange(self.most) < counts[:, None]
            return join(rows, added, sizes=[lengths(rows), counts])

        separators = copies(self.separator, count)
        parts: list[Rows] = [rows]
        sizes: list[Indexes | int] = [lengths(rows)]
        for number, column in enumerate(picks.astype(np.intp).reshape(self.most, count)):
            pieces: list[tuple[Rows, Indexes | int]] = [
                (strings.rows(column), strings.lengths.take(column))
            ]
            if number:
                pieces.insert(0, (separators, len(self.separator)))
            for part, size in pieces:
                if number >= self.fewest:
                    part, size = part * (number < counts[:, None]), size * (number < counts)
                parts.append(part)
                sizes.append(size)
        return join(*parts, sizes=sizes)

    def undo(self, frontier: Frontier, search: Search) -> Frontier:
        log2_share = -math.log2(self.most - self.fewest + 1)
        log2_size = math.log2(len(self.strings))
        inputs: Frontier = {}
        for count in range(self.most + 1):
            if count > 1:
                frontier = search.read_text(frontier, self.separator)
            if count > 0:
                frontier = search.read_any(frontier, self.strings)
            if not frontier:
                break
            if count >= self.fewest:
                add_to(inputs, frontier, log2_share - count * log2_size)
        return inputs

    def shape(self, form: Form, budget: Budget) -> Form:
        item = Table.uniform(self.strings)
        if not self.separator:
            return chain([form, repeat(item, self.fewest, self.most)])
        later_item = chain([literal(self.separator), item])
        return chain([form, first_then_rest(item, later_item, self.fewest, self.most)])
