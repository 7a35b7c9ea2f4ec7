"""Reads a detector's cells: the objects in them, and a segmenter's masks.

Detectors work in the frame of their input's pixel edges, half a pixel off the crop's.
"""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from dentometry.core.geometry import Affine, Array, box_iou, inside
from dentometry.models.bundle import Bundle
from dentometry.models.heatmaps import cell_grid, sigmoid
from dentometry.models.observation import ToothMasks
from dentometry.models.picture import Image, Picture

CLASSES = ("roots-1", "roots-2", "roots-3", "ARR", "PLS")
TOOTH_CLASSES = 3
EDGES_TO_CROP = Affine.shift((-0.5, -0.5))
LEAST_SCORE, MOST_OVERLAP = 0.3, 0.5
MASK_SCORE, MASK_OVERLAP = 0.15, 0.7
"""The paper's, set to give too many masks, which are then merged."""
MASK_STRIDE = 4
MOST_OBJECTS = 40


@dataclass(frozen=True, eq=False)
class Detections:
    to_picture: Affine
    outputs: dict[str, Image]
    cells: NDArray[np.intp]
    """Those that were kept, by falling score."""

    def __getitem__(self, output: str) -> Image:
        return np.asarray(self.outputs[output][self.cells])

    @property
    def scores(self) -> Array:
        return sigmoid(self["classes"].max(axis=1)).astype(float)

    @property
    def classes(self) -> list[int]:
        return [int(index) for index in self["classes"].argmax(axis=1)]


def detect(
    bundle: Bundle,
    graph: str,
    picture: Picture,
    least_score: float = LEAST_SCORE,
    most_overlap: float = MOST_OVERLAP,
) -> Detections:
    """A tooth suppresses teeth of any class, since it cannot have both one root and two."""
    size = bundle.manifest.graphs[graph].size
    whole = picture.whole(size)
    outputs = {k: v[0] for k, v in bundle.run(graph, [picture.crop(whole, size)]).items()}
    scores, boxes = sigmoid(outputs["classes"].max(axis=1)), outputs["boxes"].tolist()
    groups = outputs["classes"].argmax(axis=1).clip(TOOTH_CLASSES - 1)
    kept: list[int] = []
    for cell in np.argsort(-scores)[: (scores > least_score).sum()].tolist():
        rivals = (boxes[other] for other in kept if groups[other] == groups[cell])
        if all(box_iou(boxes[cell], rival) <= most_overlap for rival in rivals):
            kept.append(cell)
        if len(kept) == MOST_OBJECTS:
            break
    return Detections(whole @ EDGES_TO_CROP, outputs, np.array(kept, np.intp))


def segment(bundle: Bundle, graph: str, picture: Picture) -> ToothMasks:
    found = detect(bundle, graph, picture, MASK_SCORE, MASK_OVERLAP)
    size = bundle.manifest.graphs[graph].size
    logits = np.tensordot(found["coefficients"], found.outputs["prototypes"], 1)
    pixels = cell_grid(*size[::-1], stride=1) + 0.5
    masks = np.zeros((len(logits), *size[::-1]), bool)
    for mask, coarse, box in zip(masks, logits, found["boxes"].tolist(), strict=True):
        mask[:] = (cv2.resize(coarse, size) > 0) & inside(pixels, box)
    to_file = picture.to_file @ found.to_picture @ EDGES_TO_CROP.inverse()
    return ToothMasks(masks, found.scores, to_file)
