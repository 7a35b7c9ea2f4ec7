"""Whose radiograph it is. This goes into the PDF and the DICOM outputs, and nowhere else."""

import re
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import BaseModel, ValidationError

from dentometry.core.errors import RefusedError
from dentometry.core.radiograph import Sex
from dentometry.io.files import write_atomically
from dentometry.io.reader import read_header

if TYPE_CHECKING:
    from pydicom import Dataset

TYPED_EXTENSION = ".patient.json"
# Anonymisers give these to everybody, so they tie no two images to one patient.
PLACEHOLDER = re.compile(r"anon(ym[a-z]*)?|unknown|none|null|removed|n/?a|[\W_0]*", re.I)


@dataclass(frozen=True)
class Identity:
    name: str | None = None
    """As DICOM has it, or else as it was typed."""
    patient_id: str | None = None
    born: date | None = None
    taken: date | None = None
    group: str | None = None
    """Shared by the images that a user said are one patient's."""
    issuer: str | None = None
    """Of the ID, which another clinic may have given to somebody else."""
    given_name: str | None = None
    sex: Sex | None = None


class Typed(BaseModel, frozen=True):
    """What the user says of the patient, in a file of its own beside the result."""

    sha256: str | None
    """The image's, so that another image of the same file name does not inherit the patient."""
    name: str | None = None
    group: str | None = None
    shared_name: str | None = None
    """From another image of the patient. It goes when this one is taken out of the group."""
    patient_id: str | None = None
    """From a study's table. A DICOM file's own comes first."""


def identify(image: Path, sha256: str | None, result_path: Path) -> Identity:
    header, typed = read_header(image), read_typed(result_path, sha256)
    found = Identity() if header is None else from_tags(header)
    name = found.name or typed.name or typed.shared_name
    patient_id = found.patient_id or typed.patient_id
    return replace(found, name=name, patient_id=patient_id, group=typed.group)


def typed_path(result_path: Path) -> Path:
    return result_path.with_suffix(TYPED_EXTENSION)


def read_typed(result_path: Path, sha256: str | None) -> Typed:
    path = typed_path(result_path)
    try:
        typed = Typed.model_validate_json(path.read_bytes())
    except OSError:
        return Typed(sha256=sha256)
    except ValidationError:
        raise RefusedError(f"{path}: it is damaged. Delete it, and type the name again.") from None
    return typed if typed.sha256 == sha256 else Typed(sha256=sha256)


def write_typed(result_path: Path, typed: Typed) -> None:
    if typed.name or typed.group or typed.shared_name or typed.patient_id:
        write_atomically(typed_path(result_path), typed.model_dump_json(indent=1).encode())
    else:
        typed_path(result_path).unlink(missing_ok=True)


def from_tags(header: "Dataset") -> Identity:
    from dentometry.io import dicom_tags as tags

    name, patient_id = (
        None if PLACEHOLDER.fullmatch(text) else text
        for text in (tags.person(header, "PatientName"), tags.whole_text(header, "PatientID"))
    )
    return Identity(
        name=name,
        patient_id=patient_id,
        born=tags.day(header, "PatientBirthDate"),
        taken=tags.day(header, "StudyDate"),
        issuer=patient_id and (tags.text(header, "IssuerOfPatientID") or None),
        given_name=name and (tags.name_parts(header, "PatientName")[1].strip() or None),
        sex=tags.sex(header),
    )


def names_differ(a: Identity, b: Identity) -> bool:
    """In every word, or in the given name's initial. A marriage or a slip does neither."""
    first, second = name_words(a), name_words(b)
    if not (first and second) or first == second:
        return False
    initials = {one.given_name[0].casefold() for one in (a, b) if one.given_name}
    return first.isdisjoint(second) or len(initials) > 1


def name_words(identity: Identity) -> frozenset[str]:
    return frozenset(re.findall(r"\w+", (identity.name or "").casefold()))


def are_different(a: Identity, b: Identity) -> bool:
    """Whether the files say that these are two people. False does not mean that they are one."""
    return _differ(a.patient_id, b.patient_id) or _differ(a.born, b.born)


def seem_different(a: Identity, b: Identity) -> bool:
    """Also by what a slip at the desk, or a move to another clinic, can explain."""
    is_doubtful = names_differ(a, b) or _differ(a.sex, b.sex) or _differ(a.issuer, b.issuer)
    return is_doubtful or are_different(a, b)


def _differ(first: object, second: object) -> bool:
    return bool(first and second) and first != second
