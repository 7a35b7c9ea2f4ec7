"""What the loop needs to know of a task."""

from abc import ABC, abstractmethod
from functools import cache
from pathlib import Path

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike
from torch import Tensor

from dentometry.core.geometry import Size
from dentometry.io.reader import read
from dentometry.models.picture import Image, Picture, standardise
from dentometry.training.networks.architecture import Architecture
from dentometry.training.networks.layers import Tensors
from dentometry.training.networks.pyramid import Design, Network

Example = tuple[Image, dict[str, ArrayLike]]


class Task(ABC):
    design: Design
    size: Size

    @abstractmethod
    def example(self, rng: Generator) -> Example:
        """One augmented crop and its targets. A NaN target is unknown, and teaches nothing."""

    @abstractmethod
    def loss(self, outputs: Tensors, targets: Tensors) -> Tensor: ...

    def network(self) -> Architecture:
        return Network(self.design)

    def inputs(self, crops: list[Image]) -> Image:
        return standardise(crops)

    def batch(self, rng: Generator, size: int) -> tuple[Image, dict[str, Image]]:
        crops, targets = zip(*(self.example(rng) for _ in range(size)), strict=True)
        stacked = {key: np.array([one[key] for one in targets], np.float32) for key in targets[0]}
        return self.inputs(list(crops)), stacked


@cache
def picture_of(path: Path) -> Picture:
    radiograph = read(path)
    return Picture.of(radiograph.pixels)
