"""The report of one radiograph, from the patient's name to the sign-off."""

import hashlib
from pathlib import Path

from dentometry.core.radiograph import Radiograph
from dentometry.io.identity import Identity
from dentometry.io.result import Result
from dentometry.perio.mouth import Mouth
from dentometry.report import wording
from dentometry.report.pdf import blocks, ceph, document, perio, text

SPELT = "A character that this report cannot print is given by its Unicode number, as [U+…]."


def render(
    result: Result, radiograph: Radiograph, identity: Identity, mouth: Mouth | None = None
) -> bytes:
    """`mouth` holds the patient's periapicals, this one among them."""
    if result.kind == "ceph":
        title, pages = ceph.TITLE, ceph.story(result, radiograph)
    else:
        title, pages = perio.TITLE, perio.story(result, radiograph, mouth)
    unproven = [line for line in wording.cautions(result) if line == wording.NOT_VALIDATED]
    names = f"{identity.name} {identity.patient_id} {result.review.approved_by}"
    spelt = [] if text.can_print(names) else [SPELT]
    story = [
        blocks.patient(identity, result),
        *blocks.notices([*unproven, *wording.warnings(result), *spelt]),
        *pages,
        *blocks.review(result),
    ]
    subject = f"{_subject(result)}/{_films(mouth)}"
    return document.build(title, identity, result.review, story, subject)


def is_replaceable(path: Path, result: Result, mouth: Mouth | None = None) -> bool:
    """Whether the file is a report of this image that records no approval, or this very one,
    and sums up no more of the patient's radiographs than `mouth` does."""
    subjects, counts = (_image(result), _subject(result)), range(1, _films(mouth) + 1)
    return document.subject_of(path) in {f"{one}/{count}" for one in subjects for count in counts}


def is_of_another_image(path: Path, result: Result) -> bool:
    subject = document.subject_of(path)
    return subject is not None and subject.partition("/")[0] != _image(result)


def _films(mouth: Mouth | None) -> int:
    return mouth.films if mouth else 1


def _image(result: Result) -> str:
    return (result.source.sha256 or "")[:64]


def _subject(result: Result) -> str:
    if result.review.state != "approved":
        return _image(result)
    approval = f"{result.digest()} {result.review.model_dump_json()}"
    return f"{_image(result)}/{hashlib.sha256(approval.encode()).hexdigest()[:16]}"
