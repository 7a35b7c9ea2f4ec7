"""Reads the tooth network's maps of each candidate: keypoints, outline and ligament space."""

from dataclasses import dataclass

import cv2
import numpy as np

from dentometry.core.geometry import Affine, Array
from dentometry.models import heatmaps
from dentometry.models.bundle import Bundle
from dentometry.models.film import Candidate
from dentometry.models.picture import Image, Picture, reduction
from dentometry.models.tooth_frame import TOOTH_POINTS, ToothFrame

REACH = 20.0
FAINTEST_LIGAMENT = 0.6
OUTLINE_TOLERANCE = 0.4
"""In crop pixels."""


@dataclass(frozen=True, eq=False)
class Reading:
    """One tooth in the upright picture, with its sides still called left and right."""

    heat: float
    logits: dict[str, float]
    """The two networks' evidence, added where both give it."""
    points: dict[str, Array]
    covariances: dict[str, Array]
    outline: Array
    ligaments: list[tuple[float, Array]]
    """The score and outline of each stretch of widened ligament space."""
    chances: dict[str, Image]
    crop: Affine


def read_teeth(bundle: Bundle, picture: Picture, candidates: list[Candidate]) -> list[Reading]:
    """Each network reads each crop as it is and mirrored, and the readings are averaged."""
    graph, geometry = bundle.manifest.graphs["tooth"], bundle.manifest.film
    assert geometry is not None
    crops = [ToothFrame(c.points).crop(graph.size, geometry.tooth_fills) for c in candidates]
    images = [picture.crop(crop, graph.size) for crop in crops]
    images += [image[:, ::-1] for image in images]
    runs = [
        bundle.run(name, images)
        for name in ("tooth", "tooth-twin")
        if name in bundle.manifest.graphs
    ]
    outputs = {head: np.mean([run[head] for run in runs], axis=0) for head in runs[0]}
    maps, mirrored_maps = np.split(outputs["maps"], 2)
    maps = (maps + mirrored_maps[:, _other_side(graph.maps), :, ::-1]) / 2
    scores, mirrored_scores = np.split(outputs["scores"], 2)
    mirrored_scores[:, graph.scores.index("mesial-right")] *= -1
    scores = (scores + mirrored_scores[:, _other_side(graph.scores)]) / 2

    readings = []
    for candidate, crop, tooth_maps, tooth_scores in zip(
        candidates, crops, maps, scores, strict=True
    ):
        named = dict(zip(graph.maps, tooth_maps, strict=True))
        chances = heatmaps.probabilities(np.stack([named[name] for name in TOOTH_POINTS]))
        points, covariances = heatmaps.decode(chances, REACH)
        outlines = _regions(named["outline"], 0.5, crop)
        if not outlines:
            continue
        readings.append(
            Reading(
                heat=candidate.score,
                logits={
                    name: float(score) + candidate.logits.get(name, 0.0)
                    for name, score in zip(graph.scores, tooth_scores, strict=True)
                },
                points=dict(zip(TOOTH_POINTS, crop(points), strict=True)),
                covariances=dict(zip(TOOTH_POINTS, crop.covariance(covariances), strict=True)),
                outline=outlines[0][1].clip(picture.box[:2], picture.box[2:]),
                ligaments=_regions(named["PLS"], FAINTEST_LIGAMENT, crop),
                chances=dict(zip(TOOTH_POINTS, chances, strict=True)),
                crop=crop,
            )
        )
    return readings


def _other_side(names: tuple[str, ...]) -> list[int]:
    def swapped(name: str) -> str:
        point, space, rest = name.partition(" ")
        return point[:-2] + {"-l": "-r", "-r": "-l"}.get(point[-2:], point[-2:]) + space + rest

    return [names.index(swapped(name)) for name in names]


def _regions(logits: Image, faintest: float, crop: Affine) -> list[tuple[float, Array]]:
    """The peak and the outline of each region of a map, the largest first."""
    chances = heatmaps.sigmoid(logits)
    if chances.max() < faintest:
        return []
    zoom = 2 * heatmaps.STRIDE
    fine = cv2.resize(chances, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_CUBIC)
    mask = (fine > min(faintest, 0.6 * chances.max())).astype(np.uint8)
    contours, _ = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    regions = []
    for contour in sorted(contours, key=cv2.contourArea, reverse=True):
        x, y, width, height = cv2.boundingRect(contour)
        peak = min(float(fine[y : y + height, x : x + width].max()), 1.0)
        if peak >= faintest:
            outline = cv2.approxPolyDP(contour, 2 * OUTLINE_TOLERANCE, closed=True)[:, 0]
            regions.append((peak, (crop @ reduction(2).inverse())(outline)))
    return regions
