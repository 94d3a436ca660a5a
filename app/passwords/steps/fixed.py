"""Steps that add fixed text."""

from collections.abc import Iterable
from typing import Literal

from pydantic import Field

from app.passwords.automaton import Frontier, Node, Search, Transducer, weight_of_empty
from app.passwords.budget import Budget
from app.passwords.randomness import Randomness
from app.passwords.rows import Rows, copies, join
from app.passwords.steps.base import BaseStep, Extent, Operation, Site, Text, example, quote
from app.passwords.structure.forms import Form, chain, literal


class Wrap(Operation, Transducer[None]):
    """Puts text before and after the string."""

    start = None

    def __init__(self, before: Extent, left: str, right: str) -> None:
        self.left, self.right = left, right
        self.only_appends = not left
        self.extent = before.plus(frozenset(left + right), len(left + right))

    def apply(self, rows: Rows, randomness: Randomness) -> Rows:
        return join(copies(self.left, len(rows)), rows, copies(self.right, len(rows)))

    def undo(self, frontier: Frontier, search: Search) -> Frontier:
        frontier = search.read_text(frontier, self.right)
        return search.invert(frontier, self) if self.left else frontier

    def sources(self, state: None, output: str) -> Iterable[tuple[str, None, float]]:
        return [(output, None, 0.0)]

    def finish(self, state: None, rest: Node, search: Search) -> float:
        return weight_of_empty(search.read_text({rest: 0.0}, self.left))

    def shape(self, form: Form, budget: Budget) -> Form:
        return chain([literal(self.left), form, literal(self.right)])


class Constant(BaseStep):
    """Appends fixed text."""

    model_config = example(type="constant", value="-")

    type: Literal["constant"]
    value: Text = Field(description="The text to append.")

    def build(self, site: Site) -> Wrap:
        return Wrap(site.before, "", self.value)

    def summary(self) -> str:
        return quote(self.value)


class Surround(BaseStep):
    """Wraps the string so far in fixed text."""

    model_config = example(type="surround", left="(", right=")")

    type: Literal["surround"]
    left: Text = Field(description="What goes before.")
    right: Text | None = Field(None, description="What goes after; else the same as `left`.")

    def build(self, site: Site) -> Wrap:
        return Wrap(site.before, *self._sides())

    def summary(self) -> str:
        return " and ".join(map(quote, self._sides()))

    def _sides(self) -> tuple[str, str]:
        return self.left, self.left if self.right is None else self.right
