"""The overlay as a secondary capture, for viewers that cannot draw a structured report."""

from copy import copy

import numpy as np
from pydicom import Dataset

from dentometry.core.radiograph import Radiograph
from dentometry.io.result import Result
from dentometry.report import png
from dentometry.report.sr import uids
from dentometry.report.sr.evidence import make_capture

DESCRIPTIONS = {False: "Dentometry overlay, preliminary", True: "Dentometry overlay, approved"}
_SERIES_NUMBERS = {False: 901, True: 902}
_OF_THE_SOURCE = "PixelSpacing", "PixelAspectRatio", "PixelData"


def overlay(result: Result, radiograph: Radiograph, source: Dataset) -> Dataset:
    """It has no spacing, since the radiograph in it is scaled to fit."""
    image, is_approved = Dataset(), result.review.state == "approved"
    image.update({one.tag: copy(one) for one in source if one.keyword not in _OF_THE_SOURCE})
    make_capture(image)
    image.SeriesDescription = DESCRIPTIONS[is_approved]
    image.SeriesNumber = _SERIES_NUMBERS[is_approved]
    image.BurnedInAnnotation = "NO"  # It means text that identifies the patient.
    reference = Dataset()
    reference.ReferencedSOPClassUID = source.SOPClassUID
    reference.ReferencedSOPInstanceUID = source.SOPInstanceUID
    image.SourceImageSequence = [reference]
    pixels = np.asarray(png.painted(result, radiograph).image)
    image.set_pixel_data(pixels, "RGB", 8, generate_instance_uid=False)
    image.SOPInstanceUID = uids.derived(
        uids.digest(image.PixelData),
        uids.attributes(source),
        result.review.model_dump(mode="json"),
    )
    # In one series, a viewer would open on the overlay that a correction has replaced.
    image.SeriesInstanceUID = uids.derived("overlay", image.SOPInstanceUID)
    return image
