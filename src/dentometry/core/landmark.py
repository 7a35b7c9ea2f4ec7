"""A named point's position and how sure it is, in the pixels of the image as a viewer shows it."""

from __future__ import annotations

from dataclasses import dataclass
from math import cos, radians, sin
from typing import Literal

import numpy as np

from dentometry.core.geometry import Affine, Array

COVERAGE = 0.95
REGION_SDS = float(np.sqrt(-2 * np.log(1 - COVERAGE)))
"""The radius, in SDs, that holds 95% of a Gaussian in the plane."""


@dataclass(frozen=True)
class LandmarkDefinition:
    name: str
    definition: str


@dataclass(frozen=True)
class Region:
    """A 95% ellipse about a landmark. The major axis is turned from +x toward +y."""

    radii: tuple[float, float]
    angle_deg: float

    @classmethod
    def of(cls, covariance: Array) -> Region:
        (xx, xy), (_, yy) = covariance.tolist()
        mean, spread = (xx + yy) / 2, float(np.hypot((xx - yy) / 2, xy))
        major, minor = (REGION_SDS * max(v, 1e-12) ** 0.5 for v in (mean + spread, mean - spread))
        return cls((major, minor), float(np.degrees(np.arctan2(2 * xy, xx - yy)) / 2))

    @classmethod
    def disc(cls, radius_mm: float, pixel: tuple[float, float]) -> Region:
        """Round on the patient, though pixels may not be square."""
        return cls.of(np.diag(np.square(radius_mm / REGION_SDS / np.array(pixel))))

    @property
    def deviations(self) -> Array:
        """Two rows: one SD along each axis."""
        (major, minor), turn = self.radii, radians(self.angle_deg)
        x, y = cos(turn), sin(turn)
        return np.asarray(np.divide([[x * major, y * major], [-y * minor, x * minor]], REGION_SDS))

    @property
    def covariance(self) -> Array:
        deviations = self.deviations
        return deviations.T @ deviations

    @property
    def longest_radius(self) -> Array:
        """As a vector."""
        return np.asarray(self.deviations[0] * REGION_SDS)

    @property
    def area(self) -> float:
        return np.pi * self.radii[0] * self.radii[1]

    def scaled(self, factor: float) -> Region:
        return Region((self.radii[0] * factor, self.radii[1] * factor), self.angle_deg)

    def reach(self, offset: Array) -> float:
        """By how much the region would have to grow for its edge to pass through the offset."""
        return float(np.hypot(*(Affine.turn(-self.angle_deg)(offset) / self.radii)))


@dataclass(frozen=True)
class Landmark:
    x: float
    y: float
    region: Region
    source: Literal["model", "edited"] = "model"
    model_position: tuple[float, float] | None = None
    """Where the model had put a point that was since edited."""
    model_region: Region | None = None

    @classmethod
    def of(cls, point: Array, covariance: Array) -> Landmark:
        return cls(float(point[0]), float(point[1]), Region.of(covariance))

    @property
    def point(self) -> Array:
        return np.array([self.x, self.y], dtype=float)

    @property
    def by_model(self) -> Landmark | None:
        """The point as the model gave it, if it gave one."""
        if self.source == "model":
            return self
        if self.model_position is None:
            return None
        return Landmark(*self.model_position, self.model_region or self.region)
