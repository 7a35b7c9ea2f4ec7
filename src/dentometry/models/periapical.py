"""Turns the periapical networks' readings into numbered teeth and findings."""

from collections.abc import Sequence

import numpy as np

from dentometry.core.geometry import Array, bounding_box, box_iou, length
from dentometry.core.landmark import Landmark
from dentometry.core.radiograph import Radiograph
from dentometry.models import film, heatmaps
from dentometry.models.bundle import Bundle
from dentometry.models.observation import NO_TOOTH, NotFoundError, Observation, ScoreMaps
from dentometry.models.picture import Picture
from dentometry.models.tooth_crop import Reading, read_teeth
from dentometry.models.tooth_frame import POSITIONS, ROOTS
from dentometry.perio.numbering import fdi_number, places_in_arch
from dentometry.perio.tooth import APEXES, FURCATION_LEVELS, Finding, Tooth, axis_of
from dentometry.perio.tooth_size import scale_from_teeth

DOUBTFUL_SCORE, DOUBTFUL_SD = 0.65, 0.04
"""A tooth with this score, and heatmaps of this share of its length, is no evidence either way."""
WIDEST_FILM_MM = 100.0
"""The largest intraoral film is 76 mm long, and a panoramic view more than twice that."""
VAGUEST_CEJ = 0.2
"""The SD of a CEJ's heatmap, as a share of the neck's width, past which it is no tooth."""
APEX_LOG_ODDS = 1.5
"""Above even odds: no percentage is better than one on a root that the picture cuts."""
EDGE_MARGIN = 0.03
"""As a share of the neck's width. A CEJ may lie this far out, and an apex must lie this far in."""
APEX_SDS = 1.5
"""A cut root's apex is mostly found just within the edge, so its region must be in too."""
RIDGE_SD = 0.15
"""The ridge keypoint has no heatmap. Its region is proposed as this share of its box."""


def observe(bundle: Bundle, picture: Picture, radiograph: Radiograph) -> Observation:
    candidates, ridges = film.detect(bundle, picture)
    readings = read_teeth(bundle, picture, candidates) if candidates else []
    readings = _distinct([reading for reading in readings if _is_measurable(reading, picture)])
    if not readings:
        return Observation(warnings=(NO_TOOTH,))
    places = _places(readings)
    numbers = _numbers(readings, places, picture, radiograph.laterality)
    found = [
        _tooth(reading, picture, number, mesial_right=place < 0)
        for reading, place, number in zip(readings, places, numbers, strict=True)
    ]
    teeth = sorted((tooth for tooth, _ in found), key=lambda tooth: tooth.box[0] + tooth.box[2])
    if scale := scale_from_teeth(teeth, radiograph.aspect):
        check_film_size(picture, scale.pixel[0])
    findings = [_ridge(ridge, picture) for ridge in ridges] + [
        Finding(kind="PLS", box=box_in_file(outline, picture), score=score, landmarks={})
        for reading in readings
        for score, outline in reading.ligaments
    ]
    return Observation(
        teeth=tuple(teeth),
        findings=_merged(findings),
        evidence=max(map(_evidence, readings)),
        score_maps=tuple(maps for _, maps in found),
    )


def check_film_size(picture: Picture, mm_per_pixel: float) -> None:
    if mm_per_pixel * max(picture.size) > WIDEST_FILM_MM:
        raise NotFoundError(
            "the teeth are too small a part of the picture for a periapical. "
            "Export one periapical radiograph on its own."
        )


def _score(reading: Reading) -> float:
    return float(np.sqrt(reading.heat * heatmaps.sigmoid(reading.logits["whole"])))


def _evidence(reading: Reading) -> float:
    """Other things can score like a tooth, but their keypoints come out blurred."""
    names = ("CEJ-l", "CEJ-r", "BL-l", "BL-r", "crown", "root")
    variances = [np.trace(reading.covariances[name]) / 2 for name in names]
    tooth_length = max(float(length(reading.points["crown"] - reading.points["root"])), 1.0)
    blur = np.log(variances).mean() / 2 - np.log(DOUBTFUL_SD * tooth_length)
    odds, doubtful = (score / (1.001 - score) for score in (_score(reading), DOUBTFUL_SCORE))
    return float(2 * np.log(odds / doubtful) - 4 * blur)


def _neck(reading: Reading) -> tuple[Array, float]:
    left, right = reading.points["CEJ-l"], reading.points["CEJ-r"]
    return (left + right) / 2, float(length(right - left))


def _is_measurable(reading: Reading, picture: Picture) -> bool:
    _, width = _neck(reading)
    necks = np.array([reading.points["CEJ-l"], reading.points["CEJ-r"]])
    spread = min(np.trace(reading.covariances[name]) / 2 for name in ("CEJ-l", "CEJ-r")) ** 0.5
    in_picture = picture.clearance(necks).min() > -EDGE_MARGIN * width
    return bool(in_picture and _evidence(reading) > 0 and spread < VAGUEST_CEJ * width)


