"""Finds the exposed field: the radiograph itself, less any frame, mount or viewer around it."""

from dataclasses import replace
from functools import cached_property
from math import ceil

import cv2
import numpy as np
from numpy.typing import NDArray

from dentometry.core.geometry import (
    Affine,
    Array,
    bounding_box,
    box_area,
    corners,
    length,
    signed_angle,
    unit,
)
from dentometry.models.picture import Image, Picture, local_range

Mask = NDArray[np.uint8]

SIDE = 224
"""Lengths here are in the pixels of a copy with this longer side."""
FLAT_LEVELS = 2.5
THINNEST = 5
"""Anything thinner is lettering or a rule."""
BLEED = 1.0
"""How far a step in grey shows beyond its place."""
SHORTEST_EDGE = 0.25
AIR = 0.3
"""Shares of the anatomy's size. Burnt-out air looks like a frame, so some of it is kept."""
MOST_ASKEW_DEG = 2.0
WORTH_TRIMMING = 0.8
"""As a share of the picture's area. The networks are taught to bear narrower margins."""


class Sketch:
    """A small copy of a picture. Boxes and outlines come back in the picture's frame."""

    def __init__(self, picture: Picture) -> None:
        width, height = (ceil(SIDE * side / max(picture.size)) for side in picture.size)
        self.picture = picture
        # Less its outermost pixels, which may be blended with what lies beyond.
        self.to_picture = picture.whole((width + 2, height + 2), stretch=3) @ Affine.shift((1, 1))
        self.grey = picture.crop(self.to_picture, (width, height))
        self.busy = (local_range(self.grey, 3) > FLAT_LEVELS).astype(np.uint8)

    def within_margins(self) -> Array:
        """Plain margins end in a step all along a side, as no air about a head does."""
        x, y, width, height = cv2.boundingRect(self.busy)
        if min(width, height) < 2 * THINNEST:
            return corners(self.picture.box)
        part = self.busy[y : y + height, x : x + width]
        stepped = [side.mean() > 0.9 for side in (part[:, 1], part[1], part[:, -2], part[-2])]
        inner = (x + 1.5, y + 1.5, x + width - 2.5, y + height - 2.5)
        rows, columns = self.grey.shape
        has_margin = np.array([x, y, columns - x - width, rows - y - height]) > 0
        inner_box = self.to_picture(np.reshape(inner, (2, 2))).ravel()
        return np.where(has_margin & stepped, inner_box, self.picture.box).reshape(2, 2)

    @cached_property
    def anatomy(self) -> Mask:
        """The largest busy area, with any of a like size, so that a mount of films stays whole."""
        solid = cv2.morphologyEx(self.busy, cv2.MORPH_OPEN, np.ones((THINNEST,) * 2, np.uint8))
        _, labels, statistics, _ = cv2.connectedComponentsWithStats(solid)
        areas = statistics[:, cv2.CC_STAT_AREA]
        areas[0] = 0
        return np.asarray((areas >= 0.3 * areas.max()).take(labels), np.uint8)

    def around_anatomy(self) -> Array:
        x, y, width, height = cv2.boundingRect(self.anatomy)
        air = AIR * max(width, height)
        spread = self.to_picture(corners((x - air, y - air, x + width + air, y + height + air)))
        return _shared(corners(self.picture.box), spread)

    def outline(self) -> Array:
        contours, _ = cv2.findContours(self.anatomy, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
        hull = cv2.approxPolyDP(cv2.convexHull(np.vstack(contours)), 1.2, closed=True)
        outline = self.around_anatomy()
        for start, along in _frame_edges(self.grey, self.anatomy, hull[:, 0].astype(float)):
            within = corners((-2 * SIDE, BLEED, 2 * SIDE, 2 * SIDE)) @ [along, _inward(along)]
            outline = _shared(outline, self.to_picture(start + within))
        return outline


def find_field(picture: Picture) -> Picture:
    """The picture with its field's outline, and cut down to that where much else surrounds it."""
    sketch = Sketch(picture)
    for narrower in (Sketch.within_margins, Sketch.around_anatomy):
        trimmed = _trimmed(sketch.picture, narrower(sketch))
        if trimmed is not sketch.picture:
            sketch = Sketch(trimmed)
    outline = sketch.outline()
    return _trimmed(replace(sketch.picture, field=sketch.picture.to_file(outline)), outline)


def _trimmed(picture: Picture, points: Array) -> Picture:
    box = bounding_box(points)
    return picture.part(box) if box_area(box) < WORTH_TRIMMING * box_area(picture.box) else picture


def _frame_edges(grey: Image, anatomy: Mask, hull: Array) -> list[tuple[Array, Array]]:
    """A point on each straight cut through the anatomy, and the cut's direction."""
    shortest = SHORTEST_EDGE * np.ptp(hull, axis=0).min()
    cuts = [
        (start, unit(end - start))
        for start, end in zip(hull, np.roll(hull, -1, axis=0), strict=True)
        if length(end - start) > shortest and _contact(grey, anatomy, start, end) > shortest
    ]
    # A profile can be straight from brow to nose, but only a frame has sides at right angles.
    directions = np.array([(1.0, 0.0), *(along for _, along in cuts)])
    askew = np.abs((signed_angle(directions[1:, None], directions) + 45) % 90 - 45)
    partners = (askew < MOST_ASKEW_DEG).sum(axis=1) - 1
    return [cut for cut, squared in zip(cuts, partners, strict=True) if squared]


def _contact(grey: Image, anatomy: Mask, start: Array, end: Array) -> int:
    """For how long the anatomy runs up to this line, if one plain grey lies beyond it."""
    line = np.linspace(start, end, int(length(end - start)) + 1)
    inward, last = _inward(unit(end - start)), np.array(grey.shape[::-1]) - 1

    def beside(image: Image | Mask, distance: float) -> Array:
        x, y = np.rint(line + distance * inward).clip(0, last).astype(int).T
        return np.asarray(image[y, x], float)

    beyond = beside(grey, -1.5)
    frame = np.median(beyond)
    if np.mean(np.abs(beyond - frame) <= FLAT_LEVELS) < 0.9:
        return 0
    step = np.abs(beside(grey, 2.5) - frame) > 3 * FLAT_LEVELS
    return int(beside(anatomy, 1.2)[step].sum())


def _inward(along: Array) -> Array:
    return np.array([-along[1], along[0]])


def _shared(polygon: Array, other: Array) -> Array:
    area, shared = cv2.intersectConvexConvex(polygon.astype(np.float32), other.astype(np.float32))
    return np.asarray(shared[:, 0], float) if area > 0 else polygon
