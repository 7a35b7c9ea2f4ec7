"""Two cases compared."""

from dataclasses import asdict, replace

from dentometry.report import comparison, labels
from dentometry.report.drawing import Dot, Line, Shape, Text
from dentometry.report.picture import label_size
from dentometry.review.views import Json, shapes

FRAME = (0, 0, 520, 560)


def compared(found: comparison.Comparison) -> Json:
    return {
        "summary": comparison.summary(found),
        "notes": comparison.notes(found),
        "tables": [asdict(table) for table in comparison.tables(found)],
        "figures": [
            {
                "title": figure.title,
                "legend": figure.legend,
                "frame": FRAME,
                "shapes": shapes.encode(_in_frame(figure)),
            }
            for figure in comparison.figures(found)
        ],
    }


def _in_frame(figure: comparison.Figure) -> list[Shape]:
    to_frame, fixed = figure.fitted(FRAME), list[Shape]()
    for shape in figure.shapes:
        if isinstance(shape, Line):
            fixed.append(replace(shape, points=to_frame(shape.points)))
        elif isinstance(shape, Dot):
            fixed.append(replace(shape, centre=to_frame(shape.centre)))
    for spot in labels.place(figure.shapes, to_frame, FRAME, label_size):
        label = spot.label
        if spot.leader is not None:
            fixed.append(Line(spot.leader, label.colour, 0.8, 0.6))
        fixed.append(Text(spot.centre, label.text, label.colour, label.size, bold=True))
    return fixed