def _distinct(readings: list[Reading]) -> list[Reading]:
    """Two candidates can settle on one tooth. The rest come back from left to right."""
    kept: list[Reading] = []
    for reading in sorted(readings, key=_score, reverse=True):
        middle, width = _neck(reading)
        if all(length(middle - _neck(other)[0]) > 0.6 * width for other in kept):
            kept.append(reading)
    return sorted(kept, key=lambda reading: float(_neck(reading)[0][0]))


def _places(readings: list[Reading]) -> list[int]:
    positions = np.array([[reading.logits[name] for name in POSITIONS] for reading in readings])
    mesial_right = np.array([reading.logits["mesial-right"] for reading in readings])
    middles, widths = map(np.array, zip(*map(_neck, readings), strict=True))
    # Crowns are wider than necks, so neighbours' middles are about 1.3 necks apart.
    steps = length(np.diff(middles, axis=0)) / (1.3 * (widths[1:] + widths[:-1]) / 2)
    return places_in_arch(positions, mesial_right, (steps - 1).clip(0))


def _numbers(
    readings: list[Reading], places: list[int], picture: Picture, laterality: str | None
) -> list[int]:
    upper = sum(reading.logits["upper"] for reading in readings) > 0
    mirrored = bool(np.linalg.det(picture.to_file.linear) < 0)
    # Seen from outside the mouth, mesial is to the right on the patient's right. Setting an upper
    # jaw's crowns up swaps that, and so does mirroring.
    rights = [(place < 0) ^ upper ^ mirrored for place in places]
    majority = np.sign(2 * sum(rights) - len(rights))
    contradicted = majority == {"left": 1, "right": -1}.get(laterality or "")
    return [
        fdi_number(abs(place), upper, right != contradicted)
        for place, right in zip(places, rights, strict=True)
    ]


def _tooth(
    reading: Reading, picture: Picture, fdi: int, mesial_right: bool
) -> tuple[Tooth, ScoreMaps]:
    roots = 1 + int(np.argmax([reading.logits[name] for name in ROOTS]))
    sides = {"m": "r", "d": "l", "c": "c"} if mesial_right else {"m": "l", "d": "r", "c": "c"}
    middle, width = _neck(reading)

    def channel(name: str) -> str:
        return name[:-1] + sides[name[-1]]

    sources = {name: channel(name) for name in ("CEJ-m", "BL-m", "CEJ-d", "BL-d")}
    apexes = {
        name: channel(name)
        for name in APEXES[roots]
        if _shows_apex(reading, picture, channel(name))
    }
    if roots > 1:
        involved = reading.logits["furcation"] > 0
        sources["FA"] = "FA"
        sources |= {name: channel(name) if involved else "FA" for name in FURCATION_LEVELS}
    sources |= apexes
    clearances = picture.clearance(np.array([reading.points[one] for one in sources.values()]))
    to_file = picture.to_file
    landmarks = {
        name: Landmark.of(
            to_file(reading.points[source]), to_file.covariance(reading.covariances[source])
        )
        for (name, source), clearance in zip(sources.items(), clearances, strict=True)
        if clearance > -EDGE_MARGIN * width
    }

    crownward = reading.points["crown"] - reading.points["root"]
    if len(apexes) == roots:
        crownward = middle - np.mean([reading.points[name] for name in apexes.values()], axis=0)
    axis_deg, crown = axis_of(to_file.linear @ crownward)
    tooth = Tooth(
        roots=roots,
        fdi=fdi,
        box=box_in_file(reading.outline, picture),
        axis_deg=axis_deg,
        crown=crown,
        score=_score(reading),
        landmarks=landmarks,
        outline=tuple((x, y) for x, y in to_file(reading.outline).round(1).tolist()),
    )
    chances = np.array([reading.chances[sources[name]] for name in landmarks])
    return tooth, ScoreMaps(chances, to_file @ reading.crop, np.zeros((len(chances), 2)))


def _shows_apex(reading: Reading, picture: Picture, name: str) -> bool:
    _, width = _neck(reading)
    margin = EDGE_MARGIN * width + APEX_SDS * heatmaps.longest_sd(reading.covariances[name])
    is_within = picture.clearance(reading.points[name]) > margin
    return bool(is_within and reading.logits[f"{name} seen"] > APEX_LOG_ODDS)


def box_in_file(points: Array, picture: Picture) -> tuple[float, float, float, float]:
    return bounding_box(picture.to_file(points.clip(picture.box[:2], picture.box[2:])))


def _ridge(ridge: film.Candidate, picture: Picture) -> Finding:
    start, end, point = ridge.points
    covariance = picture.to_file.covariance(np.diag(np.square(RIDGE_SD * (end - start))))
    landmarks = {"ARR": Landmark.of(picture.to_file(point), covariance)}
    return Finding(
        kind="ARR",
        box=box_in_file(ridge.points[:2], picture),
        score=ridge.score,
        landmarks=landmarks if picture.clearance(point) > 0 else {},
    )


def _merged(findings: Sequence[Finding]) -> tuple[Finding, ...]:
    kept: list[Finding] = []
    for found in sorted(findings, key=lambda found: -found.score):
        if all(other.kind != found.kind or box_iou(other.box, found.box) < 0.2 for other in kept):
            kept.append(found)
    return tuple(kept)
