"""Box precision, recall and mean average precision for the five periapical classes."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from faster_coco_eval import COCO, COCOeval_faster

from dentometry.core.geometry import Box, box_area
from dentometry.evaluation.cases import Case
from dentometry.evaluation.scorecard import Cell, Table, ratio
from dentometry.evaluation.tooth_matching import match

ROOT_CLASSES = {1: "Single Root", 2: "Double Root", 3: "Triple Root"}
CLASSES = (*ROOT_CLASSES.values(), "ARR", "PLS")


def box_table(cases: Sequence[Case]) -> Table:
    rows: list[list[Cell]] = []
    for name in CLASSES:
        images = [_boxes(case, name) for case in cases]
        matches = [match(*image) for image in images]
        labels = sum(len(found.given) for found in matches)
        hits = sum(index is not None for found in matches for index in found.given)
        false_alarms = sum(found.false_alarms for found in matches)
        rows.append(
            [
                name,
                labels,
                ratio(hits, hits + false_alarms),
                ratio(hits, labels),
                *_average_precisions(images),
            ]
        )
    columns = ["precision", "recall", "mAP 0.5", "mAP 0.75", "mAP 0.5:0.95"]
    return Table("Boxes", ["", "labels", *columns], rows, ("recall", "mAP 0.5", "mAP 0.5:0.95"))


Boxes = tuple[list[Box], list[Box], list[float], list[Box]]
"""One image's labels, predictions, their scores, and ignored boxes."""


def _boxes(case: Case, name: str) -> Boxes:
    sample = case.sample
    if name in ROOT_CLASSES.values():
        teeth = [tooth for tooth in case.seen.teeth if ROOT_CLASSES[tooth.roots] == name]
        labels = [tooth.box for tooth in sample.teeth if ROOT_CLASSES[tooth.roots] == name]
        return labels, [t.box for t in teeth], [t.score for t in teeth], list(sample.unmeasurable)
    given = [found for found in case.seen.findings if found.kind == name and sample.findings_known]
    sure, doubtful = (
        [found.box for found in sample.findings if found.kind == name and found.doubtful == doubt]
        for doubt in (False, True)
    )
    return sure, [f.box for f in given], [f.score for f in given], doubtful


def _average_precisions(images: Sequence[Boxes]) -> list[Cell]:
    def entry(image: int, box: Box, **more: Any) -> dict[str, Any]:
        bbox = [box[0], box[1], box[2] - box[0], box[3] - box[1]]
        return {"image_id": image, "category_id": 1, "bbox": bbox, "area": box_area(box), **more}

    truths, given = [], []
    for image, (labels, boxes, scores, ignored) in enumerate(images, start=1):
        truths += [entry(image, box, iscrowd=0) for box in labels]
        truths += [entry(image, box, iscrowd=1) for box in ignored]
        given += [entry(image, box, score=s) for box, s in zip(boxes, scores, strict=True)]
    if all(truth["iscrowd"] for truth in truths):
        return [None] * 3
    if not given:
        return [0.0] * 3
    coco = COCO(
        {
            "images": [{"id": image} for image in range(1, len(images) + 1)],
            "categories": [{"id": 1, "name": "object"}],
            "annotations": [truth | {"id": number} for number, truth in enumerate(truths, start=1)],
        }
    )
    evaluator = COCOeval_faster(coco, coco.loadRes(given), "bbox", print_function=lambda *_: None)
    evaluator.evaluate()
    evaluator.accumulate()
    by_overlap = np.asarray(evaluator.eval["precision"])[:, :, 0, 0, -1].mean(axis=1)
    return [float(by_overlap[0]), float(by_overlap[5]), float(by_overlap.mean())]
