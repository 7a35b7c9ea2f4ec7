"""The losses of our own networks. They skip NaN targets."""

import torch
from torch import Tensor
from torch.nn import functional

from dentometry.models import heatmaps


def point_loss(logits: Tensor, points: Tensor, weights: Tensor) -> Tensor:
    """Cross-entropy against a Gaussian, plus the soft-argmax's distance in cells."""
    used = (weights > 0) & points.isfinite().all(dim=-1)
    logits, points, weights = logits[used], points[used], weights[used]
    rows, columns = logits.shape[-2:]
    size = (columns * heatmaps.STRIDE, rows * heatmaps.STRIDE)
    target = logits.new_tensor(heatmaps.encode(points.cpu().double().numpy(), size))
    log_p = logits.flatten(1).log_softmax(dim=1).view_as(target)
    divergence = functional.kl_div(log_p, target, reduction="none").sum(dim=(1, 2))
    p = log_p.exp()
    x = p.sum(dim=1) @ logits.new_tensor(heatmaps.cell_centres(columns))
    y = p.sum(dim=2) @ logits.new_tensor(heatmaps.cell_centres(rows))
    distance = ((torch.stack([x, y], dim=1) - points).square().sum(dim=1) + 0.01).sqrt()
    return ((divergence + distance / heatmaps.STRIDE) * weights).sum() / weights.sum().clamp(min=1)


def binary_loss(logits: Tensor, targets: Tensor, positive_weight: float = 1.0) -> Tensor:
    known = targets.isfinite()
    total = functional.binary_cross_entropy_with_logits(
        logits[known],
        targets[known],
        reduction="sum",
        pos_weight=logits.new_tensor(positive_weight),
    )
    return total / known.sum().clamp(min=1)


def class_loss(logits: Tensor, classes: Tensor) -> Tensor:
    """`logits` has the classes on its second axis."""
    indices = classes.nan_to_num(-100).long()
    total = functional.cross_entropy(logits, indices, reduction="sum", label_smoothing=0.02)
    return total / classes.isfinite().sum().clamp(min=1)


def distance_loss(values: Tensor, targets: Tensor) -> Tensor:
    known = targets.isfinite()
    total = functional.smooth_l1_loss(values[known], targets[known], reduction="sum", beta=0.05)
    return total / known.sum().clamp(min=1)
