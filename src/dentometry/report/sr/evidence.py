"""The image that a report refers to, with its patient and study in valid attributes."""

import re
from datetime import date
from fractions import Fraction

from pydicom import Dataset, FileMetaDataset, uid
from pydicom.valuerep import PersonName

from dentometry.core.radiograph import Radiograph
from dentometry.io import dicom_tags as tags
from dentometry.io.identity import Identity, from_tags
from dentometry.io.reader import read_header
from dentometry.io.result import ImageInfo, Result
from dentometry.report.sr import strings, uids

# Readers of reports reject a reference to a class that they do not know as an image.
REFERABLE = {
    uid.ComputedRadiographyImageStorage,
    uid.DigitalIntraOralXRayImageStorageForPresentation,
    uid.DigitalIntraOralXRayImageStorageForProcessing,
    uid.DigitalXRayImageStorageForPresentation,
    uid.DigitalXRayImageStorageForProcessing,
    uid.MultiFrameGrayscaleByteSecondaryCaptureImageStorage,
    uid.MultiFrameGrayscaleWordSecondaryCaptureImageStorage,
    uid.MultiFrameTrueColorSecondaryCaptureImageStorage,
    uid.SecondaryCaptureImageStorage,
    uid.VLPhotographicImageStorage,
    uid.XRayAngiographicImageStorage,
    uid.XRayRadiofluoroscopicImageStorage,
}
CAPTURE_DESCRIPTION = "Radiograph measured by Dentometry"
UID_SHARED = (
    "A different image, patient or spacing was received under the same SOP Instance UID. "
    "The DICOM report refers to a copy of the image that was measured."
)
"""A warning. The archive may hold the other image, and a viewer would draw the points on that."""
_TIME = r"([01][0-9]|2[0-3])([0-5][0-9]([0-5][0-9](\.[0-9]{1,6})?)?)?"
_SEXES = {"female": "F", "male": "M", None: ""}


def evidence(result: Result, radiograph: Radiograph, identity: Identity) -> Dataset:
    """A stand-in for the source, without pixels; or else a whole secondary capture."""
    header = (radiograph.path and read_header(radiograph.path)) or Dataset()
    image = _patient_and_study(header, identity, result)
    is_identified = uids.are_valid(header) and UID_SHARED not in result.warnings
    if is_identified and tags.text(header, "SOPClassUID") in REFERABLE:
        for keyword in uids.OF_AN_INSTANCE:
            setattr(image, keyword, tags.text(header, keyword))
        return image
    image.SeriesInstanceUID = series = uids.series("capture", radiograph)
    if uids.is_valid(study := tags.whole_text(header, "StudyInstanceUID")):
        image.StudyInstanceUID = study
    else:
        image.StudyInstanceUID = uids.derived("study", series)
        # An archive files all images that have no ID, or a placeholder, under one patient.
        made_up = f"DM-{uids.digest(series.encode())[:13].upper()}"
        image.PatientID = strings.identifier(identity.patient_id or "") or made_up
    _add_capture(image, radiograph, result.image)
    return image


def _patient_and_study(header: Dataset, identity: Identity, result: Result) -> Dataset:
    """highdicom would copy the source's attributes as they are, and fail on any that is absent."""

    def matching(keyword: str, pattern: str) -> str:
        text = tags.text(header, keyword).upper()
        return text if re.fullmatch(pattern, text) else ""

    def name(keyword: str) -> str:
        names = (str(n) for n in tags.values(header, keyword) if isinstance(n, PersonName))
        return strings.dicom_name(next(names, ""))

    stated, image = from_tags(header), Dataset()
    typed = "" if stated.name else strings.typed_name(identity.name or "")
    image.SpecificCharacterSet = "ISO_IR 192"
    image.PatientName = typed or name("PatientName")
    image.PatientID = strings.identifier(tags.whole_text(header, "PatientID"))
    image.PatientBirthDate = _day(stated.born or identity.born)
    image.PatientSex = matching("PatientSex", "[FMO]") or _SEXES[result.patient.sex]
    image.StudyDate = _day(stated.taken or identity.taken)
    image.StudyTime = matching("StudyTime", _TIME)
    image.ReferringPhysicianName = name("ReferringPhysicianName")
    for keyword in ("AccessionNumber", "StudyID"):
        setattr(image, keyword, strings.identifier(tags.whole_text(header, keyword), strings.SHORT))
    optional = {
        "IssuerOfPatientID": strings.identifier(tags.whole_text(header, "IssuerOfPatientID")),
        "PatientAge": matching("PatientAge", "[0-9]{3}[DWMY]"),
        "StudyDescription": strings.line(tags.whole_text(header, "StudyDescription")),
    }
    for keyword, value in optional.items():
        if value:
            setattr(image, keyword, value)
    return image


def _day(day: date | None) -> str:
    """The years 1 and 9999 are placeholders, and validators reject them."""
    return f"{day:%Y%m%d}" if day and 1000 <= day.year < 3000 else ""


def make_capture(image: Dataset) -> None:
    """It holds no time of writing, so that one UID always has the same bytes."""
    image.file_meta = FileMetaDataset()
    image.file_meta.TransferSyntaxUID = uid.ExplicitVRLittleEndian
    image.SOPClassUID = uid.SecondaryCaptureImageStorage
    image.Manufacturer = tags.MANUFACTURER
    image.Modality, image.ConversionType = "OT", "WSD"
    image.ImageType = ["DERIVED", "SECONDARY"]
    image.SeriesNumber = image.InstanceNumber = 1
    image.PatientOrientation = image.Laterality = ""


def _add_capture(image: Dataset, radiograph: Radiograph, info: ImageInfo) -> None:
    make_capture(image)
    image.SeriesDescription = CAPTURE_DESCRIPTION
    if info.spacing_mm:
        image.PixelSpacing = [f"{side:.9g}" for side in reversed(info.spacing_mm)]
    elif (aspect := Fraction(info.aspect).limit_denominator(10_000)) != 1:
        image.PixelAspectRatio = [aspect.numerator, aspect.denominator]
    image.set_pixel_data(radiograph.pixels, "MONOCHROME2", 8, generate_instance_uid=False)
    image.SOPInstanceUID = uids.derived(uids.attributes(image))
