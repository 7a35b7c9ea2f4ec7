"""What turns an upright picture into an observation, for each method."""

from collections.abc import Callable

from dentometry.core.radiograph import Radiograph
from dentometry.models import cephalogram, periapical
from dentometry.models.bundle import Bundle
from dentometry.models.manifest import Method
from dentometry.models.observation import Observation
from dentometry.models.picture import Picture

PREDICTORS: dict[Method, Callable[[Bundle, Picture, Radiograph], Observation]] = {
    "ceph-heatmaps": cephalogram.observe,
    "periapical-heatmaps": periapical.observe,
}
