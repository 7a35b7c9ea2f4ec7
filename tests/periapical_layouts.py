"""Labelled periapicals, laid out as other people's data sets are."""

import json
import shutil
from functools import cache

import cv2
import numpy as np

from dentometry.core.geometry import Affine, bounding_box, corners, extent, length
from dentometry.datasets.cleaning import CLASSES, tooth_from, visibility
from dentometry.datasets.image_headers import size_of
from dentometry.datasets.sample import stack
from dentometry.datasets.selection import load_set
from dentometry.perio.tooth import KEYPOINTS

WIDEST_GAP = 200
FREE_LINE = 60


def is_on_right(tooth, name):
    mesial = Affine.turn(-tooth.axis_deg)(tooth.points["CEJ-m"] - tooth.points["CEJ-d"])
    return bool(mesial[0] > 0) == name.endswith("-m")


def bone_lines(sample, size):
    """From tooth to tooth. Where no labelled tooth is near, a line ends on nothing."""
    teeth = sorted(sample.teeth, key=lambda tooth: tooth.points["BL-m"][0])
    ends = [
        tooth.points[name]
        for tooth in teeth
        for name in sorted(("BL-m", "BL-d"), key=lambda name: is_on_right(tooth, name))
    ]
    steps = [Affine.turn(tooth.axis_deg)((FREE_LINE, 0)) for tooth in teeth]
    lines = []
    for index in range(len(teeth) + 1):
        start = ends[2 * index - 1] if index else None
        end = ends[2 * index] if index < len(teeth) else None
        if start is not None and end is not None and length(end - start) < WIDEST_GAP:
            lines.append([start, end])
            continue
        lines += [] if start is None else [[start, start + steps[index - 1]]]
        lines += [] if end is None else [[end - steps[index], end]]
    edges = np.reshape(extent(size), (2, 2))
    return [np.linspace(*np.clip(line, *edges), 3) for line in lines]


def write_denpar(samples, out, *, masks=True, part="Training", without=frozenset()):
    folder = out / "Dataset" / part
    for name in ("Images", "Key Points Annotations", "Bone Level Annotations"):
        (folder / name).mkdir(parents=True, exist_ok=True)
    for sample in samples:
        size = size_of(sample.path)
        shutil.copyfile(sample.path, folder / "Images" / f"{sample.name}.jpg")
        points = [
            (name, point + 0.5)
            for tooth in sample.teeth
            for name, point in tooth.points.items()
            if (tooth, name) not in without
        ]
        points.sort(key=lambda named: named[1][1])
        boxes = [*(tooth.box for tooth in sample.teeth), *sample.unmeasurable]
        lines = [line + 0.5 for line in bone_lines(sample, size)]
        files = {
            "Key Points Annotations": {
                "Image_id": f"{sample.name}.jpg",
                "bboxes": np.add(boxes, 0.5),
                "CEJ_Points": [point for name, point in points if name.startswith("CEJ")],
                "Apex_Points": [point for name, point in points if name.startswith("RL")],
            },
            "Bone Level Annotations": {"Num_of_Bone_Lines": len(lines), "Bone_Lines": lines},
        }
        for name, content in files.items():
            text = json.dumps(content, default=np.ndarray.tolist)
            (folder / name / f"{sample.name}.json").write_text(text)
        for number, tooth in enumerate(sample.teeth if masks else (), 1):
            mask = np.zeros(size[::-1], np.uint8)
            cv2.fillPoly(mask, [np.rint(tooth.outline).astype(np.int32)], 255)
            path = folder / "Masks (Tooth-wise)" / sample.name / f"mask{number}.png"
            path.parent.mkdir(parents=True, exist_ok=True)
            cv2.imwrite(path, mask)


def write_perio_kpt(samples, folder, *, rotating=False, keypoints=True):
    """One folder of `images` and `labels`."""
    for name in ("images", "labels"):
        (folder / name).mkdir(parents=True, exist_ok=True)
    for sample in samples:
        size = size_of(sample.path)
        shutil.copyfile(sample.path, folder / "images" / sample.path.name)
        objects = [
            (t.roots - 1, t.box, t.points, visibility(t), t.outline, t.axis_deg)
            for t in sample.teeth
        ] + [
            (CLASSES.index(f.kind), f.box, {"ARR": f.point}, [0] * 10 + [2], None, None)
            if f.kind == "ARR"
            else (CLASSES.index(f.kind), f.box, {}, [0] * 11, None, None)
            for f in sample.findings
            if not f.doubtful
        ]
        rows = []
        for number, box, points, flags, outline, angle in objects:
            centre, sides = corners(box).mean(axis=0), np.subtract(box[2:], box[:2])
            if rotating and angle is not None:
                own = corners(bounding_box(Affine.turn(-angle)(outline)))
                centre, sides = Affine.turn(angle)(own.mean(axis=0)), own[2] - own[0]
            placed = np.nan_to_num((stack(points, list(KEYPOINTS)) + 0.5) / size)
            cells = [number, *(centre + 0.5) / size, *sides / size]
            cells += [*np.column_stack([placed, flags]).ravel()] if keypoints else []
            cells += [None if angle is None else angle % 360] if rotating else []
            rows.append(" ".join(map(str, cells)))
        (folder / "labels" / f"{sample.path.stem}.txt").write_text("\n".join(rows))


@cache
def real_periapicals(data):
    return load_set(data / "periapical")


def varied(data):
    """A few real periapicals that have between them each class, furcation and finding."""
    wishes = (
        lambda s: {t.roots for t in s.teeth} == {1, 3} and s.unmeasurable,
        lambda s: any(t.furcation == "involved" for t in s.teeth) and s.jaw == "lower",
        lambda s: any(f.kind == "ARR" and not f.doubtful for f in s.findings),
        lambda s: any(f.kind == "PLS" and not f.doubtful for f in s.findings),
        lambda s: any(t.apex_cut for t in s.teeth) and "external" in s.splits,
        lambda s: not s.teeth,
    )
    found = [next(filter(wish, real_periapicals(data))) for wish in wishes]
    return list(dict.fromkeys(found))


def drawn_tooth(centre=(300, 400), axis_deg=0.0, crown_up=True, roots=1, mesial_right=True):
    """A tooth of the usual shape, 600 pixels long."""
    half, up = (100 if roots == 1 else 160), (1 if crown_up else -1)
    size = Affine.scale(half * (1 if mesial_right else -1), 600 * up)
    move = Affine.shift(centre) @ Affine.turn(axis_deg) @ size @ Affine.shift((0, -0.5))
    tip = 0.1 if roots == 1 else 0.5
    side = np.array([(0.6, 0), (1, 0.15), (0.8, 0.33), (0.75, 0.43), (tip, 1)])
    own = {"CEJ-m": side[2], "BL-m": side[3], "RL-m": side[4], "RL-c": (0, 1), "FA": (0, 0.5)}
    own |= {f"{n[:-1]}d": own[n] * (-1, 1) for n in ("CEJ-m", "BL-m", "RL-m")}
    outline = move(np.vstack([side, side[::-1] * (-1, 1)]))
    points = {name: move(point) for name, point in own.items()}
    return tooth_from(bounding_box(outline), roots, points, outline=outline, furcation="healthy")
