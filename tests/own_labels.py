"""Users' own sets, made of the built-in samples."""

import json
from functools import cache

import numpy as np
from PIL import Image

import dentometry
from dentometry.samples import SAMPLES


@cache
def traced(kind):
    """A sample's pixels, and its result."""
    return dentometry.read(SAMPLES[kind]).pixels, dentometry.analyze(SAMPLES[kind])


def points_of(owner):
    return {name: landmark.point.round(1) for name, landmark in owner.landmarks.items()}


def noise(path, seed=0, size=(64, 48), **options):
    """An image that is like no other."""
    path.parent.mkdir(parents=True, exist_ok=True)
    pixels = np.random.default_rng(seed).integers(0, 256, size[::-1], dtype=np.uint8)
    Image.fromarray(pixels).save(path, **options)
    return path


def write_table(folder, rows, header="image,landmark,x,y"):
    lines = [header, *(",".join(map(str, row)) for row in rows)]
    (folder / "labels.csv").write_text("\n".join(lines), encoding="utf-8")


def shape(label, *points, shape_type="point", group_id=None):
    points = np.array(points, dtype=float).tolist()
    return {"label": label, "points": points, "shape_type": shape_type, "group_id": group_id}


def write_labelme(image, shapes, **fields):
    content = {"version": "5.4.1", "shapes": shapes, "imagePath": image.name, "imageData": None}
    image.with_suffix(".json").write_text(json.dumps(content | fields), encoding="utf-8")
