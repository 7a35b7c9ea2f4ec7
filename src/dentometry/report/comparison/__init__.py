"""What changed between two radiographs, in tables, notes and figures that any format can show."""

from dentometry.report.comparison.changes import Comparison
from dentometry.report.comparison.figures import Figure, figures
from dentometry.report.comparison.notes import notes, summary
from dentometry.report.comparison.tables import Table, tables

__all__ = ["Comparison", "Figure", "Table", "figures", "notes", "summary", "tables"]
