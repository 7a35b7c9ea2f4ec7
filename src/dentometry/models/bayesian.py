"""Lee et al.: a coarse screening finds each landmark's region, and dropout passes score it."""

from dataclasses import dataclass

import numpy as np

from dentometry.core.geometry import Affine, Array
from dentometry.core.radiograph import Radiograph
from dentometry.models import heatmaps, screening, skull
from dentometry.models.bundle import Bundle
from dentometry.models.observation import Observation, ScoreMaps
from dentometry.models.picture import Image, Picture, reduction
from dentometry.models.placing import Placing, aligned_on, checked
from dentometry.models.screening import DEPTHS, BayesianSettings, Screening

SKULL_MARGIN_MM = 30.0
REALIGNMENTS = 2
SCORE_DECADES = 3
"""How far down the score map's log scale reaches."""


@dataclass(frozen=True, eq=False)
class Window:
    """The pixels that are classified: one grid for all landmarks, or a grid for each."""

    cells: tuple[int, int]
    to_picture: list[Affine]

    @classmethod
    def about(cls, frame: Affine, middles: Array, sides_mm: Array, step_mm: float) -> "Window":
        columns, rows = (int(n) for n in np.ceil(sides_mm / step_mm) + 1)
        about_middle = Affine.scale(step_mm) @ Affine.centred((columns, rows))
        return cls((columns, rows), [frame @ Affine.shift(m) @ about_middle for m in middles])

    def pixels(self, picture: Picture, stride: int) -> Image:
        from_crop = screening.cells_to_crop(stride).inverse()
        size = screening.crop_size(self.cells, stride)
        crops = [picture.crop(grid @ from_crop, size) for grid in self.to_picture]
        return screening.as_input(np.array([crops]))


def observe(bundle: Bundle, picture: Picture, _radiograph: Radiograph) -> Observation:
    geometry, settings = bundle.manifest.skull, bundle.manifest.bayesian
    assert geometry is not None and settings is not None
    mean_shape = np.array(geometry.mean_shape)
    # The skull, not a spacing that may be missing or wrong, says how large a millimetre is.
    mm = max(picture.size) / skull.USUAL_FILM_MM
    frame = Affine.centred(picture.size).inverse() @ Affine.scale(mm)
    centres = _screen_low(bundle, settings, picture, frame, np.divide(picture.size, mm))
    around_skull = np.ptp(mean_shape, axis=0) + 2 * SKULL_MARGIN_MM
    for _ in range(REALIGNMENTS):
        frame = aligned_on(mean_shape, centres)
        centres = _screen_low(bundle, settings, picture, frame, around_skull)
    frame = aligned_on(mean_shape, centres)
    placing = _screen_high(bundle, settings, picture, frame, centres)
    whole = skull.skull_crop(frame, geometry.mm_per_pixel, skull.SKULL_SIZE)
    overview = picture.crop(whole, skull.SKULL_SIZE), whole
    return checked(placing, bundle.manifest.landmarks, mean_shape, picture, overview)


def _step_mm(level: Screening) -> float:
    return level.stride * level.mm_per_pixel


def _screen_low(
    bundle: Bundle, settings: BayesianSettings, picture: Picture, frame: Affine, sides_mm: Array
) -> Array:
    """For each landmark, the mean of the pixels that are classified as true."""
    trunks = settings.trunks(len(bundle.manifest.landmarks))
    window = Window.about(frame, np.zeros((1, 2)), sides_mm, _step_mm(settings.low))
    crops = window.pixels(picture, settings.low.stride).repeat(trunks, axis=1)
    keep = np.ones((1, trunks * sum(DEPTHS), 1, 1), np.float32)
    log_odds = bundle.feed("low", crops=crops, keep=keep)["maps"][0]
    log_odds = log_odds.reshape(len(log_odds), -1)
    true = log_odds >= log_odds.max(axis=1, keepdims=True).clip(max=0)
    cells = heatmaps.cell_grid(*window.cells[::-1], stride=1).reshape(-1, 2)
    return window.to_picture[0](true @ cells / true.sum(axis=1, keepdims=True))


def _screen_high(
    bundle: Bundle, settings: BayesianSettings, picture: Picture, frame: Affine, centres: Array
) -> Placing:
    middles, step = frame.inverse()(centres), _step_mm(settings.high)
    sides = np.full(2, settings.region_mm)
    if settings.shared_trunk:
        middle = (middles.min(axis=0) + middles.max(axis=0)) / 2
        window = Window.about(frame, middle[None], sides + np.ptp(middles, axis=0), step)
    else:
        window = Window.about(frame, middles, sides, step)
    chances = _dropout_passes(bundle, settings, window.pixels(picture, settings.high.stride))

    side = int(settings.region_mm / step) + 1
    cells = heatmaps.cell_grid(side, side, stride=1).reshape(-1, 2)
    points, covariances, maps, shifts, found = [], [], [], [], []
    for row, centre in enumerate(centres):
        grid = window.to_picture[0 if settings.shared_trunk else row]
        corner = np.rint(grid.inverse()(centre) - (side - 1) / 2)
        x, y = corner.clip(0, np.subtract(window.cells, side)).astype(int)
        own = chances[:, row, y : y + side, x : x + side].reshape(settings.passes, -1)
        scores = score(own.mean(axis=0), own.std(axis=0), settings.score_sigma)
        grid = grid @ Affine.shift((x, y))
        points.append(grid(np.average(cells, axis=0, weights=scores)))
        # A cell stands for the square about it, which has a spread of its own.
        spread = np.cov(cells.T, aweights=scores, bias=True) + np.eye(2) / 12
        covariances.append(grid.covariance(spread))
        maps.append((np.log10(scores / scores.max()) + SCORE_DECADES).clip(0).reshape(side, side))
        shifts.append((picture.to_file @ grid).offset)
        found.append(own.mean(axis=0).max() > 0.5)
    to_file = Affine((picture.to_file @ grid).linear, np.zeros(2))
    from_crop = reduction(heatmaps.STRIDE).inverse()
    score_maps = ScoreMaps(np.array(maps, np.float32), to_file @ from_crop, np.array(shifts))
    return Placing(
        np.array(points), np.array(covariances), centres, frame, (score_maps,), np.array(found)
    )


def _dropout_passes(bundle: Bundle, settings: BayesianSettings, crops: Image) -> Array:
    """(passes, landmarks, rows, columns). The draws are fixed, so a file always reads the same."""
    shape = (settings.passes, 1, crops.shape[1] * sum(DEPTHS), 1, 1)
    # Unlike a Generator's, this stream is promised to stay as it is in later NumPy releases.
    kept = np.random.RandomState(0).random_sample(shape) >= settings.dropout
    factors = (kept / (1 - settings.dropout)).astype(np.float32)
    log_odds = [bundle.feed("high", crops=crops, keep=keep)["maps"][0] for keep in factors]
    return np.asarray(0.5 + 0.5 * np.tanh(np.array(log_odds, dtype=float) / 2))


def score(mean: Array, sd: Array, score_sigma: float) -> Array:
    """The paper's weighting: high where the passes say true, and agree. Never quite zero."""
    tiny = 1e-12
    sureness = np.tanh((np.linalg.norm(sd) + tiny) / (score_sigma * (sd + tiny)))
    return np.asarray(np.expm1(10 * mean) * sureness + tiny)
