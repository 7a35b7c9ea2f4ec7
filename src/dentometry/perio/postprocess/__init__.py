"""The heuristic post-processing of Banks et al., which moves keypoints onto their tooth's edge."""

from typing import Literal

Postprocess = Literal["none", "paper", "guarded"]
MODES: tuple[Postprocess, ...] = ("none", "paper", "guarded")
