"""A result as the measurement groups of TID 1500."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from highdicom import sr
from pydicom import Dataset
from pydicom.sr.codedict import codes
from pydicom.sr.coding import Code

from dentometry.core.landmark import Landmark
from dentometry.io.result import Result
from dentometry.perio.bone_loss import MeasuredTooth
from dentometry.report import wording
from dentometry.report.perio_wording import tooth_name
from dentometry.report.sr import strings, terms, uids

Group = sr.MeasurementsAndQualitativeEvaluations | sr.PlanarROIMeasurementsAndQualitativeEvaluations
Interval = tuple[float, float] | None


class Groups:
    def __init__(self, result: Result, image: Dataset, series: str) -> None:
        self._result, self._series = result, series
        self._reference = image.SOPClassUID, image.SOPInstanceUID
        self._labels = Counter[str]()

    def __iter__(self) -> Iterator[Group]:
        result = self._result
        yield self._image()
        measures = [
            number
            for key, m in result.measures.items()
            for number in _number(terms.measure(key), m.value, terms.UNITS[m.unit], m.interval)
        ]
        if measures:
            yield self._plain("Cephalometric measures", measurements=measures)
        yield from self._points("", result.landmarks)
        for index, tooth in enumerate(result.teeth):
            yield from self._tooth(f"Tooth {tooth_name(result, index)}", tooth)
        for index, finding in enumerate(result.findings, 1):
            x0, y0, x1, y1 = finding.box
            corners = [(x0, y0), (x1, y0), (x1, y1), (x0, y1), (x0, y0)]
            label = f"Finding {index}"
            yield self._located(label, terms.finding(finding.kind), finding.source, corners)
            yield from self._points(label, finding.landmarks)

    def _image(self) -> Group:
        image, model = self._result.image, self._result.model
        x, y = image.spacing_mm or (None, None)
        name, version = (strings.line(text) or "?" for text in (model.name, model.version))
        parameters = None if model.postprocess == "none" else [f"postprocess={model.postprocess}"]
        group = self._plain(
            "Image",
            algorithm_id=None
            if self._result.is_traced_by_hand
            else sr.AlgorithmIdentification(name, version, parameters),
            measurements=[
                *_number(codes.DCM.HorizontalPixelSpacing, x, terms.UNITS["mm"]),
                *_number(codes.DCM.VerticalPixelSpacing, y, terms.UNITS["mm"]),
            ],
        )
        if image.spacing_source:
            source = wording.SPACING_SOURCES[image.spacing_source]
            group[0].ContentSequence.append(text_item(terms.SPACING_SOURCE, source))
        return group

    def _tooth(self, label: str, tooth: MeasuredTooth) -> Iterator[Group]:
        anatomy, percent, mm = terms.tooth(tooth.fdi), terms.UNITS["%"], terms.UNITS["mm"]
        yield self._plain(
            label,
            method=terms.PLACED_BY[tooth.source],
            finding_sites=[sr.FindingSite(anatomy)],
            measurements=_number(terms.ROOTS, tooth.roots, codes.UCUM.NoUnits),
            qualitative_evaluations=[
                *_answer(terms.FDI, tooth.fdi),
                *_answer(terms.FURCATION, tooth.furcation),
            ],
        )
        for side, site in tooth.sites.items():
            measurements = [
                *_number(terms.BONE_LOSS, site.bone_loss_pct, percent, site.interval),
                *_number(terms.CEJ_TO_BONE, site.cej_to_bone_mm, mm, site.cej_to_bone_interval),
                *_number(terms.PBL, site.pbl_pct, percent),
            ]
            if measurements:
                yield self._plain(
                    f"{label} {side}",
                    finding_sites=[sr.FindingSite(anatomy, None, terms.answer(side))],
                    measurements=measurements,
                    qualitative_evaluations=[
                        *_answer(terms.STAGE, site.stage),
                        *_answer(terms.PBL_CLASS, site.pbl_class),
                    ],
                )
        yield from self._points(label, tooth.landmarks)

    def _points(self, owner: str, landmarks: Mapping[str, Landmark]) -> Iterator[Group]:
        for key, at in landmarks.items():
            yield self._located(f"{owner} {key}", terms.point(key), at.source, [(at.x, at.y)])

    def _plain(self, label: str, **content: Any) -> Group:
        return sr.MeasurementsAndQualitativeEvaluations(
            self._tracking(label),
            source_images=[sr.SourceImageForMeasurementGroup(*self._reference)],
            **content,
        )

    def _located(
        self, label: str, what: Code, source: str, points: Sequence[tuple[float, float]]
    ) -> Group:
        # DICOM has the first pixel's centre at (0.5, 0.5), and allows nothing beyond the edges.
        image = self._result.image
        data = np.clip(np.add(points, 0.5), 0, (image.width, image.height))
        shape = "POINT" if len(points) == 1 else "POLYLINE"
        return sr.PlanarROIMeasurementsAndQualitativeEvaluations(
            self._tracking(label),
            referenced_region=sr.ImageRegion(
                shape, data, sr.SourceImageForRegion(*self._reference)
            ),
            finding_type=what,
            method=terms.PLACED_BY[source],
        )

    def _tracking(self, label: str) -> sr.TrackingIdentifier:
        """A point keeps its UID through corrections. Two teeth may have been given one number."""
        self._labels[label] += 1
        uid = uids.derived(self._series, label, self._labels[label])
        return sr.TrackingIdentifier(uid, strings.line(label) or "?")


def text_item(name: Code, text: str) -> sr.TextContentItem:
    return sr.TextContentItem(name, wording.printable(text), "CONTAINS")


def _number(
    name: Code, value: float | None, unit: Code, interval: Interval = None
) -> list[sr.Measurement]:
    if value is None:
        return []
    measurement = sr.Measurement(name, _rounded(value), unit)
    if interval:
        # The standard's terms for uncertainty do not say how much of it they cover.
        measurement[0].ContentSequence = [
            sr.NumContentItem(bound, _rounded(end), unit, relationship_type="HAS PROPERTIES")
            for bound, end in zip((terms.LOWER, terms.UPPER), interval, strict=True)
        ]
    return [measurement]


def _rounded(value: float) -> float:
    """Many viewers print every digit."""
    return float(f"{value:z.6g}")


def _answer(name: Code, value: object) -> list[sr.QualitativeEvaluation]:
    return [] if value is None else [sr.QualitativeEvaluation(name, terms.answer(value))]
