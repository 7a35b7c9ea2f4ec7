"""Recognises the kind of a picture, and sets it upright."""

from dataclasses import dataclass

import numpy as np

from dentometry.core.geometry import Size
from dentometry.core.radiograph import Kind
from dentometry.models.bundle import open_bundle
from dentometry.models.observation import NotFoundError
from dentometry.models.picture import VIEWS, Image, Picture, turned

THUMBNAIL_SIZE: Size = (64, 64)
THUMBNAIL_STRETCH = 1.45
KINDS = ("ceph", "periapical", "bitewing", "other")
TURNS = ("upright", "turned-90", "turned-180", "turned-270")
SCORES = (*KINDS, *TURNS, "mirrored", "inverted")
LOWEST_LOG_ODDS = -2.0
"""Below even odds, since a thumbnail misjudges an unusual radiograph that its model can read."""
SURE_POLARITY, SURE_TURN = 4.0, 15.0
"""In log odds, for the turn summed over the views. Short of these, the alternative is tried too."""
BEYOND_DOUBT = 4.0
"""In log odds. Of 371 wrong pictures, none looked more like a radiograph than 3."""
UNRECOGNISED = (
    "not recognised as a lateral cephalogram or a periapical radiograph. "
    "Only those two kinds can be measured."
)


@dataclass(frozen=True)
class Recognition:
    kind: Kind
    log_odds: float
    """Of this kind, against anything that cannot be measured."""
    views: list[Picture]
    """Each may be the upright one: a face looks right, and crowns are at the top."""


def recognise(picture: Picture) -> Recognition:
    """One view says which turn is upright. Only if that leaves doubt are all views scored."""
    bundle = open_bundle("triage")
    size = bundle.manifest.graphs["thumbnail"].size
    thumbnail = picture.crop(picture.whole(size, THUMBNAIL_STRETCH), size)

    def scores_of(views: list[tuple[int, bool]]) -> list[Image]:
        scores = bundle.run("thumbnail", [turned(thumbnail, *view) for view in views])["scores"]
        return np.split(scores, np.cumsum([len(KINDS), len(TURNS), 1]), axis=1)

    quarters = -int(scores_of(VIEWS[:1])[1].argmax()) % 4
    kinds, turns, mirrored, inverted = scores_of([(quarters, False), (quarters, True)])
    (kind, log_odds), negative = _likeliest(kinds), float(inverted.mean())
    if min(log_odds, abs(negative), (turns[:, :1] - turns[:, 1:]).min()) < BEYOND_DOUBT:
        return _by_vote(picture, *scores_of(VIEWS))
    view = picture.turned(quarters, bool(mirrored[0] > mirrored[1]))
    return Recognition(kind, log_odds, [view.negative() if negative > 0 else view])


def _likeliest(kinds: Image) -> tuple[Kind, float]:
    """Of the two that can be measured, with its log odds against those that cannot."""
    ceph, periapical, *others = kinds.mean(axis=0).tolist()
    return "ceph" if ceph > periapical else "periapical", max(ceph, periapical) - max(others)


def _by_vote(
    picture: Picture, kinds: Image, turns: Image, mirrored: Image, inverted: Image
) -> Recognition:
    """All eight turns and mirrorings vote on the kind, and on which is upright."""
    if KINDS[kinds.mean(axis=0).argmax()] == "bitewing":
        raise NotFoundError(
            "this looks like a bitewing, which shows no apex. Use a periapical radiograph."
        )
    kind, log_odds = _likeliest(kinds)
    if log_odds < LOWEST_LOG_ODDS:
        raise NotFoundError(UNRECOGNISED)

    views = [
        picture.turned(quarters, bool(mirrored[2 * quarters] > mirrored[2 * quarters + 1]))
        for quarters in _likely_turns(turns)
    ]
    negative = float(inverted.mean())
    positives = views if negative < SURE_POLARITY else []
    negatives = [view.negative() for view in views if negative > -SURE_POLARITY]
    return Recognition(kind, log_odds, positives + negatives)


def _likely_turns(logits: Image) -> list[int]:
    """Each view votes for the one that its own turn says is upright."""
    chances = logits - np.logaddexp.reduce(logits, axis=1, keepdims=True)
    support = np.zeros(4)
    for chance, (quarters, mirrored) in zip(chances, VIEWS, strict=True):
        support += chance[(quarters - np.arange(4)) * (-1 if mirrored else 1) % 4]
    return [int(turn) for turn in np.argsort(-support) if support[turn] > support.max() - SURE_TURN]
