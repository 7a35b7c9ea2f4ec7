"""The PDF report, for the patient's record."""

from dentometry.report.pdf.document import is_ours
from dentometry.report.pdf.record import render

__all__ = ["is_ours", "render"]
