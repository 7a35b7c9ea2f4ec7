"""Cuts network inputs from a radiograph. Training and inference both crop through here."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cache

import cv2
import numpy as np
from numpy.typing import NDArray

from dentometry.core.geometry import Affine, Array, Box, Size, corners, extent
from dentometry.core.radiograph import Pixels

Image = NDArray[np.float32]
SUPERSAMPLING = 2
VIEWS = [(quarters, mirrored) for quarters in range(4) for mirrored in (False, True)]
FLIPS = {(-1, 1): 1, (1, -1): 0, (-1, -1): -1}
"""OpenCV's codes, by the signs of x and y."""
DIM_LEVELS = 100
FLATTEST_SD = 3.0
"""In grey levels. A flatter crop is not stretched further, as that would only show noise."""


@dataclass(frozen=True, eq=False)
class Picture:
    """A view of a radiograph, with square pixels, that may be turned, mirrored or inverted."""

    levels: list[Pixels]
    """The pixels, then ever halved copies as crops ask for them. Views share the list."""
    to_pixels: Affine
    pixels_to_file: Affine
    size: tuple[float, float]
    field: Array
    """The outline of what the rays exposed, in the file."""
    inverted: bool = False

    @classmethod
    def of(cls, pixels: Pixels, aspect: float = 1.0) -> Picture:
        height, width = pixels.shape
        size = (width, height * aspect)
        to_middle = Affine.scale(1, 1 / aspect) @ Affine.centred(size)
        to_pixels = Affine.centred((width, height)).inverse() @ to_middle
        return cls([pixels], to_pixels, Affine.scale(1), size, corners(extent((width, height))))

    @classmethod
    def canonical(cls, pixels: Pixels, aspect: float = 1.0) -> Picture:
        """The very same pixels, however the file was turned, mirrored or inverted.

        Int8 networks magnify a difference in rounding, and it could tip a tooth over a threshold.
        """
        height, width = pixels.shape
        rows, columns = ((np.s_[: n // 2], np.s_[n - n // 2 :]) for n in pixels.shape)
        quadrants = np.array([[cv2.mean(pixels[r, c])[0] - 127.5 for c in columns] for r in rows])
        light = quadrants.sum() > 0
        view = max(
            (view for view in VIEWS if height == width or view[0] % 2 == (width > height)),
            key=lambda view: turned(-quadrants if light else quadrants, *view).tolist(),
        )
        picture = cls.of(pixels, aspect).turned(*view)
        picture = (picture.negative() if light else picture).on_its_own()
        return replace(picture, levels=[_undimmed(picture.levels[0])])

    @property
    def to_file(self) -> Affine:
        return self.pixels_to_file @ self.to_pixels

    @property
    def box(self) -> Box:
        return extent(self.size)

    def turned(self, quarters: int, mirrored: bool = False) -> Picture:
        """The view turned clockwise, then mirrored left to right."""
        size = (self.size[1], self.size[0]) if quarters % 2 else self.size
        turn = Affine(Affine.turn(-90 * quarters).linear.round(), np.zeros(2))
        undo = turn @ Affine.scale(-1 if mirrored else 1, 1)
        to_self = Affine.centred(self.size).inverse() @ undo @ Affine.centred(size)
        return replace(self, to_pixels=self.to_pixels @ to_self, size=size)

    def part(self, box: Box) -> Picture:
        size = (box[2] - box[0], box[3] - box[1])
        to_self = Affine.shift(np.add(box[:2], 0.5))
        return replace(self, to_pixels=self.to_pixels @ to_self, size=size)

    def negative(self) -> Picture:
        return replace(self, inverted=not self.inverted)

    def on_its_own(self) -> Picture:
        """The same view, on a copy of just its pixels, the way round that it shows them."""
        ends = self.to_pixels(np.reshape(self.box, (2, 2)))
        start, end = np.sort(np.rint(ends + 0.5).clip(0).astype(int), axis=0)
        pixels = self.levels[0][start[1] : end[1], start[0] : end[0]]
        to_middle = Affine.centred(pixels.shape[::-1]) @ Affine.shift(-start)
        turn = Affine(np.sign(self.to_pixels.linear).T, np.zeros(2))
        if not turn.linear[0, 0]:
            pixels = np.asarray(cv2.transpose(pixels))
        if (flip := FLIPS.get(tuple(turn.linear.sum(axis=1)))) is not None:
            pixels = np.asarray(cv2.flip(pixels, flip))
        if self.inverted:
            pixels = ~pixels
        to_copy = Affine.centred(pixels.shape[::-1]).inverse() @ turn @ to_middle
        return replace(
            self,
            levels=[pixels],
            to_pixels=to_copy @ self.to_pixels,
            pixels_to_file=self.pixels_to_file @ to_copy.inverse(),
            inverted=False,
        )

    def clearance(self, points: Array) -> Array:
        """How far each point lies within the field. Outside it, that is negative."""
        outline = self.to_file.inverse()(self.field).astype(np.float32)
        found = [cv2.pointPolygonTest(outline, xy, True) for xy in points.reshape(-1, 2).tolist()]
        return np.reshape(found, points.shape[:-1])

    def whole(self, size: Size, stretch: float = 1.0) -> Affine:
        """The crop that shows everything, its aspect changed by `stretch` at most."""
        x, y = self.size[0] / size[0], self.size[1] / size[1]
        scale = Affine.scale(max(x, y / stretch), max(y, x / stretch))
        return Affine.centred(self.size).inverse() @ scale @ Affine.centred(size)

    def crop(self, to_picture: Affine, size: Size, outside: int = 0) -> Image:
        """Grey levels from 0 to 255, each averaged over its area whatever the file's resolution."""
        to_pixels = self.to_pixels @ to_picture @ reduction(1 / SUPERSAMPLING)
        level = max(int(np.log2(to_pixels.magnification) + 0.25), 0)
        while len(self.levels) <= level and min(self.levels[-1].shape) > 1:
            self.levels.append(halve(self.levels[-1]))
        level = min(level, len(self.levels) - 1)
        to_level = reduction(0.5**level) @ to_pixels
        fine = cv2.warpAffine(
            self.levels[level],
            np.column_stack([to_level.linear, to_level.offset]),
            (size[0] * SUPERSAMPLING, size[1] * SUPERSAMPLING),
            flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
            borderValue=(255 - outside if self.inverted else outside,),
        )
        grey = np.asarray(
            cv2.resize(fine.astype(np.float32), size, interpolation=cv2.INTER_AREA), np.float32
        )
        return 255 - grey if self.inverted else grey


def _undimmed(pixels: Pixels) -> Pixels:
    """What counts as flat is set in grey levels, so a picture that uses few is stretched."""
    if np.ptp(pixels[::16, ::16]) >= DIM_LEVELS:
        return pixels
    return np.asarray(
        cv2.normalize(pixels, np.empty(pixels.shape, np.uint8), 0, 255, cv2.NORM_MINMAX)
    )


def turned(image: Image, quarters: int, mirrored: bool) -> Image:
    """As `Picture.turned`, for a crop."""
    image = np.rot90(image, -quarters)
    return image[:, ::-1] if mirrored else image


@cache
def reduction(factor: float) -> Affine:
    """From the pixels of a copy that is `factor` times smaller to the original's."""
    return Affine.shift(((factor - 1) / 2,) * 2) @ Affine.scale(factor)


def halve(pixels: Pixels) -> Pixels:
    height, width = pixels.shape[0] // 2, pixels.shape[1] // 2
    even = pixels[: 2 * height, : 2 * width]
    return np.asarray(cv2.resize(even, (width, height), interpolation=cv2.INTER_AREA), np.uint8)


def local_range(image: Image, side: int) -> Image:
    """The lightest less the darkest grey in a square about each pixel."""
    square = np.ones((side, side), np.uint8)
    return np.asarray(cv2.morphologyEx(image, cv2.MORPH_GRADIENT, square), np.float32)


def standardise(crops: list[Image]) -> Image:
    """A network's input: each crop at mean 0 and SD 1, so that exposure does not matter."""
    batch = np.stack(crops)[:, None]
    batch -= batch.mean(axis=(2, 3), keepdims=True)
    batch /= np.sqrt(np.square(batch).mean(axis=(2, 3), keepdims=True) + FLATTEST_SD**2)
    return batch
