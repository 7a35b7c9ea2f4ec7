"""Where a mask or burnt-out grey leaves nothing to see, a network can only guess."""

import cv2
import numpy as np
from numpy.typing import NDArray

from dentometry.core.geometry import Affine, Array
from dentometry.models.picture import Image, local_range

BLANK_PIXELS = 5
RIM_LEVELS = 35
"""A mask ends in a step of at least this. Soft tissue fades into burnt-out air."""
VAGUE_ON_RIM_MM, VAGUE_MM = 3.0, 7.0
"""Points of less reach stand: a cusp on a metal crown, or a condyle placed by its surroundings."""


def masked(
    image: Image, to_picture: Affine, points: Array, reaches: Array, mm: float
) -> NDArray[np.bool_]:
    """Which points are vague and reach a blank area. `mm` is a millimetre in the picture."""
    contrast = local_range(image, BLANK_PIXELS)
    from_blank = cv2.distanceTransform((contrast >= 1).astype(np.uint8), cv2.DIST_L2, 5)
    last = np.subtract(image.shape[::-1], 1)
    x, y = np.rint(to_picture.inverse()(points)).clip(0, last).astype(int).T
    is_vague = reaches > mm * np.where(contrast[y, x] > RIM_LEVELS, VAGUE_ON_RIM_MM, VAGUE_MM)
    return np.asarray(is_vague & (from_blank[y, x] <= reaches / to_picture.magnification))
