"""UIDs that follow from content, so that writing a report again makes no second instance."""

import hashlib
import json
import re
import uuid
from typing import Literal

from pydicom import Dataset

from dentometry.core.radiograph import Radiograph
from dentometry.io import dicom_tags as tags

OF_AN_INSTANCE = "StudyInstanceUID", "SeriesInstanceUID", "SOPClassUID", "SOPInstanceUID"
_NAMESPACE = uuid.UUID("b3a1c6de-52f7-4c0b-9e84-6d1f0a7c39e5")
_UID = re.compile(r"(?=.{,64}$)(1|2)(\.(0|[1-9][0-9]*))+")


def derived(*content: object) -> str:
    """A name-based UUID, in the form of PS3.5 B.2."""
    return f"2.25.{uuid.uuid5(_NAMESPACE, json.dumps(content)).int}"


def series(role: Literal["report", "capture"], radiograph: Radiograph) -> str:
    """It also tells a file that Dentometry made of this image from any other."""
    return derived(role, radiograph.sha256 or digest(radiograph.pixels.tobytes()))


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def attributes(dataset: Dataset) -> dict[str, str]:
    return {
        item.keyword: digest(item.value) if isinstance(item.value, bytes) else str(item.value)
        for item in dataset
    }


def is_valid(uid: str) -> bool:
    return bool(_UID.fullmatch(uid))


def are_valid(dataset: Dataset) -> bool:
    return all(is_valid(tags.whole_text(dataset, keyword)) for keyword in OF_AN_INSTANCE)
