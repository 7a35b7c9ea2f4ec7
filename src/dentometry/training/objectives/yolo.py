"""YOLOv8's losses, on cells assigned by task alignment (Feng et al., 2021)."""

import torch
from torch import Tensor
from torch.nn import functional

from dentometry.models.detections import MASK_STRIDE
from dentometry.training.networks.layers import Tensors
from dentometry.training.objectives.boxes import (
    TINY,
    Assignment,
    area,
    complete_iou,
    holds,
    one_owner,
    rows,
)

CELLS_PER_OBJECT = 10
SCORE_POWER, OVERLAP_POWER = 0.5, 6.0
BOX, CLASS, SIDES, POINTS, VISIBLE, MASK = 7.5, 0.5, 1.5, 12.0, 1.0, 7.5


@torch.no_grad()
def assign(outputs: Tensors, targets: Tensors) -> Assignment:
    boxes = targets["boxes"]
    within = holds(boxes, outputs["centres"])
    overlap = complete_iou(boxes[:, :, None], outputs["boxes"][:, None]).clamp(min=0) * within
    scores = rows(outputs["classes"].transpose(1, 2), targets["classes"].long()).sigmoid()
    alignment = scores**SCORE_POWER * overlap**OVERLAP_POWER
    best = alignment.masked_fill(~within, -1).topk(CELLS_PER_OBJECT, 2).indices
    owned = one_owner(torch.zeros_like(within).scatter(2, best, True) & within, overlap)
    alignment, overlap = alignment * owned, overlap * owned
    quality = alignment * overlap.amax(2, True) / (alignment.amax(2, True) + 1e-12)
    return Assignment(owned.int().argmax(1), owned.any(1), quality.amax(1))


def detection_loss(outputs: Tensors, targets: Tensors, cells: Assignment) -> Tensor:
    logits, boxes = outputs["classes"], rows(targets["boxes"], cells.owner)
    wanted = cells.scores(targets["classes"], logits.shape[2])
    classes = functional.binary_cross_entropy_with_logits(logits, wanted, reduction="sum")
    misfit = 1 - complete_iou(outputs["boxes"], boxes)

    # The distribution focal loss: a distance is shared between the two bins about it.
    centres, bins = outputs["centres"], outputs["sides"].shape[3]
    reach = torch.cat([centres - boxes[..., :2], boxes[..., 2:] - centres], 2) / outputs["strides"]
    gaps = reach.clamp(0, bins - 1.01)[..., None] - torch.arange(bins, device=reach.device)
    sides = -((1 - gaps.abs()).clamp(min=0) * outputs["sides"].log_softmax(3)).sum(3).mean(2)
    total = CLASS * classes + ((BOX * misfit + SIDES * sides) * cells.quality).sum()
    return total / cells.quality.sum().clamp(min=1)


def pose_loss(outputs: Tensors, targets: Tensors) -> Tensor:
    """Object keypoint similarity, with an equal tolerance for every keypoint."""
    cells = assign(outputs, targets)
    points, boxes = (rows(targets[name], cells.owner) for name in ("points", "boxes"))
    known, count = points.isfinite().all(3), points.shape[2]
    tolerance = 2 * (2 / count) ** 2 * area(boxes)[..., None] + TINY
    distance = (outputs["points"] - points.nan_to_num()).square().sum(3) / tolerance
    unlike = ((1 - (-distance).exp()) * known).sum(2) / known.sum(2).clamp(min=1)
    visible = functional.binary_cross_entropy_with_logits(
        outputs["visible"], known.float(), reduction="none"
    ).mean(2)
    total = ((POINTS * unlike + VISIBLE * visible) * cells.positive).sum()
    return detection_loss(outputs, targets, cells) + total / cells.positive.sum().clamp(min=1)


def segmentation_loss(outputs: Tensors, targets: Tensors) -> Tensor:
    """Each positive cell mixes the prototypes into a mask, which is judged within its box."""
    cells, prototypes = assign(outputs, targets), outputs["prototypes"]
    most = max(int(cells.positive.sum(1).max()), 1)
    positive, chosen = cells.positive.float().topk(most, 1)
    owner = rows(cells.owner, chosen)
    logits = rows(outputs["coefficients"], chosen) @ prototypes.flatten(2)
    errors = functional.binary_cross_entropy_with_logits(
        logits, rows(targets["masks"], owner).flatten(2), reduction="none"
    )
    steps = (torch.arange(prototypes.shape[2], device=logits.device) + 0.5) * MASK_STRIDE
    within = rows(holds(targets["boxes"], torch.cartesian_prod(steps, steps).flip(1)), owner)
    each = (errors * within).sum(2) / within.sum(2).clamp(min=1)
    masks = (each * positive).sum() / positive.sum().clamp(min=1)
    return detection_loss(outputs, targets, cells) + MASK * masks
