"""A case in the list, and a case that is open."""

from dentometry.core.errors import RefusedError
from dentometry.core.geometry import extent
from dentometry.io.result import Record, Result
from dentometry.perio.numbering import Numbering
from dentometry.report import ceph_drawing, corrections, perio_drawing, wording
from dentometry.report.drawing import Shape, pixel_shape
from dentometry.report.wording import printable
from dentometry.review.case import Case, is_empty_tracing
from dentometry.review.sending import delivery
from dentometry.review.views import Json, cephalogram, periapical, shapes
from dentometry.review.views.points import points


class Display(Record):
    """The reader's choices, which are no part of a result."""

    analysis: str | None = None
    numbering: Numbering = "fdi"


def listed(case: Case) -> Json:
    listing, identity = case.listing, case.listing.identity
    return {
        "id": case.id,
        "name": printable(case.name.as_posix()),
        "state": listing.state,
        "kind": listing.kind,
        "doubt": listing.doubt,
        "patient": printable(" · ".join(filter(None, [identity.name, identity.patient_id]))),
        "taken": identity.taken and identity.taken.isoformat(),
        "is_grouped": identity.group is not None,
    }


def opened(case: Case, display: Display, places_labels: bool = True) -> Json:
    """Placing the labels takes as long as all the rest."""
    with case.lock:
        if case.listing.refusal:
            return listed(case) | _refused(case, case.listing.refusal)
        result = case.open().numbered(display.numbering).result
        identity, review = case.listing.identity, result.review
        typed_name = case.typed().name
        drawing = _drawing(result, display)
        return {
            **listed(case),
            **_figures(result, drawing, display),
            "revision": case.revision,
            "can_undo": bool(case.undos) and review.state != "approved",
            "can_redo": bool(case.redos) and review.state != "approved",
            "image": _image(result.image.width, result.image.height, pixel_shape(result.image)[1])
            | {
                "key": result.source.sha256,
                "focus": shapes.focus(result),
                "quarters": ceph_drawing.quarters_to_upright(result),
            },
            "label_spots": shapes.label_spots(drawing, result) if places_labels else None,
            "has_spacing": result.image.spacing_mm is not None,
            "spacing": wording.spacing(result.image),
            "model": wording.model(result),
            "cautions": wording.cautions(result),
            "warnings": [printable(warning) for warning in (*result.warnings, *case.notes)],
            "corrections": corrections.lines(result),
            "approval": review.approved_by and printable(review.approved_by),
            "delivery": delivery(case, result),
            "is_by_hand": result.is_traced_by_hand,
            "is_empty": is_empty_tracing(result),
            "result_file": printable(str(case.path)),
            "person": {
                **result.patient.model_dump(),
                "name": identity.name and printable(identity.name),
                "typed_name": typed_name,
                "is_name_fixed": identity.name not in (None, typed_name),
                "id": identity.patient_id and printable(identity.patient_id),
            },
        }


def previewed(result: Result, display: Display) -> Json:
    """What changes while a point is dragged. Labels keep their spots until it is let go."""
    result = result.model_copy(update={"numbering": display.numbering})
    return _figures(result, _drawing(result, display), display)


def _drawing(result: Result, display: Display) -> list[Shape]:
    if result.kind == "ceph":
        return cephalogram.drawing(result, display.analysis)
    return perio_drawing.draw(result)


def _figures(result: Result, drawing: list[Shape], display: Display) -> Json:
    is_ceph = result.kind == "ceph"
    return {
        **(
            cephalogram.figures(result, display.analysis) if is_ceph else periapical.figures(result)
        ),
        "shapes": shapes.encode(drawing),
        "points": points(result),
    }


def _refused(case: Case, refusal: str) -> Json:
    try:
        radiograph = case.radiograph()
    except (RefusedError, OSError):
        return {"refusal": printable(refusal), "image": None}
    image = _image(*radiograph.size, radiograph.aspect) | {"key": radiograph.sha256}
    return {"refusal": printable(refusal), "image": image}


def _image(width: int, height: int, aspect: float) -> Json:
    return {
        "width": width,
        "height": height,
        "aspect": aspect,
        "quarters": 0,
        "focus": extent((width, height)),
    }
