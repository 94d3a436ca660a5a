"""A trie of strings read from their ends. It grows only where it is walked, so a table of millions
of phrases needs no index."""

import numpy as np

from app.passwords.budget import Budget
from app.passwords.logarithms import run_starts
from app.passwords.rows import Indexes
from app.passwords.strings import Strings

FEW = 24
"""Up to this many strings, plain Python sorts them faster than numpy does."""
BRANCH_WORK = 4
"""Growing a branch costs about as much as following this many edges."""


class Trie:
    """The strings that share their last `depth` characters."""

    __slots__ = ("_children", "_depth", "_members", "_strings", "is_whole", "rest")

    def __init__(
        self, strings: Strings, members: Indexes | list[str], depth: int, is_whole: bool
    ) -> None:
        self._strings = strings
        self._members = members
        self._depth = depth
        self._children: dict[str, Trie] | None = None
        self.is_whole = is_whole
        self.rest: str | None = None
        """If there is only one string, what stands before the shared ending."""
        if len(members) == 1:
            only = members[0] if isinstance(members, list) else strings[int(members[0])]
            self.rest = only[: len(only) - depth]

    @classmethod
    def of(cls, strings: Strings) -> "Trie":
        return cls(strings, np.arange(len(strings), dtype=np.int32), 0, is_whole=False)

    def children(self, budget: Budget) -> dict[str, "Trie"]:
        """The branches, by the character that comes before the shared ending."""
        if self._children is None:
            members = self._members
            if isinstance(members, list):
                self._children = self._split_few(members)
            elif len(members) <= FEW:
                self._children = self._split_few([self._strings[i] for i in members.tolist()])
            else:
                self._children = self._split_many(members)
            self._members = []
            budget.spend(BRANCH_WORK * (len(self._children) + min(len(members), FEW)))
            budget.spend(len(members) / FEW)
        return self._children

    def _split_few(self, members: list[str]) -> dict[str, "Trie"]:
        depth = self._depth + 1
        groups: dict[str, list[str]] = {}
        for member in members:
            if len(member) >= depth:
                groups.setdefault(member[-depth], []).append(member)
        return {
            character: Trie(self._strings, group, depth, depth in map(len, group))
            for character, group in groups.items()
        }

    def _split_many(self, members: Indexes) -> dict[str, "Trie"]:
        strings, depth = self._strings, self._depth + 1
        members = members[strings.lengths[members] >= depth]
        rest = strings.lengths[members] - depth
        codes = strings.codes[strings.starts[members] + rest]
        order = np.argsort(codes, kind="stable")
        members, codes = members[order], codes[order]
        starts = run_starts(codes)
        whole = np.minimum.reduceat(rest[order], starts) == 0
        bounds = [*starts.tolist(), len(members)]
        return {
            chr(code): Trie(strings, members[start:end], depth, is_whole)
            for code, start, end, is_whole in zip(
                codes[starts].tolist(), bounds, bounds[1:], whole.tolist(), strict=False
            )
        }
