"""One tooth's crop: its keypoints, outline, class and ligament space."""

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike
from torch import Tensor

from dentometry.core.geometry import Affine, Array, Box, corners, extent, inside, length
from dentometry.datasets.sample import LabelledTooth, Sample, stack
from dentometry.models.heatmaps import STRIDE
from dentometry.models.picture import Image
from dentometry.models.tooth_frame import (
    APEXES_SEEN,
    POSITIONS,
    ROOTS,
    TOOTH_FLAGS,
    TOOTH_MAPS,
    TOOTH_POINTS,
    TOOTH_SCORES,
    TOOTH_SIZE,
    ToothFrame,
    channels,
)
from dentometry.training import augment, defects
from dentometry.training.networks.layers import Tensors
from dentometry.training.networks.pyramid import Design
from dentometry.training.objectives.heatmaps import binary_loss, class_loss, point_loss
from dentometry.training.tasks.films import (
    Film,
    both_ways,
    is_measurable,
    mesial_is_right,
    mesial_target,
    visible_outline,
)
from dentometry.training.tasks.task import Example, Task

CELLS = (TOOTH_SIZE[0] // STRIDE, TOOTH_SIZE[1] // STRIDE)
POINT_WEIGHTS = np.array(
    [{"BL": 2.0, "crown": 0.4, "root": 0.4}.get(n.split("-")[0], 1.0) for n in TOOTH_POINTS]
)
UNMEASURABLE_SHARE = 0.06


class ToothTask(Task):
    size = TOOTH_SIZE
    design = Design(maps=TOOTH_MAPS, scores=TOOTH_SCORES)

    def __init__(self, samples: list[Sample], defect_share: float) -> None:
        self.defect_share = defect_share
        films = both_ways(samples)
        self.teeth = [(film, tooth) for film in films for tooth in film.labels.teeth]
        self.unmeasurable = [(film, box) for film in films for box in film.labels.unmeasurable]
        appeal = np.array([_appeal(film.labels, tooth) for film, tooth in self.teeth])
        self.chances = appeal / appeal.sum()

    def example(self, rng: Generator) -> Example:
        if self.unmeasurable and rng.random() < UNMEASURABLE_SHARE:
            return _unmeasurable(rng, *self.unmeasurable[rng.integers(len(self.unmeasurable))])
        film, tooth = self.teeth[rng.choice(len(self.teeth), p=self.chances)]
        window = film.random_window(rng) if rng.random() < 0.25 else film.picture.box
        if not is_measurable(tooth, window):
            window = film.picture.box
        frame = ToothFrame.around(visible_outline(tooth, window), tooth.axis_deg)
        crop = frame.crop() @ augment.jitter(rng, TOOTH_SIZE, degrees=5, stretch=0.07, shift=4)
        to_crop = crop.inverse()

        scene = scene_of(film, tooth, crop)
        ligament = _ligament(film.labels, to_crop)
        furcation = {"healthy": 0.0, "involved": 1.0}.get(tooth.furcation or "", np.nan)
        # Both are drawn along the tooth's edge, which a stand-in outline does not follow.
        if rng.random() < self.defect_share and tooth.outlined:
            defects.lose_bone(scene, rng)
            furcation = np.nan
        if rng.random() < 0.25 and tooth.outlined:
            defects.add_decoy(scene, rng)
            ligament[:] = np.nan
        image = augment.keep_within(scene.image, to_crop(corners(window)), augment.frame_grey(rng))

        ends = dict(zip(("crown", "root"), to_crop(frame.ends), strict=False))
        points = stack(scene.points | ends, TOOTH_POINTS)
        in_picture = inside(crop(points), window, margin=-1)
        seen = dict(zip((f"{name} seen" for name in TOOTH_POINTS), in_picture, strict=True))
        has_root = np.array([tooth.roots > 1, tooth.roots > 1, tooth.roots != 2])
        if not tooth.apex_cut:  # An apex that is merely unlabelled may well be in the picture.
            has_root &= [name.removesuffix(" seen") in scene.points for name in APEXES_SEEN]
        flags = {
            "whole": 1.0,
            "upper": film.labels.jaw == "upper",
            "mesial-right": mesial_target(tooth),
            "furcation": furcation if seen["FA seen"] else np.nan,
        } | {
            name: seen[name] if has else np.nan
            for name, has in zip(APEXES_SEEN, has_root, strict=True)
        }
        outline = _cells(augment.keep_within(scene.tooth, to_crop(corners(window)), 0))
        return augment.other_device(rng, image), {
            "points": points,
            "weights": POINT_WEIGHTS
            * inside(points, extent(TOOTH_SIZE))
            * np.where(in_picture, 1, 0.3),
            "outline": outline if tooth.outlined else np.full_like(outline, np.nan),
            "PLS": ligament,
            "flags": [flags[name] for name in TOOTH_FLAGS],
            "position": tooth.position - 1 if tooth.position else np.nan,
            "roots": tooth.roots - 1 if tooth.roots_known else np.nan,
        }

    def loss(self, outputs: Tensors, targets: Tensors) -> Tensor:
        maps, scores = outputs["maps"], outputs["scores"]
        return (
            point_loss(maps[:, : len(TOOTH_POINTS)], targets["points"], targets["weights"])
            + 4 * binary_loss(maps[:, TOOTH_MAPS.index("outline")], targets["outline"])
            + 8 * binary_loss(maps[:, TOOTH_MAPS.index("PLS")], targets["PLS"], positive_weight=4)
            + 1.2 * binary_loss(scores[:, : len(TOOTH_FLAGS)], targets["flags"])
            + 0.15 * class_loss(scores[:, channels(TOOTH_SCORES, POSITIONS)], targets["position"])
            + 0.25 * class_loss(scores[:, channels(TOOTH_SCORES, ROOTS)], targets["roots"])
        )


def _appeal(labels: Sample, tooth: LabelledTooth) -> float:
    """Teeth with something rare about them are drawn more often."""
    gaps = length(stack(tooth.points, ("CEJ-m", "CEJ-d")) - stack(tooth.points, ("BL-m", "BL-d")))
    deep = bool((gaps > 0.2 * ToothFrame.around(tooth.outline, tooth.axis_deg).length).any())
    lines = [f.line for f in labels.findings if f.line is not None and not f.doubtful]
    widened = any(inside(line.mean(axis=0), tooth.box) for line in lines)
    front = tooth.position in (1, 2, 3)
    return 1 + deep + widened + (tooth.furcation == "involved") + 0.5 * front


def scene_of(film: Film, tooth: LabelledTooth, crop: Affine) -> defects.Scene:
    to_crop = crop.inverse()
    sides = {"-m": "-r", "-d": "-l"} if mesial_is_right(tooth) else {"-m": "-l", "-d": "-r"}
    neighbours = [other for other in film.labels.teeth if other is not tooth]
    others = [to_crop(other.outline) for other in neighbours if other.outlined]
    boxes = [to_crop(corners(box)) for box in film.labels.unmeasurable]
    boxes += [to_crop(other.outline) for other in neighbours if not other.outlined]
    return defects.Scene(
        image=film.picture.crop(crop, TOOTH_SIZE),
        tooth=augment.polygon_mask(TOOTH_SIZE, to_crop(tooth.outline)),
        neighbours=augment.polygon_mask(TOOTH_SIZE, *others),
        unoutlined=augment.polygon_mask(TOOTH_SIZE, *boxes),
        points={
            name[:-2] + sides.get(name[-2:], name[-2:]): to_crop(point)
            for name, point in tooth.points.items()
            # A healthy furcation's bone levels are FA itself, so the channels learn only lesions.
            if tooth.furcation == "involved" or not name.startswith("FBL")
        },
    )


def _cells(mask: Image) -> Image:
    return np.asarray(cv2.resize(mask, CELLS, interpolation=cv2.INTER_AREA), np.float32)


def _ligament(labels: Sample, to_crop: Affine) -> Image:
    sure, doubtful = np.zeros((2, *TOOTH_SIZE[::-1]), np.float32)
    for found in labels.findings:
        if found.line is not None:
            line = np.rint(to_crop(found.line)).astype(np.int32)
            cv2.polylines(doubtful if found.doubtful else sure, [line], False, (1.0,), 5)
        elif found.kind == "PLS":
            doubtful += augment.polygon_mask(TOOTH_SIZE, to_crop(corners(found.box)))
    if not labels.findings_known:
        doubtful[:] = 1
    return np.where(_cells(doubtful) > 0, np.float32(np.nan), _cells(sure))


def _unmeasurable(rng: Generator, film: Film, box: Box) -> Example:
    frame = ToothFrame.around(corners(box), 0)
    crop = frame.crop() @ augment.jitter(rng, TOOTH_SIZE, degrees=8, stretch=0.1, shift=4)
    image = film.picture.crop(crop, TOOTH_SIZE, augment.frame_grey(rng))
    unknown: Array = np.full(CELLS[::-1], np.nan)
    targets: dict[str, ArrayLike] = {
        "points": stack({}, TOOTH_POINTS),
        "weights": 0 * POINT_WEIGHTS,
        "outline": unknown,
        "PLS": unknown,
        "flags": [0.0 if name == "whole" else np.nan for name in TOOTH_FLAGS],
        "position": np.nan,
        "roots": np.nan,
    }
    return augment.other_device(rng, image), targets
