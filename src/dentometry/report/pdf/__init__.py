"""The PDF report, for the patient's record."""

from dentometry.report.pdf.record import is_of_another_image, is_replaceable, render

__all__ = ["is_of_another_image", "is_replaceable", "render"]
