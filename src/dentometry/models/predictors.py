"""What turns an upright picture into an observation, for each method."""

from collections.abc import Callable

from dentometry.core.radiograph import Radiograph
from dentometry.models import bayesian, cephalogram, donors, periapical
from dentometry.models.bundle import Bundle
from dentometry.models.manifest import DONORS, Method
from dentometry.models.observation import Observation
from dentometry.models.picture import Picture

PREDICTORS: dict[Method, Callable[[Bundle, Picture, Radiograph], Observation]] = {
    "ceph-heatmaps": cephalogram.observe,
    "periapical-heatmaps": periapical.observe,
    "ceph-bayesian": bayesian.observe,
    **dict.fromkeys(DONORS, donors.observe),
}
