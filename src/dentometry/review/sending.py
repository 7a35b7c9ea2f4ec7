"""What the PACS has of a received case, and sending it an approved result.

The page only leaves a parcel in the listener's folder. The listener sends it.
"""

from dataclasses import dataclass

from dentometry.batch.node.folder import NodeFolder
from dentometry.batch.node.parcel import State, latest, packed
from dentometry.core.errors import UsageError
from dentometry.io.result import Result
from dentometry.perio.numbering import Numbering
from dentometry.report.wording import printable
from dentometry.review.case import Case

_SENTENCES: dict[State, str] = {
    "unsent": "{report} was not sent to {pacs}.",
    "waiting": "{report} waits for the listener to send it to {pacs}{problem}.",
    "stored": "{report} is stored in {pacs}.",
    "rejected": "{report} was rejected by {pacs}{problem}.",
}


@dataclass(frozen=True)
class Delivery:
    pacs: str
    state: State
    sentence: str
    can_send: bool


def delivery(case: Case, result: Result) -> Delivery | None:
    """None unless the case came through a listener that sends."""
    folder = NodeFolder.around(case.path)
    if not (folder and (destination := folder.destination())):
        return None
    pacs, parcel = destination.rpartition("@")[0], latest(folder, case.path.with_suffix(""))
    is_approved = result.review.state == "approved"
    if is_approved and not (parcel and parcel.is_of(result)):
        return Delivery(pacs, "unsent", f"This approved report is not yet in {pacs}.", True)
    if parcel is None:
        return Delivery(pacs, "unsent", f"Nothing of this case was sent to {pacs}.", False)
    report = "This approved report" if is_approved else "The preliminary report"
    if parcel.is_verified and not is_approved:
        report = "The report that was approved earlier"
    state, problem = parcel.state(destination), printable(parcel.answer(destination).problem)
    sentence = _SENTENCES[state].format(
        report=report, pacs=pacs, problem=problem and f": {problem}"
    )
    return Delivery(pacs, state, sentence, state in ("unsent", "rejected"))


def send(case: Case, revision: str, numbering: Numbering) -> None:
    """An approved result; or else the last parcel once more."""
    with case.lock:
        stored, folder = case.open_at(revision).numbered(numbering), NodeFolder.around(case.path)
        if not (folder and folder.destination()):
            raise UsageError("Only a case that came through `listen --send-to` can be sent.")
        if stored.result.review.state == "approved":
            stored.radiograph = case.radiograph()
            packed(folder, stored).post()
        elif parcel := latest(folder, case.path.with_suffix("")):
            parcel.post()
        else:
            raise UsageError("Approve the result before you send it.")
