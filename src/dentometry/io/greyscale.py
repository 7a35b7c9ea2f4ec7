"""From stored values of any depth to eight bits of grey."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dentometry.core.radiograph import Pixels

Stored = NDArray[Any]
Values = NDArray[np.float64]
Curve = Callable[[Values], Values]

_SAMPLE_PIXELS = 250_000
_BAND_PIXELS = 60_000


def ramp(black: float, white: float) -> Curve:
    """The straight curve that is 0 at `black` and 1 at `white`."""
    return lambda values: (values - black) / ((white - black) or 1.0)


class Histogram:
    """The values of a sample of an image, in which no flat area outweighs the anatomy."""

    def __init__(self, stored: Stored, rescale: Curve | None = None) -> None:
        step = max(1, round((stored.size / _SAMPLE_PIXELS) ** 0.5))
        sample = stored[::step, ::step]
        # Every value fits, and numpy sorts 32 bits many times faster than 16.
        sample = sample[np.isfinite(sample)].astype(np.promote_types(stored.dtype, np.float32))
        levels, counts = np.unique(sample if sample.size else [0], return_counts=True)
        self.values: Values = levels.astype(np.float64)
        if rescale:
            self.values = rescale(self.values)
        self.counts = counts
        # A label or a frame is many pixels of one value; anatomy is spread over many values.
        self.weights = np.minimum(counts, np.quantile(counts, 0.95))

    def stretch(self) -> Curve:
        """The curve that spreads the anatomy from black to white."""
        low, high = _ends(self.values, self.weights, 0.02)
        reach = (high - low) or np.inf
        near = (self.values >= low - reach) & (self.values <= high + reach)
        return ramp(*_ends(self.values[near], self.counts[near], 0.0005))

    def is_visible_through(self, curve: Curve) -> bool:
        """Whether a curve leaves a picture: neither mostly clipped nor nearly flat."""
        shown = np.clip(curve(self.values), 0, 1)
        unclipped = np.average((shown > 0) & (shown < 1), weights=self.weights)
        darkest, lightest = _ends(shown, self.weights, 0.02)
        return bool(unclipped > 1 / 3 and lightest - darkest > 1 / 8)


def render(stored: Stored, curve: Curve, *, invert: bool = False) -> Pixels:
    """Pass an image through a curve on which 0 is black and 1 is white."""

    def grey(values: Stored) -> Pixels:
        shown = np.clip(np.nan_to_num(curve(values.astype(np.float64))), 0, 1)
        levels: Pixels = np.rint(shown * 255).astype(np.uint8)
        return 255 - levels if invert else levels

    convert: Callable[[Stored], Pixels] = grey
    if stored.itemsize <= 2:
        # Indexed by bit pattern, one table serves either sign and either byte order.
        patterns = np.arange(256**stored.itemsize, dtype=f"u{stored.itemsize}")
        convert = grey(patterns.view(stored.dtype)).take
        stored = stored.view(patterns.dtype)

    # Indices and floats take eight bytes a pixel, so only a band is converted at a time.
    pixels = np.empty(stored.shape, np.uint8)
    rows = max(1, _BAND_PIXELS // stored.shape[1])
    for top in range(0, len(stored), rows):
        pixels[top : top + rows] = convert(stored[top : top + rows])
    return pixels


def _ends(values: Values, weights: NDArray[Any], tail: float) -> tuple[float, float]:
    low, high = np.quantile(values, [tail, 1 - tail], weights=weights, method="inverted_cdf")
    return float(low), float(high)
