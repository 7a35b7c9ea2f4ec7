"""A comparison for the terminal, at 80 columns."""

from rich.console import Group, RenderableType
from rich.text import Text

from dentometry.report.comparison.changes import Comparison
from dentometry.report.comparison.notes import WARNING, notes, summary
from dentometry.report.comparison.tables import tables
from dentometry.report.table import plain_table


def render(comparison: Comparison) -> RenderableType:
    parts: list[RenderableType] = []
    for table in tables(comparison):
        shown = plain_table(*table.headers, left=(0,))
        for row, exceeds in zip(table.rows, table.exceeds, strict=True):
            shown.add_row(*map(Text, row), style="bold yellow" if exceeds else None)
        parts += [Text(table.title, "bold cyan"), shown, Text()]
    lines = (Text(n, "yellow" if n.startswith(WARNING) else "dim") for n in notes(comparison))
    return Group(*parts, Text(summary(comparison), "bold"), *lines)
