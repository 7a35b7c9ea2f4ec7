"""Draws deep defects into real periapicals, which have almost none, and reads them back.

It needs the `train` extra.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

import dentometry
from dentometry.core.geometry import Array, box_iou, length
from dentometry.core.radiograph import Pixels
from dentometry.datasets.sample import LabelledTooth, Sample
from dentometry.datasets.selection import select
from dentometry.models.tooth_frame import ToothFrame
from dentometry.training import defects
from dentometry.training.tasks.films import Film
from dentometry.training.tasks.tooth import scene_of

BANDS = ((20, 40), (40, 60), (60, 75), (75, 90))
DRAWS = 2


def with_a_defect(
    film: Film, tooth: LabelledTooth, rng: np.random.Generator
) -> tuple[Pixels, list[tuple[Array, float]]]:
    """The film's pixels, and the CEJ and pbl_pct of each site that was deepened."""
    crop = ToothFrame.around(tooth.outline, tooth.axis_deg).crop()
    plain, scene = (scene_of(film, tooth, crop) for _ in range(2))
    defects.lose_bone(scene, rng)
    pixels = film.picture.on_its_own().levels[0]
    to_film = np.column_stack([crop.linear, crop.offset])
    pixels = pixels + cv2.warpAffine(scene.image - plain.image, to_film, pixels.shape[::-1])
    apex = min(point[1] for name, point in scene.points.items() if name.startswith("RL"))
    sites = []
    for side in filter(scene.has_site, "lr"):
        cej, bone = scene.points[f"CEJ-{side}"], scene.points[f"BL-{side}"]
        if bone[1] != plain.points[f"BL-{side}"][1]:
            sites.append((crop(cej), 100 * (bone[1] - cej[1]) / (apex - cej[1])))
    return pixels.clip(0, 255).round().astype(np.uint8), sites


def pbl_pct_at(cej: Array, label: LabelledTooth, pixels: Pixels, model: str) -> float | None:
    try:
        teeth = dentometry.analyze(dentometry.Radiograph(pixels), model=model).teeth
    except dentometry.RefusedError:
        return None
    for tooth in teeth:
        if box_iou(tooth.box, label.box) > 0.5:
            gaps = {
                side: length(tooth.landmarks[f"CEJ-{side[0]}"].point - cej) for side in tooth.sites
            }
            return tooth.sites[min(gaps, key=gaps.__getitem__)].pbl_pct
    return None


def readings(samples: list[Sample], model: str) -> Iterator[tuple[float, float | None]]:
    """The pbl_pct that was drawn, and the one that was read."""
    rng = np.random.default_rng(0)
    for film in (Film.upright(sample, mirrored=False) for sample in samples):
        for tooth in [one for one in film.labels.teeth if not one.apex_cut] * DRAWS:
            pixels, sites = with_a_defect(film, tooth, rng)
            yield from ((drawn, pbl_pct_at(cej, tooth, pixels, model)) for cej, drawn in sites)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, metavar="DIR", required=True)
    parser.add_argument("--split", default="periapical/test")
    parser.add_argument("--model", default="periapical")
    options = parser.parse_args()
    rows = np.array(list(readings(select(options.data, [options.split]), options.model)), float)
    for low, high in BANDS:
        drawn, read = rows[(low <= rows[:, 0]) & (rows[:, 0] < high)].T
        errors = (read - drawn)[np.isfinite(read)]
        print(
            f"{low} to {high}%: {len(errors)} of {len(drawn)} given, bias {errors.mean():.1f}, "
            f"mean error {abs(errors).mean():.1f}, {np.mean(abs(errors) <= 10):.0%} within 10"
        )


if __name__ == "__main__":
    main()
