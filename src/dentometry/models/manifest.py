"""What a bundle says about itself."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any, Literal, Self, get_args

import numpy as np
from pydantic import BaseModel, ConfigDict, PositiveFloat, model_validator

from dentometry.core.geometry import Affine, Size
from dentometry.core.landmark import Landmark, Region
from dentometry.core.radiograph import Kind
from dentometry.models.screening import BayesianSettings
from dentometry.models.skull import SkullGeometry
from dentometry.models.tooth_frame import FilmGeometry
from dentometry.perio.postprocess import Postprocess

Donor = Literal["yolov8-pose", "deeppose", "hrnet", "rtmpose"]
Method = Literal["ceph-heatmaps", "ceph-bayesian", "periapical-heatmaps", Donor, "triage"]
DONORS: tuple[Donor, ...] = get_args(Donor)
DETECTOR, SEGMENTER = "rtmdet", "yolov8-seg"
NETWORKS: dict[Method, tuple[str, ...]] = {
    "ceph-heatmaps": ("skull", "patch"),
    "ceph-bayesian": ("low", "high"),
    "periapical-heatmaps": ("film", "tooth"),
    "yolov8-pose": ("yolov8-pose",),
    "deeppose": (DETECTOR, "deeppose"),
    "hrnet": (DETECTOR, "hrnet"),
    "rtmpose": (DETECTOR, "rtmpose"),
    "triage": ("thumbnail",),
}
OPTIONAL_NETWORKS: dict[Method, set[str]] = {
    "ceph-heatmaps": {"detail", "wide"},
    "periapical-heatmaps": {"tooth-twin"},
    **{donor: {SEGMENTER} for donor in DONORS},
}


def kind_for(method: Method) -> Kind:
    return "ceph" if method.startswith("ceph") else "periapical"


def fits_method(method: Method, networks: Iterable[str]) -> bool:
    return set(networks) - OPTIONAL_NETWORKS.get(method, set()) == set(NETWORKS[method])


class Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Graph(Section):
    """One network, stored as `<its name>.onnx`."""

    size: Size
    stride: int
    maps: tuple[str, ...]
    scores: tuple[str, ...]


Covariance = tuple[PositiveFloat, float, PositiveFloat]
"""xx, xy and yy."""


class Calibration(Section):
    usual_errors: dict[str, Covariance] = {}
    """For each landmark, in the mean skull's mm², what is added to its heatmap's covariance."""
    region_scales: dict[str, PositiveFloat] = {}
    """For each landmark, the factor on its region's radii."""
    interval_scales: dict[str, PositiveFloat] = {}
    """For each measure, the factor on its interval, since landmarks' errors are correlated."""
    bone_level_sd_mm: float = 0.0
    """The assumed distance between the labels' bone level and a clinician's."""
    splits: tuple[str, ...] = ()
    images: int = 0

    def size_regions(
        self, landmarks: dict[str, Landmark], from_mean_skull: Affine | None = None
    ) -> dict[str, Landmark]:
        """A landmark that calibration never met gets the widest scale."""
        widest, sized = max(self.region_scales.values(), default=1.0), {}
        for name, point in landmarks.items():
            region = point.region
            if from_mean_skull and name in self.usual_errors:
                xx, xy, yy = self.usual_errors[name]
                usual = from_mean_skull.covariance(np.array([[xx, xy], [xy, yy]]))
                region = Region.of(region.covariance + usual)
            scale = self.region_scales.get(family(name), widest)
            sized[name] = replace(point, region=region.scaled(scale))
        return sized


def family(landmark: str) -> str:
    """The mesial and distal ones of a tooth's keypoints are calibrated as one."""
    return landmark.partition("-")[0]


class Training(Section):
    splits: tuple[str, ...]
    images: int
    minutes: float
    started_from: str
    credits: tuple[str, ...]
    image_digests: tuple[str, ...] = ()
    """The start of each training file's SHA-256, so that none is calibrated on by mistake."""


class Manifest(Section):
    format: Literal[1] = 1
    name: str
    version: str = ""
    """A digest of the weights, the geometry and the calibration."""
    method: Method
    landmarks: tuple[str, ...] = ()
    graphs: dict[str, Graph]
    skull: SkullGeometry | None = None
    film: FilmGeometry | None = None
    bayesian: BayesianSettings | None = None
    postprocess: Postprocess = "none"
    """What is done to a periapical's keypoints unless another is asked for."""
    calibration: Calibration = Calibration()
    training: Training
    accuracy: dict[str, dict[str, Any]] = {}
    """The headline figures on each split that the model was scored on."""

    @model_validator(mode="after")
    def _fits_its_method(self) -> Self:
        if not fits_method(self.method, self.graphs):
            raise ValueError(f"its graphs must be {' and '.join(NETWORKS[self.method])}")
        if self.method == "periapical-heatmaps" and self.film is None:
            raise ValueError("it lacks the film geometry")
        if self.method == "ceph-bayesian" and self.bayesian is None:
            raise ValueError("it lacks the Bayesian settings")
        if kind_for(self.method) == "ceph":
            if self.skull is None or len(self.skull.mean_shape) != len(self.landmarks):
                raise ValueError("its mean skull must have a point for each landmark")
            if any(g.maps[: len(self.landmarks)] != self.landmarks for g in self.graphs.values()):
                raise ValueError("its graphs' maps must begin with its landmarks")
        return self
