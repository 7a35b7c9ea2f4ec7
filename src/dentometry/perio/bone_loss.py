"""Bone loss at each site and furcation involvement, as pure functions of the landmarks."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from dentometry.core.geometry import Array, Box, dot, length, unit
from dentometry.core.intervals import INTERVAL_SDS, probe, standard_deviation
from dentometry.core.landmark import REGION_SDS, Landmark
from dentometry.perio.staging import PblClass, Stage, pbl_class, stage
from dentometry.perio.tooth import APEXES, FURCATION_LEVELS, SIDES, Side, Tooth, apex_of

Furcation = Literal["involved", "not seen"]
HEALTHY_GAP_MM = 2.0
SHORTEST_ROOT_MM = 4.0
VAGUEST_BONE_LEVEL_MM = 3.5
"""A 95% region of a greater radius spans every stage, so any figure would be a guess."""
FURCATION_SHARE = 0.05


@dataclass(frozen=True)
class Scale:
    pixel: tuple[float, float]
    """A pixel's width and height in millimetres."""
    relative_sd: float = 0.0
    """Above zero where the size is only estimated from the teeth: then no length is reported."""


@dataclass(frozen=True)
class Site:
    pbl_pct: float | None = None
    pbl_class: PblClass | None = None
    bone_loss_pct: float | None = None
    interval: tuple[float, float] | None = None
    stage: Stage | None = None
    cej_to_bone_mm: float | None = None
    cej_to_bone_interval: tuple[float, float] | None = None
    # The intervals are cut off at zero, so their widths do not give these.
    bone_loss_sd: float | None = None
    cej_to_bone_sd: float | None = None


@dataclass(frozen=True, kw_only=True)
class MeasuredTooth(Tooth):
    sites: dict[Side, Site]
    furcation: Furcation | None


def measure_teeth(
    teeth: Sequence[Tooth], scale: Scale, interval_scale: float = 1.0, bone_level_sd_mm: float = 0.0
) -> list[MeasuredTooth]:
    diagonal = mean_diagonal([tooth.box for tooth in teeth], scale.pixel)
    return [
        MeasuredTooth(
            **{name: getattr(tooth, name) for name in Tooth.__dataclass_fields__},
            sites={
                side: measure_site(tooth, side, scale, interval_scale, bone_level_sd_mm)
                for side in SIDES
            },
            furcation=furcation(tooth, scale.pixel, diagonal),
        )
        for tooth in teeth
    ]


def mean_diagonal(boxes: Sequence[Box], pixel: tuple[float, float] = (1, 1)) -> float:
    sides = np.array([(x1 - x0, y1 - y0) for x0, y0, x1, y1 in boxes])
    return float(length(sides * pixel).mean()) if boxes else 0.0


def depths(
    tooth: Tooth, side: Side, pixel: tuple[float, float]
) -> tuple[Array, Array | None] | None:
    """From the CEJ to the bone, and to the nearest apex, along the axis: on the rows of `probe`."""
    cej, bone = f"CEJ-{side[0]}", f"BL-{side[0]}"
    if not {cej, bone} <= tooth.landmarks.keys():
        return None
    points = probe(tooth.landmarks, pixel)
    rootward = unit(tooth.rootward * pixel)
    to_bone = dot(points[bone] - points[cej], rootward)
    if apex_of(tooth.roots, side) not in points:
        return to_bone, None
    roots = [dot(points[a] - points[cej], rootward) for a in APEXES[tooth.roots] if a in points]
    return to_bone, np.min(roots, axis=0)


def measure_site(
    tooth: Tooth, side: Side, scale: Scale, interval_scale: float, bone_level_sd_mm: float
) -> Site:
    found = depths(tooth, side, scale.pixel)
    if found is None or _is_vague(tooth.landmarks[f"BL-{side[0]}"], scale.pixel):
        return Site()
    to_bone, root = found
    if tooth.landmarks[f"BL-{side[0]}"].source == "edited":
        bone_level_sd_mm = 0.0  # It stands for the way from the model's labels to a clinician.
    depth = max(float(to_bone[0]), 0.0)
    depth_sd = float(np.hypot(interval_scale * standard_deviation(to_bone), bone_level_sd_mm))
    site = Site()
    if not scale.relative_sd:
        in_mm = _interval(float(to_bone[0]), depth_sd, np.inf)
        site = Site(cej_to_bone_mm=depth, cej_to_bone_interval=in_mm, cej_to_bone_sd=depth_sd)
    if root is None or root[0] < SHORTEST_ROOT_MM:
        return site

    lost, support = percent_lost(to_bone, root), root - HEALTHY_GAP_MM
    from_points = interval_scale * standard_deviation(lost)
    from_labels = 100 * bone_level_sd_mm / support[0]
    from_gap = scale.relative_sd * HEALTHY_GAP_MM * (100 - lost[0]) / support[0]
    sd = float(np.linalg.norm([from_points, from_labels, from_gap]))
    loss, interval = float(np.clip(lost[0], 0, 100)), _interval(float(lost[0]), sd, 100.0)
    ratio = min(100 * depth / float(root[0]), 100.0)
    return replace(
        site,
        pbl_pct=ratio,
        pbl_class=pbl_class(ratio),
        bone_loss_pct=loss,
        interval=interval,
        stage=stage(loss, interval),
        bone_loss_sd=sd,
    )


def _is_vague(bone_level: Landmark, pixel: tuple[float, float]) -> bool:
    radius = REGION_SDS * np.linalg.norm(bone_level.region.deviations * pixel, ord=2)
    return bool(radius > VAGUEST_BONE_LEVEL_MM)


def percent_lost(to_bone: Array, root: Array) -> Array:
    """Of the root's bone support. Below zero where the bone is higher than the healthy gap."""
    return 100 * (to_bone - HEALTHY_GAP_MM) / np.maximum(root - HEALTHY_GAP_MM, 1.0)


def _interval(value: float, sd: float, most: float) -> tuple[float, float]:
    low, high = np.clip([value - INTERVAL_SDS * sd, value + INTERVAL_SDS * sd], 0, most)
    return float(low), float(high)


def furcation(tooth: Tooth, pixel: tuple[float, float], diagonal: float) -> Furcation | None:
    """Never "healthy": a radiograph misses most furcation lesions."""
    if tooth.roots == 1:
        return None
    points = tooth.landmarks
    gaps = [
        length((points[name].point - points["FA"].point) * pixel)
        for name in FURCATION_LEVELS
        if name in points and "FA" in points
    ]
    return "involved" if any(gap > FURCATION_SHARE * diagonal for gap in gaps) else "not seen"
