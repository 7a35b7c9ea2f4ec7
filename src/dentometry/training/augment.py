"""Makes a crop look as if another device, clinic or export had produced it."""

import cv2
import numpy as np
from numpy.random import Generator

from dentometry.core.geometry import Affine, Array, Size
from dentometry.models.picture import Image


def log_uniform(rng: Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def jitter(rng: Generator, size: Size, degrees: float, stretch: float, shift: float) -> Affine:
    """A random change of a crop about its middle. Each amount is one SD; `shift` is in pixels."""
    change = (
        Affine.shift(rng.normal(0, shift, 2))
        @ Affine.turn(rng.normal(0, degrees))
        @ Affine.scale(*np.exp(rng.normal(0, stretch, 2)))
    )
    return Affine.centred(size).inverse() @ change @ Affine.centred(size)


def blur(image: Image, sd: float) -> Image:
    return np.asarray(cv2.GaussianBlur(image, (0, 0), sd), np.float32)


def smooth_noise(rng: Generator, size: Size, cells: int) -> Image:
    coarse = rng.standard_normal((cells, cells), np.float32)
    return np.asarray(cv2.resize(coarse, size, interpolation=cv2.INTER_CUBIC), np.float32)


def polygon_mask(size: Size, *polygons: Array) -> Image:
    mask = np.zeros(size[::-1], np.uint8)
    for polygon in polygons:
        cv2.fillPoly(mask, [np.rint(polygon * 16).astype(np.int32)], (255,), cv2.LINE_AA, shift=4)
    return np.asarray(mask / 255, np.float32)


def frame_grey(rng: Generator) -> int:
    """What surrounds a picture: mostly nothing, else a scanner's white or a viewer's grey."""
    return int(rng.choice([0, 255, int(rng.integers(256))], p=[0.7, 0.2, 0.1]))


def keep_within(image: Image, window: Array, outside: float | Image) -> Image:
    """The crop as it would be had the picture ended at this polygon."""
    kept = polygon_mask((image.shape[1], image.shape[0]), window)
    return image * kept + np.asarray(outside, np.float32) * (1 - kept)


def other_device(rng: Generator, image: Image) -> Image:
    """Another tone curve, unevenness, sharpness, noise and compression."""
    size = (image.shape[1], image.shape[0])
    if rng.random() < 0.8:
        steps = np.exp(rng.normal(0, 0.35, 6))
        curve = np.concatenate([[0], steps.cumsum() / steps.sum()]) ** log_uniform(rng, 0.65, 1.5)
        image = np.interp(image, np.linspace(0, 255, 7), 255 * curve).astype(np.float32)
    if rng.random() < 0.4:
        image = image * (1 + rng.uniform(0, 0.12) * smooth_noise(rng, size, 3))
    if rng.random() < 0.3:
        detail = image - blur(image, rng.uniform(3, 7))
        image = image + rng.uniform(-0.3, 1.2) * detail
    sharpness = rng.random()
    if sharpness < 0.25:
        image = blur(image, rng.uniform(0.3, 0.9))
    elif sharpness < 0.55:
        image = image + rng.uniform(0.3, 2.0) * (image - blur(image, rng.uniform(0.6, 2.0)))
    if rng.random() < 0.4:
        image = image + rng.uniform(0, 3.5) * rng.standard_normal(image.shape, np.float32)
    image = np.clip(image * (rng.uniform(0.5, 1.25) if rng.random() < 0.3 else 1), 0, 255)
    if rng.random() < 0.1:
        quality = [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(60, 95))]
        _, data = cv2.imencode(".jpg", np.rint(image).astype(np.uint8), quality)
        image = np.asarray(cv2.imdecode(data, cv2.IMREAD_GRAYSCALE), np.float32)
    return image


def other_processing(rng: Generator, image: Image) -> Image:
    """Harsher than `other_device`: burnt-out air and metal, or contrast spread over everything."""
    choice = rng.random()
    if choice < 0.2:
        black, white = np.quantile(image, [rng.uniform(0, 0.4), rng.uniform(0.85, 1)])
        image = 255 * (image - black) / max(white - black, 1)
    elif choice < 0.35:
        tiles = int(rng.integers(1, 5))
        equaliser = cv2.createCLAHE(rng.uniform(1, 5), (tiles, tiles))
        image = equaliser.apply(image.clip(0, 255).astype(np.uint8)).astype(np.float32)
    return np.asarray(image.clip(0, 255), np.float32)
