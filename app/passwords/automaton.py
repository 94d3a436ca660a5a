"""The exact probability of a password, found by undoing a pipeline's steps from last to first.

What the steps still to be undone must have made is a set of strings, each with a weight: the chance
that the later steps turn it into the password. That set is a weighted automaton which reads from
right to left, and a `Frontier` holds its start nodes. Undoing an append moves the frontier along
the words. Undoing a rewrite wraps each node in a transducer. Nodes are built only when reached.
When no step is left, the weight of the empty string is the probability. All weights are in log2.
"""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable
from typing import Generic, TypeVar

from app.passwords.budget import Budget
from app.passwords.logarithms import NEVER, log2_add
from app.passwords.strings import Strings
from app.passwords.trie import Trie

State = TypeVar("State", bound=Hashable)
Edges = dict[str, list[tuple["Node", float]]]
Frontier = dict["Node", float]

NODE_WORK = 3
"""Building a node costs about as much as following this many edges."""


class Node(ABC):
    """A set of weighted strings."""

    __slots__ = ()

    @abstractmethod
    def edges(self) -> Edges:
        """For each last character, what may stand before it."""

    @abstractmethod
    def end(self) -> float:
        """The weight of the empty string."""


class Prefix(Node):
    """One string: the password's first characters."""

    __slots__ = ("_edges",)

    def __init__(self, edges: Edges) -> None:
        self._edges = edges

    def edges(self) -> Edges:
        return self._edges

    def end(self) -> float:
        return NEVER if self._edges else 0.0


class Transducer(ABC, Generic[State]):
    """A step's effect, read from right to left, in such a way that no input is read twice."""

    start: State

    @abstractmethod
    def sources(self, state: State, output: str) -> Iterable[tuple[str, State, float]]:
        """The input characters that can become `output`, each with the next state and a weight."""

    def dropped(self, state: State) -> Iterable[tuple[str, State, float]]:
        """The same for the input characters that can vanish here."""
        return ()

    @abstractmethod
    def finish(self, state: State, rest: Node, search: "Search") -> float:
        """The weight of the input ending in this state, with `rest` left of the output."""


class Search:
    """The work budget and the tries that the passwords of one call share."""

    def __init__(self, budget: Budget) -> None:
        self.budget = budget
        self._tries: dict[Strings, Trie] = {}

    def read_text(self, frontier: Frontier, text: str) -> Frontier:
        """Takes `text` off the end of the strings."""
        for character in reversed(text):
            if not frontier:
                break
            work = len(frontier)
            frontier = _follow(frontier, character)
            self.budget.spend(work + len(frontier))
        return frontier

    def read_any(self, frontier: Frontier, strings: Strings) -> Frontier:
        """Takes any one of `strings` off the end, each with a weight of one."""
        if strings not in self._tries:
            self._tries[strings] = Trie.of(strings)
        reached: Frontier = {}
        level = {self._tries[strings]: frontier}
        while level:
            deeper: dict[Trie, Frontier] = {}
            for trie, nodes in level.items():
                if trie.rest is not None:
                    add_to(reached, self.read_text(nodes, trie.rest))
                    continue
                if trie.is_whole:
                    add_to(reached, nodes)
                self._descend(trie.children(self.budget), nodes, deeper)
            level = deeper
        return reached

    def _descend(
        self, children: dict[str, Trie], nodes: Frontier, deeper: dict[Trie, Frontier]
    ) -> None:
        work = 2 * len(nodes)
        for node, weight in nodes.items():
            edges = node.edges()
            for character in edges if len(edges) < len(children) else children:
                if character in edges and character in children:
                    work += len(edges[character])
                    reached = deeper.setdefault(children[character], {})
                    for target, step in edges[character]:
                        reached[target] = log2_add(reached.get(target, NEVER), weight + step)
        self.budget.spend(work)

    def invert(self, frontier: Frontier, transducer: Transducer[State]) -> Frontier:
        """The inputs that the transducer turns into the frontier's strings."""
        self.budget.spend(NODE_WORK)
        layer = _Layer(transducer, self)
        return {layer[node, transducer.start]: weight for node, weight in frontier.items()}


def spell(password: str) -> Frontier:
    """The automaton that holds only this string."""
    node = Prefix({})
    for character in password:
        node = Prefix({character: [(node, 0.0)]})
    return {node: 0.0}


def add_to(total: Frontier, frontier: Frontier, log2_factor: float = 0.0) -> None:
    for node, weight in frontier.items():
        total[node] = log2_add(total.get(node, NEVER), weight + log2_factor)


def weight_of_empty(frontier: Frontier) -> float:
    total = NEVER
    for node, weight in frontier.items():
        total = log2_add(total, weight + node.end())
    return total


def _follow(frontier: Frontier, character: str) -> Frontier:
    reached: Frontier = {}
    for node, weight in frontier.items():
        for target, step in node.edges().get(character, ()):
            reached[target] = log2_add(reached.get(target, NEVER), weight + step)
    return reached


class _Layer(dict[tuple[Node, State], Node]):
    """The nodes of one inverted step, made on first use."""

    def __init__(self, transducer: Transducer[State], search: Search) -> None:
        self.transducer = transducer
        self.search = search

    def __missing__(self, key: tuple[Node, State]) -> Node:
        self.search.budget.spend(NODE_WORK)
        node = self[key] = _Inverted(self, *key)
        return node


class _Inverted(Node, Generic[State]):
    """The inputs that a transducer, in a state, turns into the strings of another node."""

    __slots__ = ("_edges", "_end", "_layer", "_output", "_state")

    def __init__(self, layer: _Layer[State], output: Node, state: State) -> None:
        self._layer = layer
        self._output = output
        self._state = state
        self._edges: Edges | None = None
        self._end: float | None = None

    def edges(self) -> Edges:
        if self._edges is not None:
            return self._edges
        layer, edges, work = self._layer, Edges(), NODE_WORK
        for output, targets in self._output.edges().items():
            for source, state, weight in layer.transducer.sources(self._state, output):
                work += 1 + len(targets)
                moves = edges.setdefault(source, [])
                for target, step in targets:
                    moves.append((layer[target, state], weight + step))
        for source, state, weight in layer.transducer.dropped(self._state):
            edges.setdefault(source, []).append((layer[self._output, state], weight))
        # Several ways to one node become one edge, or they would multiply with each step.
        for moves in edges.values():
            if len(moves) > 1:
                merged: Frontier = {}
                for target, weight in moves:
                    merged[target] = log2_add(merged.get(target, NEVER), weight)
                moves[:] = merged.items()
        layer.search.budget.spend(work)
        self._edges = edges
        return edges

    def end(self) -> float:
        if self._end is None:
            layer = self._layer
            self._end = layer.transducer.finish(self._state, self._output, layer.search)
        return self._end
