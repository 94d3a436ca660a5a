"""What the steps that change existing characters share."""

from abc import abstractmethod
from collections.abc import Mapping

from app.passwords.automaton import Frontier, Search, State, Transducer
from app.passwords.steps.base import Extent, Operation
from app.passwords.structure.outline import Characters
from app.passwords.structure.rewriting import changed


class Rewriting(Operation, Transducer[State]):
    def __init__(self, before: Extent) -> None:
        self._alphabet = before.alphabet
        self._changes = self.changes(before.alphabet)
        self._preimages: dict[str, list[str]] = {}
        for source, results in self._changes.items():
            for result in results:
                self._preimages.setdefault(result, []).append(source)
        self.extent = Extent(changed(before.alphabet, self._changes), before.longest)

    @abstractmethod
    def changes(self, alphabet: Characters) -> Mapping[str, set[str]]:
        """For each character that may change, all that it may end as; "" if it may vanish."""

    def preimages(self, output: str) -> list[str]:
        """The characters of the input that may end as `output`."""
        untouched = output in self._alphabet and output not in self._changes
        return self._preimages.get(output, []) + [output] * untouched

    def undo(self, frontier: Frontier, search: Search) -> Frontier:
        return search.invert(frontier, self) if self._changes else frontier

    @property
    def work(self) -> int:
        return 30 * self.extent.longest
