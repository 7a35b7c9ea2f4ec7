"""RTMDet's losses, on cells assigned by its dynamic soft labels."""

import torch
from torch import Tensor
from torch.nn import functional

from dentometry.training.networks.layers import Tensors
from dentometry.training.objectives.boxes import (
    TINY,
    Assignment,
    generalised_iou,
    holds,
    iou,
    middle,
    one_owner,
    rows,
)

CANDIDATES = 13
CENTRE_RADIUS, OVERLAP_COST = 3.0, 3.0
BOX = 2.0


def quality_focal(logits: Tensor, wanted: Tensor) -> Tensor:
    entropy = functional.binary_cross_entropy_with_logits(logits, wanted, reduction="none")
    return entropy * (wanted - logits.sigmoid()).square()


@torch.no_grad()
def assign(outputs: Tensors, targets: Tensors) -> Assignment:
    """An object takes its cheapest cells, as many as its best overlaps add up to."""
    boxes, logits, centres = targets["boxes"], outputs["classes"][:, None], outputs["centres"]
    within = holds(boxes, centres)
    usable = within.any(1, True) & within.any(2, True)
    overlap = iou(boxes[:, :, None], outputs["boxes"][:, None]) * usable
    classes = functional.one_hot(targets["classes"].long(), logits.shape[3])
    wanted = classes[:, :, None] * overlap[..., None]
    distance = (centres - middle(boxes)[:, :, None]).norm(dim=3) / outputs["strides"][:, 0]
    cost = (
        quality_focal(logits.expand_as(wanted), wanted).sum(3)
        - OVERLAP_COST * (overlap + TINY).log()
        + 10 ** (distance - CENTRE_RADIUS).clamp(max=20)
    )
    counts = overlap.topk(CANDIDATES, 2).values.sum(2, True).floor().clamp(min=1)
    cheapest = cost.masked_fill(~usable, torch.inf).topk(CANDIDATES, 2, largest=False).indices
    taken = torch.arange(CANDIDATES, device=cost.device) < counts
    owned = one_owner(torch.zeros_like(within).scatter(2, cheapest, taken) & usable, -cost)
    return Assignment(owned.int().argmax(1), owned.any(1), (overlap * owned).amax(1))


def rtmdet_loss(outputs: Tensors, targets: Tensors) -> Tensor:
    cells, logits = assign(outputs, targets), outputs["classes"]
    classes = quality_focal(logits, cells.scores(targets["classes"], logits.shape[2])).sum()
    misfit = 1 - generalised_iou(outputs["boxes"], rows(targets["boxes"], cells.owner))
    return (classes + BOX * (misfit * cells.quality).sum()) / cells.quality.sum().clamp(min=1)
