"""The report around the measurement groups: its notes, its state and who verified it."""

from copy import deepcopy
from datetime import datetime

from highdicom import sr
from highdicom.coding_schemes import CodingSchemeIdentificationItem
from pydicom import Dataset
from pydicom.sr.codedict import codes

from dentometry.io.dicom_tags import MANUFACTURER
from dentometry.io.result import Result
from dentometry.report import corrections, perio_wording, wording
from dentometry.report.sr import strings, terms, uids
from dentometry.report.sr.groups import Groups, text_item

NOT_RECORDED = "Not recorded"
_SERIES_NUMBER = 900


def document(result: Result, image: Dataset, series: str, earlier: list[Dataset]) -> Dataset:
    """Its own UID is a stand-in, until the content can be hashed."""
    # A choice of display must not make a second instance of one report.
    result = result.model_copy(update={"numbering": "fdi"})
    device = sr.DeviceObserverIdentifyingAttributes(uids.derived("device"), MANUFACTURER)
    first, *rest = Groups(result, image, series)
    [root] = sr.MeasurementReport(
        sr.ObservationContext(observer_device_context=sr.ObserverContext(codes.DCM.Device, device)),
        procedure_reported=codes.SCT.DentalRadiography,
        imaging_measurements=[first],
    )

    review = result.review
    approved = review.state == "approved"
    verifier = strings.typed_name(review.approved_by or "") or strings.typed_name(NOT_RECORDED)
    # highdicom would print a patient's name that has no caret, in a warning.
    nameless = deepcopy(image)
    nameless.PatientName = ""
    report = sr.ComprehensiveSR(
        evidence=[nameless],
        content=root,
        series_instance_uid=series,
        series_number=_SERIES_NUMBER,
        series_description="Dentometry measurements",
        sop_instance_uid=series,
        instance_number=2 if approved else 1,
        manufacturer=MANUFACTURER,
        coding_schemes=[CodingSchemeIdentificationItem(terms.SCHEME, name="Dentometry terms")],
        is_complete=True,
        is_final=approved,
        is_verified=approved,
        verifying_observer_name=verifier,
        verifying_organization=NOT_RECORDED,
        previous_versions=earlier if approved and earlier else None,
    )
    # The constructor copies the tree and searches it thrice, which would double the time. The
    # first group has shown it the only image that any of them refers to.
    report.ContentSequence[-1].ContentSequence.extend(item for group in rest for item in group)
    report.ContentSequence.append(_notes(result))
    report.SpecificCharacterSet, report.PatientName = image.SpecificCharacterSet, image.PatientName
    if approved:
        when = review.approved_at or datetime.now().astimezone()
        report.VerifyingObserverSequence[0].VerificationDateTime = f"{when:%Y%m%d%H%M%S%z}"
    return report


def _notes(result: Result) -> sr.ContainerContentItem:
    cautions = wording.cautions(result)
    comments = [wording.provenance(result)]
    if result.kind == "periapical":
        # The open stage's footnote explains a mark that coded stages do not carry.
        cautions += [n for n in perio_wording.notes(result) if n != perio_wording.OPEN_STAGE]
        comments += [perio_wording.unmeasured(result), *perio_wording.findings(result)]
    notes = {
        terms.CAUTION: cautions,
        terms.WARNING: result.warnings,
        terms.CORRECTION: corrections.lines(result),
        codes.DCM.Comment: comments,
    }
    container = sr.ContainerContentItem(
        terms.EVALUATIONS, is_content_continuous=False, relationship_type="CONTAINS"
    )
    container.ContentSequence = sr.ContentSequence(
        [text_item(name, line) for name, lines in notes.items() for line in lines if line.strip()]
    )
    return container
