"""What an image's own file adds to its labels: the spacing, and whose it is."""

from collections.abc import Sequence
from dataclasses import replace

from dentometry.datasets.sample import Sample
from dentometry.io.identity import Identity, from_tags
from dentometry.io.reader import header_if_sound


def with_header(sample: Sample) -> Sample:
    """The labels' spacing and patient come first. The pixels' shape is always the file's."""
    header = header_if_sound(sample.path)
    if header is None:
        return sample
    from dentometry.io import dicom_tags as tags

    spacings = tags.spacings(header, [])
    return replace(
        sample,
        spacing_mm=sample.spacing_mm or (spacings[0].x if spacings else None),
        aspect=tags.aspect(header, spacings, []),
        patient=sample.patient or patient_key(from_tags(header)),
    )


def patient_key(identity: Identity) -> str | None:
    return identity.group or (
        identity.patient_id and f"{identity.issuer or ''} {identity.patient_id}"
    )


def with_numbered_patients(samples: Sequence[Sample]) -> list[Sample]:
    """So that no name or ID travels on into a converted copy."""
    patients = dict.fromkeys(sample.patient for sample in samples if sample.patient)
    numbers = {patient: str(number) for number, patient in enumerate(patients, 1)}
    return [replace(s, patient=numbers[s.patient]) if s.patient else s for s in samples]
