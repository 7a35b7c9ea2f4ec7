"""The task that teaches each network."""

from collections.abc import Callable

from dentometry.datasets.sample import Sample
from dentometry.models.manifest import DETECTOR, SEGMENTER
from dentometry.training.recipe import Phase, Recipe
from dentometry.training.tasks.cephalogram import DetailTask, PatchTask, SkullTask, WideTask
from dentometry.training.tasks.detection import DetectionTask
from dentometry.training.tasks.objects import RtmDetTask, YoloPoseTask, YoloSegTask
from dentometry.training.tasks.poses import DeepPoseTask, HrNetTask, RtmPoseTask
from dentometry.training.tasks.screening import HighScreeningTask, LowScreeningTask
from dentometry.training.tasks.task import Task
from dentometry.training.tasks.tooth import ToothTask
from dentometry.training.tasks.triage import TriageTask

BRANCHES_OFF = {"wide": "patch", "tooth-twin": "tooth"}
"""With no weights of its own to go on from, each of these takes its sibling's."""


def task_for(network: str, recipe: Recipe, phase: Phase, samples: list[Sample]) -> Task:
    skulls, settings = (samples, recipe.landmarks, recipe.schools), recipe.bayesian
    if settings and network == "low":
        return LowScreeningTask(*skulls, settings, settings.low)
    if settings:
        return HighScreeningTask(*skulls, settings, settings.high)
    tasks: dict[str, Callable[[], Task]] = {
        "skull": lambda: SkullTask(*skulls),
        "patch": lambda: PatchTask(*skulls),
        "detail": lambda: DetailTask(*skulls),
        "wide": lambda: WideTask(*skulls),
        "film": lambda: DetectionTask(samples, phase.wrong_share),
        "tooth": lambda: ToothTask(samples, recipe.defect_share),
        "yolov8-pose": lambda: YoloPoseTask(samples, recipe.detector_side),
        SEGMENTER: lambda: YoloSegTask(samples, recipe.detector_side),
        DETECTOR: lambda: RtmDetTask(samples, recipe.detector_side),
        "deeppose": lambda: DeepPoseTask(samples),
        "hrnet": lambda: HrNetTask(samples),
        "rtmpose": lambda: RtmPoseTask(samples),
        "thumbnail": lambda: TriageTask(samples),
    }
    return tasks[network if network in tasks else BRANCHES_OFF[network]]()
