"""Runs the heuristic post-processing on any method's observation."""

from collections.abc import Sequence
from dataclasses import replace

from dentometry.core.errors import UsageError
from dentometry.core.geometry import Affine, extent
from dentometry.core.radiograph import Kind, Radiograph
from dentometry.models.observation import Observation, ToothMasks
from dentometry.perio.postprocess import MODES, Postprocess, masks
from dentometry.perio.postprocess.shape import Shape
from dentometry.perio.postprocess.snapping import Snapping, snap, widened
from dentometry.perio.tooth import Tooth


def check_mode(mode: Postprocess | None, kind: Kind | None) -> None:
    if mode not in (None, *MODES):
        raise UsageError(f"the post-processing is none, paper or guarded, not '{mode}'")
    if kind == "ceph" and mode not in (None, "none"):
        raise UsageError("only periapicals are post-processed; leave that option out")


def snapped(seen: Observation, mode: Postprocess, radiograph: Radiograph) -> Observation:
    """The regions keep their size until `with_honest_regions`, which must follow calibration."""
    if not seen.teeth or (mode == "none" and seen.masks is None):
        return seen
    shapes = shapes_of(masks_of(seen, radiograph), radiograph)
    teeth = tuple(one.after for one in snappings(seen, shapes, mode, radiograph))
    return replace(seen, teeth=teeth)


def with_honest_regions(calibrated: Observation, before: Sequence[Tooth]) -> Observation:
    """`before` are the teeth as the model gave them, which is what a calibration knows."""
    pairs = zip(calibrated.teeth, before, strict=True)
    return replace(calibrated, teeth=tuple(widened(*pair) for pair in pairs))


def masks_of(seen: Observation, radiograph: Radiograph) -> ToothMasks:
    return seen.masks or ToothMasks(*masks.of_outlines(seen.teeth, radiograph.aspect))


def shapes_of(found: ToothMasks, radiograph: Radiograph) -> list[Shape]:
    to_square = Affine.scale(1, radiograph.aspect) @ found.to_file
    return [Shape.of(mask, to_square) for mask in masks.merge(found.pixels, found.scores)]


def snappings(
    seen: Observation, shapes: Sequence[Shape], mode: Postprocess, radiograph: Radiograph
) -> list[Snapping]:
    image = extent(radiograph.size)
    return [snap(tooth, shapes, mode, radiograph.aspect, image) for tooth in seen.teeth]
