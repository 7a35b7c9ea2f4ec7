"""DICOM's way from stored values to the screen: rescale, then window, then polarity."""

from collections.abc import Iterator

import numpy as np
from pydicom import Dataset

from dentometry.core.radiograph import Pixels
from dentometry.io.dicom_tags import number, numbers, text, values
from dentometry.io.greyscale import Curve, Histogram, Stored, ramp, render


def display(stored: Stored, dataset: Dataset, warnings: list[str]) -> Pixels:
    """Monochrome values as a viewer shows them."""
    rescale = _lookup(dataset, "ModalityLUTSequence") or _rescale(dataset)
    histogram = Histogram(stored, rescale)
    offered = list(_windows(dataset))
    window = next(filter(histogram.is_visible_through, offered), None)
    if window is None:
        if offered:
            warnings.append("The file's window or VOI LUT hides the picture, so it was not used.")
        if stored.dtype == np.uint8 and number(dataset, "BitsStored") == 8:
            whole_range = rescale(np.arange(256.0))
            window = ramp(whole_range.min(), whole_range.max())
        else:
            window = histogram.stretch()
    # A MONOCHROME1 DX image must also say INVERSE: both name the same inversion.
    invert = (
        text(dataset, "PhotometricInterpretation") == "MONOCHROME1"
        or text(dataset, "PresentationLUTShape") == "INVERSE"
    )
    return render(stored, lambda levels: window(rescale(levels)), invert=invert)


def _rescale(dataset: Dataset) -> Curve:
    slope = number(dataset, "RescaleSlope", 1.0) or 1.0
    intercept = number(dataset, "RescaleIntercept", 0.0)
    return lambda levels: levels * slope + intercept


def _windows(dataset: Dataset) -> Iterator[Curve]:
    """The file's curves from 0 to 1, the preferred first.

    pydicom's windowing scales its output by the slope, which undoes a negative one.
    """
    if table := _lookup(dataset, "VOILUTSequence", normalise=True):
        yield table
    function = text(dataset, "VOILUTFunction")
    centres, widths = numbers(dataset, "WindowCenter"), numbers(dataset, "WindowWidth")
    for centre, width in zip(centres, widths, strict=False):
        if np.isfinite(centre) and 0 < width < np.inf:
            yield _window(centre, width, function)


def _window(centre: float, width: float, function: str) -> Curve:
    """PS3.3 C.11.2.1.2 and C.11.2.1.3."""
    if function == "SIGMOID":
        return lambda levels: 0.5 + np.tanh(2 * (levels - centre) / width) / 2
    exact = function == "LINEAR_EXACT" or width <= 1
    return ramp(centre - width / 2, centre + width / 2 - (0 if exact else 1))


def _lookup(dataset: Dataset, keyword: str, *, normalise: bool = False) -> Curve | None:
    """The first table of a LUT sequence, if it has a well-formed one."""
    try:
        item = values(dataset, keyword)[0]
        entries, first, _ = (int(value) for value in values(item, "LUTDescriptor"))
        entries = entries % 2**16 or 2**16
        if first + entries > 2**16:  # A negative first value that was read as unsigned.
            first -= 2**16
        data = values(item, "LUTData")
        if isinstance(data[0], bytes):
            order = ">" if dataset.original_encoding[1] is False else "<"
            size = 2 if len(data[0]) >= 2 * entries else 1
            table = np.frombuffer(data[0], f"{order}u{size}", entries).astype(np.float64)
        else:
            table = np.array(data, np.float64)
    except (IndexError, TypeError, ValueError):
        return None
    if normalise:
        table /= table.max() or 1  # The declared depth is often 16 over 12-bit entries.
    inputs = first + np.arange(len(table))
    return lambda levels: np.interp(levels, inputs, table)
