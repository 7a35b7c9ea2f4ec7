"""Made-up teeth and their masks, as a donor model and a segmenter would give them."""

from dataclasses import replace

import numpy as np

from dentometry import Radiograph
from dentometry.core.geometry import Affine, bounding_box
from dentometry.core.landmark import Landmark, Region
from dentometry.models.observation import Observation, ToothMasks
from dentometry.perio.postprocess.masks import filled
from dentometry.perio.tooth import Tooth, axis_of

FILM = Radiograph(np.zeros((1000, 1000), np.uint8))
TO_FILE = Affine.shift((1.5, 1.5)) @ Affine.scale(4)
# From the middle of the neck, with the crown up and mesial to the left.
OUTLINE = np.array([(-100, -200), (100, -200), (100, 200), (0, 450), (-100, 200)], float)
POINTS = {
    "CEJ-m": (-100, 0),
    "BL-m": (-100, 80),
    "CEJ-d": (100, 0),
    "BL-d": (100, 120),
    "RL-c": (0, 450),
}


def at(x, y=400, turn=0):
    return Affine.shift((x, y)) @ Affine.turn(turn)


def tooth(place, points=None, roots=1):
    axis_deg, crown = axis_of(place.linear @ (0, -1))
    landmarks = {
        name: Landmark(*place(point).tolist(), Region((15.0, 10.0), 30.0))
        for name, point in (POINTS | (points or {})).items()
    }
    box = bounding_box(place(OUTLINE))
    known = {"fdi": None, "outline": (), "score": 0.9, "landmarks": landmarks}
    return Tooth(roots=roots, box=box, axis_deg=axis_deg, crown=crown, **known)


def outlined(one, place):
    return replace(one, outline=tuple(map(tuple, place(OUTLINE).tolist())))


def mask(outline, to_file=TO_FILE):
    return filled(to_file.inverse()(outline), 250)


def observation(teeth, outlines, to_file=TO_FILE):
    pixels = np.array([mask(one, to_file) for one in outlines], bool).reshape(-1, 250, 250)
    masks = ToothMasks(pixels, np.linspace(0.9, 0.2, len(pixels)), to_file)
    return Observation(teeth=tuple(teeth), masks=masks)
