"""What can make two results differ though the patient did not change."""

from collections.abc import Iterator

from dentometry.core.geometry import length
from dentometry.core.radiograph import SpacingSource
from dentometry.io.identity import Identity, seem_different
from dentometry.report.comparison.changes import Comparison
from dentometry.report.wording import SPACING_SOURCES

AT_DETECTOR: tuple[SpacingSource, ...] = ("ImagerPixelSpacing", "NominalScannedPixelSpacing")


def doubts(comparison: Comparison, first: Identity, second: Identity) -> Iterator[str]:
    """They name neither the patient nor a date."""
    before, after = comparison.before, comparison.after
    if seem_different(first, second):
        yield "These may be two patients: the name, the sex or the ID's issuer is not the same."
    if before.source.sha256 and before.source.sha256 == after.source.sha256:
        yield "Before and after are the same image."
    elif not (first.patient_id and second.patient_id):
        yield "It could not be checked that both images are one patient's: a patient ID is missing."
    if first.taken and second.taken and second.taken < first.taken:
        yield "By the DICOM dates, the image given as after is the older. Every sign is reversed."
    if (before.model.name, before.model.version) != (after.model.name, after.model.version):
        yield (
            "The points come from different models or tracers, which place some of them "
            "differently. That can look like a change."
        )
    elif before.model.postprocess != after.model.postprocess:
        yield "The points were post-processed differently. That can look like a change."
    one, other = before.image.spacing_source, after.image.spacing_source
    if one and other and (one in AT_DETECTOR) != (other in AT_DETECTOR):
        yield (
            f"The spacings may differ in magnification: before {SPACING_SOURCES[one]}; after "
            f"{SPACING_SOURCES[other]}. Lengths can differ by a tenth for that alone."
        )
    yield from _cranial_base(comparison)


def _cranial_base(comparison: Comparison) -> Iterator[str]:
    """Treatment leaves S–N alone, so it shows a wrong scale."""
    for found in comparison.superimpositions:
        if found.base.at == "S" and found.shifts["N"].exceeds:
            share = float(length(found.after["N"]) / length(found.before["N"])) - 1
            way, cause = ("longer", "Unless the patient grew, a") if share > 0 else ("shorter", "A")
            yield (
                f"S–N is {abs(share):.0%} {way} after. {cause} spacing, S or N is wrong, or the "
                "magnifications differ, and that distorts every shift and length."
            )
