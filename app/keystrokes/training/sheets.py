"""A table of figures in an evaluation's report."""

from typing import NamedTuple


class Sheet(NamedTuple):
    """A table whose first row names its columns."""

    title: str
    rows: list[list[str]]

    def as_markdown(self) -> str:
        header, *body = self.rows
        lines = [f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *body)]
        return "\n".join([f"## {self.title}", "", *lines, ""])
