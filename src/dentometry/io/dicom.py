"""DICOM images, with or without a preamble."""

from typing import BinaryIO

from pydicom import Dataset, uid

from dentometry.core.radiograph import Radiograph
from dentometry.io import dicom_tags as tags
from dentometry.io.dicom_display import display
from dentometry.io.dicom_file import DicomFile
from dentometry.io.dicom_pixels import decode
from dentometry.io.limits import UnreadableError


def read_dicom(file: BinaryIO) -> Radiograph:
    dicom = DicomFile(file)
    if not _claims_image(dicom.header):
        raise UnreadableError("this DICOM object is not an image. Choose the radiograph itself.")
    dataset = dicom.header
    warnings: list[str] = []
    pixels = display(decode(dicom), dataset, warnings)
    spacings = tags.spacings(dataset, warnings)
    aspect = tags.aspect(dataset, spacings, warnings)
    return Radiograph(
        pixels,
        spacings=spacings,
        aspect=aspect,
        sop_instance_uid=tags.text(dataset, "SOPInstanceUID") or None,
        age=tags.age(dataset),
        sex=tags.sex(dataset),
        laterality=tags.laterality(dataset),
        warnings=tuple(warnings),
    )


def is_dicom_image(file: BinaryIO) -> bool:
    """True for an image, even a broken one; false for a report, say, or our own capture."""
    header = DicomFile(file).header
    return _claims_image(header) and tags.text(header, "Manufacturer") != tags.MANUFACTURER


def _claims_image(header: Dataset) -> bool:
    if "Rows" in header or len(header) == 0:
        return True
    sop_class = tags.text(header.file_meta, "MediaStorageSOPClassUID") or tags.text(
        header, "SOPClassUID"
    )
    return not sop_class or "Image" in uid.UID(sop_class).name
