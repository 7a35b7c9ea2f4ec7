"""Our names for points and classes, from the ways in which other people spell them."""

import re
from collections.abc import Collection
from functools import cache

from dentometry.ceph.landmarks import LANDMARKS
from dentometry.datasets.cleaning import CLASSES
from dentometry.perio.tooth import KEYPOINTS

HEALTHY_MARK = "FBL-h"
"""The paper's labellers put it in a healthy furcation."""
SPELLINGS = {
    "furcationapex": "fa", "furcationbonelevel": "fbl", "bonelevel": "bl", "rootlevel": "rl",
    "mesial": "m", "distal": "d", "centre": "c", "tripple": "triple", "roots": "root",
}  # fmt: skip


@cache
def _key(name: str) -> str:
    key = re.sub(r"[\W_]", "", name.lower())
    for long, short in SPELLINGS.items():
        key = key.replace(long, short)
    return key


_CLASSES = {_key(name): name for name in CLASSES}
_KEYPOINTS = {_key(name): name for name in (*KEYPOINTS, HEALTHY_MARK)}
_LANDMARKS = {name.casefold(): name for name in LANDMARKS}


def class_named(name: str) -> str | None:
    return _CLASSES.get(_key(name))


def roots_named(name: str) -> int | None:
    """None unless it is a class of tooth."""
    known = class_named(name)
    return CLASSES.index(known) + 1 if known in CLASSES[:3] else None


def keypoint_named(name: str) -> str | None:
    return _KEYPOINTS.get(_key(name))


def landmark_named(name: str) -> str | None:
    """By letter case alone, since a prime or a dash makes another landmark."""
    return _LANDMARKS.get(name.casefold())


def are_teeth(names: Collection[str]) -> bool:
    """Whether most are a tooth's keypoints."""
    return 2 * sum(keypoint_named(name) is not None for name in names) > len(names)
