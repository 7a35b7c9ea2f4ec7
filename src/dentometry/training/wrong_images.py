"""Makes pictures that are neither a lateral cephalogram nor a periapical."""

import cv2
import numpy as np
from numpy.random import Generator

from dentometry.core.geometry import Affine, length
from dentometry.models.picture import Image, Picture
from dentometry.training.augment import blur, log_uniform, smooth_noise

SIDE = 192


def as_picture(image: Image, aspect: float = 1.0) -> Picture:
    return Picture.of(image.clip(0, 255).astype(np.uint8), aspect)


def _scaled(image: Image) -> Image:
    return np.asarray(255 * (image - image.min()) / (np.ptp(image) + 1e-6), np.float32)


def clouds(rng: Generator) -> Image:
    """From white noise to soft blotches."""
    slope = rng.uniform(-0.5, 1.5)
    layers = [smooth_noise(rng, (SIDE, SIDE), n) / n**slope for n in (3, 6, 12, 24, 48, 96, SIDE)]
    return _scaled(np.sum(layers, axis=0))


def streaks(rng: Generator) -> Image:
    """Clouds drawn out along wavy lines, as in fur, folds and grain."""
    x, y = np.meshgrid(*[np.arange(SIDE, dtype=np.float32)] * 2)
    sway = rng.uniform(0, 12) * smooth_noise(rng, (SIDE, SIDE), 3)
    across, down = (x + sway) * rng.uniform(0.4, 1), y / log_uniform(rng, 2, 12)
    image = cv2.remap(clouds(rng), across, down, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)
    return _scaled(np.asarray(image if rng.random() < 0.7 else image.T, np.float32))


def _textured(rng: Generator, shape: Image) -> Image:
    grain = streaks(rng) if rng.random() < 0.4 else clouds(rng)
    return np.asarray(shape * (1 + rng.uniform(0, 1.2) * (grain / 255 - 0.5)), np.float32)


def fingers(rng: Generator) -> Image:
    """Long shapes side by side, like teeth: petals, limbs or, when hollow, other bones."""
    image = np.zeros((SIDE, SIDE), np.float32)
    count, lean, fan = int(rng.integers(1, 7)), rng.normal(0, 20), rng.normal(0, 40)
    hollow, joints = rng.random() < 0.5, int(rng.integers(1, 4))
    for place in (np.arange(count) + rng.uniform(0.3, 0.7, count)) / count - 0.5:
        degrees, width = lean + fan * place, SIDE * rng.uniform(0.3, 0.9) / max(count, 2)
        step = Affine.turn(degrees)((0, SIDE * rng.uniform(0.5, 1.2) / joints))
        middle = SIDE * np.array([0.5 + place, rng.normal(0.5, 0.08)])
        one = np.zeros_like(image)
        for joint in np.arange(joints) - (joints - 1) / 2:
            size = (width, float(length(step)) * rng.uniform(0.85, 1.15))
            shape = ((middle + joint * step).tolist(), size, degrees)
            cv2.ellipse(one, shape, (rng.uniform(0.5, 1),), -1)
        image += blur(one - 0.7 * hollow * blur(one, width / 6) * one, log_uniform(rng, 0.3, 2))
    if rng.random() < 0.6:
        image += rng.uniform(0.2, 1) * blur(_blob(rng), log_uniform(rng, 0.5, 12))
    return _scaled(_textured(rng, image + rng.uniform(0, 0.3)))


def _blob(rng: Generator) -> Image:
    reach = np.square(np.linspace(-1, 1, SIDE))
    edge = smooth_noise(rng, (SIDE, SIDE), int(rng.integers(3, 9))) - 3 * (reach + reach[:, None])
    return np.asarray(edge > rng.uniform(-2.5, -0.5), np.float32)


def cut_out(rng: Generator) -> Image:
    """One textured thing on a plain ground."""
    shape = _blob(rng)
    thing = _textured(rng, shape * blur(shape, log_uniform(rng, 0.5, 12)))
    return _scaled(thing * (objects(rng) + 100 if rng.random() < 0.4 else 1))


def blank(rng: Generator) -> Image:
    ramp = rng.choice([0, 60]) * smooth_noise(rng, (SIDE, SIDE), 2)
    return np.asarray((rng.uniform(0, 255) + ramp).clip(0, 255), np.float32)


def objects(rng: Generator) -> Image:
    """Shapes of all sizes that hide each other, as in a photograph or a slice through a body."""
    image = clouds(rng) * np.float32(rng.choice([0, 1]))
    spread = rng.uniform(0.05, 0.5) * SIDE
    for radius in sorted(
        (log_uniform(rng, 3, 90) for _ in range(rng.integers(2, 80))), reverse=True
    ):
        centre = rng.normal(SIDE / 2, spread * (1 - radius / 120), 2).tolist()
        shape = (centre, (2 * radius, 2 * radius * rng.uniform(0.1, 1)), rng.uniform(0, 180))
        grey = (rng.uniform(0, 255),)
        if rng.random() < 0.7:
            cv2.ellipse(image, shape, grey, int(rng.choice([-1, -1, -1, 3])))
        else:
            cv2.fillPoly(image, [cv2.boxPoints(shape).astype(np.int32)], grey)
    shading = 1 + rng.uniform(0, 1.2) * (clouds(rng) / 255 - 0.5)
    return _scaled(blur(image * shading, log_uniform(rng, 0.3, 4)))


def document(rng: Generator) -> Image:
    page = np.full((SIDE, SIDE), 255, np.uint8)
    height = rng.uniform(4, 30)
    for y in np.arange(rng.uniform(5, 60), rng.uniform(100, SIDE), height):
        text = "".join(map(chr, rng.integers(32, 123, rng.integers(3, 70))))
        cv2.putText(page, text, (int(rng.integers(20)), int(y)), 0, height / 40, (0,), 1)
    return page.astype(np.float32)


def drawn(rng: Generator) -> Image:
    makers = (objects, fingers) * 4 + (cut_out, streaks) * 2 + (clouds, document, blank)
    return makers[rng.integers(len(makers))](rng)


def shuffled(rng: Generator, picture: Picture) -> Image:
    image = picture.crop(picture.whole((SIDE, SIDE), 2), (SIDE, SIDE))
    count = int(rng.choice([3, 4, 6, 8, 12]))
    tiles = [tile for row in np.split(image, count) for tile in np.split(row, count, axis=1)]
    order = rng.permutation(len(tiles)).reshape(count, count)
    return np.block([[tiles[index] for index in row] for row in order])
