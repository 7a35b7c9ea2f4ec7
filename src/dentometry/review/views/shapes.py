"""A drawing's shapes, for the page to paint."""

from collections.abc import Sequence

import numpy as np

from dentometry.core.geometry import Affine, Box, bounding_box, extent
from dentometry.io.result import Result
from dentometry.report import labels
from dentometry.report.drawing import Label, Shape, pixel_shape
from dentometry.report.picture import FEWEST_POINTS_TO_ZOOM, label_size
from dentometry.review.views import Json

SPAN = 880
"""In display units, the side of a laptop's view. Labels that are apart there stay so zoomed in."""
FOCUS_MARGIN = 0.13
_EVERYWHERE = (-1e6, -1e6, 1e6, 1e6)


def encode(shapes: Sequence[Shape]) -> list[Json]:
    return [
        {"type": type(shape).__name__.lower()}
        | {name: _plain(value) for name, value in vars(shape).items()}
        for shape in shapes
    ]


def label_spots(shapes: Sequence[Shape], result: Result) -> list[Json]:
    """For each label in order, its middle and its leader's end, from its anchor."""
    box, square = focus(result), pixel_shape(result.image)
    zoom = SPAN / max((np.subtract(box[2:], box[:2]) * square).max(), 1.0)
    to_display = Affine.scale(*zoom * square)
    spots = {
        id(spot.label): spot for spot in labels.place(shapes, to_display, _EVERYWHERE, label_size)
    }

    def from_anchor(spot: labels.Placed) -> Json:
        anchor = to_display(spot.label.anchor)
        return {
            "offset": _plain(spot.centre - anchor),
            "size": _plain(np.subtract(spot.box[2:], spot.box[:2])),
            "leader": None if spot.leader is None else _plain(spot.leader[1] - anchor),
        }

    return [from_anchor(spots[id(shape)]) for shape in shapes if isinstance(shape, Label)]


def focus(result: Result) -> Box:
    """What fills the view at first. On a whole skull the points of the face would be a clot."""
    if len(result.landmarks) < FEWEST_POINTS_TO_ZOOM:
        return extent((result.image.width, result.image.height))
    placed = np.array([point.point for point in result.landmarks.values()])
    middle = (placed.min(axis=0) + placed.max(axis=0)) / 2
    return bounding_box(middle + (placed - middle) * (1 + 2 * FOCUS_MARGIN))


def _plain(value: object) -> object:
    return value.round(2).tolist() if isinstance(value, np.ndarray) else value
