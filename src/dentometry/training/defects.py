"""Simulated bone loss on a tooth's crop, and decoys that look like it but are none.

Real sets hold few deep defects, and a network trained on them alone learns to put the bone 2 mm
below the CEJ. Crops are crown up, at about six pixels a millimetre.
"""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from dentometry.core.geometry import Array
from dentometry.models.picture import Image
from dentometry.training.augment import blur, smooth_noise

FAINTEST_BONE = 16.0
"""In grey levels above the gap. Erasing fainter bone would move the label and not the picture."""


@dataclass(eq=False)
class Scene:
    image: Image
    tooth: Image
    neighbours: Image
    unoutlined: Image
    """The boxes of neighbours that have no outline."""
    points: dict[str, Array]

    def __post_init__(self) -> None:
        height, width = self.image.shape
        self.size = (width, height)
        self.y, self.x = np.mgrid[:height, :width].astype(np.float32)
        solid = self.tooth > 0.5
        rows = np.flatnonzero(solid.any(axis=1))
        self.edges = {
            side: np.interp(np.arange(height), rows, edge[rows])
            for side, edge in (
                ("l", solid.argmax(axis=1) - 0.5),
                ("r", width - 0.5 - solid[:, ::-1].argmax(axis=1)),
            )
        }
        apexes = [point[1] for name, point in self.points.items() if name.startswith("RL")]
        self.apex_y = min([*apexes, rows[-1]])

    def has_site(self, side: str) -> bool:
        return {f"CEJ-{side}", f"BL-{side}"} <= self.points.keys()

    def outward(self, side: str) -> Array:
        """Each pixel's distance from that side of the tooth, negative toward the other side."""
        return np.asarray((self.x - self.edges[side][:, None]) * (1 if side == "r" else -1))

    def depth(self, side: str, share: float) -> float:
        cej = self.points[f"CEJ-{side}"][1]
        return float(cej + share * (self.apex_y - cej))


def _step(value: Array, softness: float) -> Array:
    return np.asarray(0.5 + 0.5 * np.tanh(value / softness))


def _darken(scene: Scene, rng: Generator, weight: Array, gap: float) -> None:
    """Fade toward the gap's grey. The trabeculae go with the bone; the sensor's grain stays."""
    grain = scene.image - blur(scene.image, 0.6)
    empty = np.minimum(gap, blur(scene.image, 2.5)) + rng.uniform(0.3, 0.9) * grain
    scene.image = (scene.image + weight * (empty - scene.image)).astype(np.float32)


def lose_bone(scene: Scene, rng: Generator) -> None:
    """Deepen one site or both, and move their bone levels to match."""
    share = rng.uniform(0.22, 0.55) if rng.random() < 0.7 else rng.uniform(0.5, 0.92)
    horizontal = rng.random() < 0.45
    for side in "lr" if horizontal else str(rng.choice(["l", "r"])):
        if not scene.has_site(side):
            continue
        level = scene.depth(side, min(share + rng.normal(0, 0.05), 0.95))
        angular = rng.random() < (0.3 if horizontal else 0.65)
        slope = rng.uniform(0.7, 2.8) if angular else rng.normal(0.1, 0.2)
        if _erase(scene, rng, side, level, slope, rng.uniform(0.55, 1.0)):
            edge = np.interp(level, np.arange(scene.size[1]), scene.edges[side])
            scene.points[f"BL-{side}"] = np.array([edge, level])


def _erase(
    scene: Scene, rng: Generator, side: str, level: float, slope: float, strength: float
) -> bool:
    cej, crest = scene.points[f"CEJ-{side}"][1], scene.points[f"BL-{side}"][1]
    outward = scene.outward(side)
    beyond = scene.unoutlined * _step(outward - rng.uniform(8, 14), 2.5)
    free = (1 - blur(np.maximum(scene.tooth, scene.neighbours), 0.7)) * (1 - beyond)
    free = free * (outward > -1.5)
    beside = (free > 0.7) & (outward > 0.5) & (outward < 9)
    gap_pixels = scene.image[beside & (scene.y > min(cej, crest - 6) - 4) & (scene.y < crest)]
    bone_pixels = scene.image[
        beside & (scene.y > max(crest + 2, level - 14)) & (scene.y < level + 3)
    ]
    if level < crest + 5 or len(gap_pixels) < 6 or len(bone_pixels) < 12:
        return False
    gap = float(np.percentile(gap_pixels, 25))
    contrast = float(np.median(bone_pixels)) - gap
    if contrast < FAINTEST_BONE:
        return False

    softness = rng.uniform(1.0, 4.0)
    unevenness = rng.uniform(0.5, 2.5) * smooth_noise(rng, scene.size, 20)
    floor = level - slope * (outward - 2).clip(0) + unevenness * (outward / 5).clip(0.3, 1)
    below_gap = _step(scene.y - crest + 8, 3)
    # A crater's far wall still shows, so its floor is less dark than its mouth.
    fading = 1 - rng.uniform(0, 0.4) * ((scene.y - crest) / (level - crest)).clip(0, 1)
    mottle = 1 + 0.1 * smooth_noise(rng, scene.size, 14)
    lost = below_gap * _step(floor - scene.y, softness) * (strength * fading * mottle).clip(0, 1)
    _darken(scene, rng, lost * free, gap)

    bared = _step(scene.y - crest, 4) * _step(level + unevenness - scene.y, 2 * softness)
    near_surface = np.exp(outward.clip(max=0) / rng.uniform(5, 25))
    roots = scene.tooth * near_surface * bared + scene.neighbours * lost * np.exp(
        -outward.clip(0) / 20
    )
    scene.image = (scene.image - rng.uniform(0.1, 0.6) * contrast * strength * roots).astype(
        np.float32
    )
    return True


def add_decoy(scene: Scene, rng: Generator) -> None:
    """Darken the bone in a way that leaves its level where it is."""
    side = str(rng.choice(["l", "r"]))
    if not scene.has_site(side):
        return
    crest = scene.points[f"BL-{side}"][1]
    choice = rng.random()
    if choice < 0.5:
        end = scene.depth(side, rng.uniform(0.4, 1.2))
        line = np.exp(-np.square((scene.outward(side) - 0.7) / rng.uniform(0.6, 1.3)))
        line *= _step(scene.y - crest + 2, 2) * _step(end - scene.y, 5)
        scene.image = (scene.image * (1 - rng.uniform(0.1, 0.4) * line)).astype(np.float32)
    elif choice < 0.75:
        level = scene.depth(side, rng.uniform(0.3, 0.8))
        _erase(scene, rng, side, level, rng.uniform(0, 1.5), rng.uniform(0.1, 0.25))
    else:
        y = scene.depth(side, rng.uniform(0.8, 1.05))
        x = np.interp(y, np.arange(scene.size[1]), scene.edges[side])
        reach = np.hypot(scene.x - x, scene.y - y) + 2 * smooth_noise(rng, scene.size, 10)
        lesion = _step(rng.uniform(7, 18) - reach, 3) * (1 - 0.7 * scene.tooth)
        _darken(scene, rng, rng.uniform(0.4, 0.9) * lesion, 0.6 * float(np.median(scene.image)))
