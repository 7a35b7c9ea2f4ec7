"""Overlaps of boxes, and the sharing out of a detector's cells among the labelled objects."""

from dataclasses import dataclass
from math import pi

import torch
from torch import Tensor
from torch.nn import functional

TINY = 1e-7


def _sides(boxes: Tensor) -> Tensor:
    return (boxes[..., 2:] - boxes[..., :2]).clamp(min=0)


def area(boxes: Tensor) -> Tensor:
    return _sides(boxes).prod(-1)


def middle(boxes: Tensor) -> Tensor:
    return (boxes[..., :2] + boxes[..., 2:]) / 2


def _shared_and_union(a: Tensor, b: Tensor) -> tuple[Tensor, Tensor]:
    shared = (a[..., 2:].minimum(b[..., 2:]) - a[..., :2].maximum(b[..., :2])).clamp(min=0).prod(-1)
    return shared, area(a) + area(b) - shared + TINY


def _hull(a: Tensor, b: Tensor) -> Tensor:
    return (a[..., 2:].maximum(b[..., 2:]) - a[..., :2].minimum(b[..., :2])).clamp(min=0)


def iou(a: Tensor, b: Tensor) -> Tensor:
    shared, union = _shared_and_union(a, b)
    return shared / union


def generalised_iou(a: Tensor, b: Tensor) -> Tensor:
    shared, union = _shared_and_union(a, b)
    hull = _hull(a, b).prod(-1) + TINY
    return shared / union - (hull - union) / hull


def complete_iou(a: Tensor, b: Tensor) -> Tensor:
    overlap = iou(a, b)
    apart = (middle(a) - middle(b)).square().sum(-1) / (_hull(a, b).square().sum(-1) + TINY)
    slant_a, slant_b = (torch.atan2(*(_sides(box) + TINY).unbind(-1)) for box in (a, b))
    unlike = (2 / pi * (slant_a - slant_b)).square()
    return overlap - apart - unlike * (unlike / (1 - overlap + unlike + TINY)).detach()


def holds(boxes: Tensor, points: Tensor) -> Tensor:
    """(images, objects, points). The empty boxes that pad a batch hold nothing."""
    return ((points > boxes[:, :, None, :2]) & (points < boxes[:, :, None, 2:])).all(-1)


def rows(values: Tensor, indices: Tensor) -> Tensor:
    """For each image, these rows of its values."""
    return values[torch.arange(len(values), device=values.device)[:, None], indices]


@dataclass(frozen=True)
class Assignment:
    """For each cell of each image."""

    owner: Tensor
    positive: Tensor
    quality: Tensor
    """The score that the cell should give its owner's class."""

    def scores(self, classes: Tensor, count: int) -> Tensor:
        return functional.one_hot(rows(classes, self.owner).long(), count) * self.quality[..., None]


def one_owner(claims: Tensor, merit: Tensor) -> Tensor:
    """Of the objects that claim a cell, the one with most merit keeps it."""
    best = merit.masked_fill(~claims, -torch.inf).argmax(1, keepdim=True)
    return claims & torch.zeros_like(claims).scatter(1, best, True)
