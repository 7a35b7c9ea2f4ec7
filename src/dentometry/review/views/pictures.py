"""The radiograph and the networks' score map, as images that a browser shows."""

import cv2
import numpy as np

from dentometry.analysis.observing import observe
from dentometry.core.errors import UsageError
from dentometry.core.geometry import Affine, Size, corners, extent
from dentometry.core.radiograph import Radiograph
from dentometry.io.result import Result
from dentometry.models import heatmaps
from dentometry.models.bundle import BUNDLED_NAMES, open_bundle
from dentometry.models.observation import ScoreMaps
from dentometry.models.picture import Image, reduction

LONGEST_SIDE = 4096
"""Graphics cards take no larger textures smoothly. Points keep the image's own pixels."""
SCORE_MAP_SIDE = 1600


def radiograph_bmp(radiograph: Radiograph) -> bytes:
    """Not compressed: on loopback that would take longer than sending it."""
    pixels = radiograph.pixels
    if max(radiograph.size) > LONGEST_SIDE:
        size = _within(radiograph.size, LONGEST_SIDE)
        return cv2.imencode(".bmp", cv2.resize(pixels, size, interpolation=cv2.INTER_AREA))[
            1
        ].tobytes()
    return cv2.imencode(".bmp", pixels)[1].tobytes()


def score_map_png(result: Result, radiograph: Radiograph, model: str | None) -> bytes:
    """Each point's heatmap, relative to its own peak. They are not stored, so the model runs."""
    name = result.model.name
    bundles = [open_bundle(one) for one in (model, name if name in BUNDLED_NAMES else None) if one]
    bundle = next((one for one in bundles if one.manifest.version == result.model.version), None)
    if bundle is None:
        raise UsageError("The score map needs the model that made this result. Give it as --model.")
    seen = observe(radiograph, bundle=bundle)[1]
    if (seen.teeth or seen.landmarks) and not seen.score_maps:
        raise UsageError("This model gives no score map.")
    size = _within(radiograph.size, SCORE_MAP_SIDE)
    zoom = Affine.scale(*np.divide(size, radiograph.size))
    to_map = Affine.shift((-0.5, -0.5)) @ zoom @ Affine.shift((0.5, 0.5))
    scores = np.zeros(size[::-1], np.float32)
    for maps in seen.score_maps:
        _paint(scores, maps, to_map)
    levels = (255 * scores.clip(0, 1)).astype(np.uint8)
    colours = cv2.applyColorMap(levels, cv2.COLORMAP_PLASMA)
    opacity = (210 * np.sqrt((scores - 0.02).clip(0, 1))).astype(np.uint8)
    return cv2.imencode(".png", np.dstack([colours, opacity]))[1].tobytes()


def _within(size: Size, side: int) -> Size:
    return max(round(size[0] * side / max(size)), 1), max(round(size[1] * side / max(size)), 1)


def _paint(scores: Image, maps: ScoreMaps, to_map: Affine) -> None:
    for chances, shift in zip(maps.chances, maps.shifts, strict=True):
        placed = to_map @ Affine.shift(shift) @ maps.to_file @ reduction(heatmaps.STRIDE)
        outline = placed(corners(extent(chances.shape[::-1])))
        start, end = (
            bound.astype(int).clip(0, scores.shape[::-1])
            for bound in (outline.min(axis=0), outline.max(axis=0))
        )
        part = scores[start[1] : end[1], start[0] : end[0]]
        if part.size:
            matrix = np.column_stack([placed.linear, placed.offset - start])
            warped = cv2.warpAffine(chances, matrix, part.shape[::-1], flags=cv2.INTER_CUBIC)
            np.maximum(part, warped / chances.max(), out=part)
