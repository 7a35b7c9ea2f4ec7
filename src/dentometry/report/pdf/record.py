"""The report of one radiograph, from the patient's name to the sign-off."""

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
    return document.build(title, identity, result.review, story, result.source.sha256)
