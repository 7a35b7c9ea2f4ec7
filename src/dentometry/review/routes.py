"""The requests that the page makes. A case is named by its id, and never by a path."""

import mimetypes
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Literal

from fastapi import APIRouter, Body, Depends, FastAPI, HTTPException, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.exceptions import RequestValidationError
from fastapi.staticfiles import StaticFiles
from pydantic_core import to_json

from dentometry.batch import comparing
from dentometry.core.errors import RefusedError, UsageError
from dentometry.core.radiograph import Kind
from dentometry.io.files import ChangedError
from dentometry.io.limits import MAX_BYTES, TOO_MANY_BYTES
from dentometry.report.canvas import FONTS
from dentometry.report.wording import printable
from dentometry.review import downloads, dropping, grouping, sending
from dentometry.review.case import Case
from dentometry.review.edits import AnyEdit
from dentometry.review.edits.edit import Position
from dentometry.review.edits.whole import LONGEST_NAME
from dentometry.review.views import case as case_view
from dentometry.review.views import comparison, periapical, pictures, practice
from dentometry.review.workspace import Workspace
from dentometry.samples import SAMPLES

CONFLICT = "This case was changed in another tab or by another program. It is shown as it is now."
router = APIRouter(prefix="/api")


def application(workspace: Workspace) -> FastAPI:
    app = FastAPI(openapi_url=None)
    app.state.workspace = workspace
    app.include_router(router)
    for error in (RefusedError, UsageError, OSError, ChangedError, RequestValidationError):
        app.add_exception_handler(error, _explain)
    mimetypes.add_type("text/javascript", ".js")  # The Windows registry may say otherwise.
    app.mount("/fonts", StaticFiles(directory=FONTS))
    app.mount("/", StaticFiles(directory=Path(__file__).with_name("page"), html=True))
    return app


def _json(content: object, status: int = 200) -> Response:
    return Response(to_json(content), status, media_type="application/json")


def _explain(_request: Request, error: Exception) -> Response:
    if isinstance(error, ChangedError):
        return _json({"detail": CONFLICT}, 409)
    detail = str(error)
    if isinstance(error, RequestValidationError):
        detail = f"That cannot be used. {error.errors()[0]['msg'].replace('Input', 'It')}."
    elif isinstance(error, OSError):
        detail = f"Nothing was saved: {error.strerror}. Check the results' folder."
        return _json({"detail": detail}, 507)
    return _json({"detail": printable(detail)}, 422)


async def _workspace(request: Request) -> Workspace:
    workspace: Workspace = request.app.state.workspace
    return workspace


Open = Annotated[Workspace, Depends(_workspace)]


def _case(workspace: Open, case_id: str) -> Case:
    if case_id not in workspace.cases:
        raise HTTPException(404, "This case is not open.")
    case = workspace.cases[case_id]
    case.prepare()
    return case


Chosen = Annotated[Case, Depends(_case)]
Display = Annotated[case_view.Display, Query()]
Revision = Annotated[str, Body()]


@router.get("/cases")
def list_cases(workspace: Open) -> Response:
    cases = [case_view.listed(case) for case in workspace.listed()]
    folder = printable(str(workspace.out))
    return _json({"cases": cases, "is_searching": workspace.is_searching, "folder": folder})


@router.put("/cases")
async def receive_file(workspace: Open, request: Request, name: str) -> Response:
    if int(request.headers.get("content-length", MAX_BYTES + 1)) > MAX_BYTES:
        raise RefusedError(TOO_MANY_BYTES)
    safe = dropping.safe_name(name)
    workspace.out.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".", dir=workspace.out) as folder:
        received = Path(folder, safe.name)
        with received.open("wb") as file:
            async for chunk in request.stream():
                file.write(chunk)
        case = await run_in_threadpool(dropping.keep, workspace, received, safe)
    return _json({"id": case and case.id})


@router.post("/samples")
def open_samples(workspace: Open) -> Response:
    cases = [workspace.add(Path("samples", path.name), path) for path in SAMPLES.values()]
    return _json({"id": cases[0].id})


@router.post("/group")
def group(workspace: Open, ids: Annotated[list[str], Body(embed=True)]) -> None:
    grouping.group(workspace, [_case(workspace, case_id) for case_id in ids])


@router.post("/measures")
def export_all(workspace: Open) -> Response:
    return downloads.all_measures(workspace)


@router.get("/cases/{case_id}")
def show(case: Chosen, display: Display) -> Response:
    return _json(case_view.opened(case, display))


@router.get("/cases/{case_id}/image")
def image(case: Chosen) -> Response:
    return Response(pictures.radiograph_bmp(case.radiograph()), media_type="image/bmp")


@router.get("/cases/{case_id}/score-map")
def score_map(case: Chosen) -> Response:
    content = pictures.score_map_png(case.open().result, case.radiograph(), case.options.model)
    return Response(content, media_type="image/png")


@router.get("/cases/{case_id}/mouth")
def mouth(workspace: Open, case: Chosen, display: Display) -> Response:
    charted, members = workspace.mouth(case)
    ids = [one.id for one in members]
    return _json(periapical.mouth(charted, display.numbering) | {"members": ids})


@router.post("/cases/{case_id}/preview")
def preview(
    workspace: Open, case: Chosen, display: Display, edit: Annotated[AnyEdit, Body(embed=True)]
) -> Response:
    workspace.note_edit()
    return _json(case_view.previewed(case.preview(edit), display))


@router.post("/cases/{case_id}/edit")
def save_edit(
    workspace: Open,
    case: Chosen,
    display: Display,
    edit: Annotated[AnyEdit, Body()],
    revision: Revision,
    continues: Annotated[bool, Body()] = False,
    places_labels: Annotated[bool, Body()] = True,
) -> Response:
    with case.lock:
        case.edit(edit, revision, continues)
        workspace.note_edit(case)
        return _json(case_view.opened(case, display, places_labels))


@router.post("/cases/{case_id}/step")
def step(
    workspace: Open,
    case: Chosen,
    display: Display,
    direction: Annotated[Literal["undo", "redo"], Body()],
    revision: Revision,
) -> Response:
    with case.lock:
        case.step(direction, revision)
        workspace.note_edit(case)
        return show(case, display)


@router.post("/cases/{case_id}/trace")
def trace(case: Chosen, display: Display, kind: Annotated[Kind, Body(embed=True)]) -> Response:
    case.trace_by_hand(kind)
    return show(case, display)


@router.post("/cases/{case_id}/give-up")
def give_up(case: Chosen, display: Display, revision: Annotated[str, Body(embed=True)]) -> Response:
    case.give_up_tracing(revision)
    return show(case, display)


@router.post("/cases/{case_id}/name")
def rename(
    workspace: Open,
    case: Chosen,
    display: Display,
    name: Annotated[str, Body(max_length=LONGEST_NAME)],
    revision: Revision,
    was: Annotated[str | None, Body()] = None,
) -> Response:
    grouping.rename(workspace, case, printable(name).strip() or None, was, revision)
    return show(case, display)


@router.post("/cases/{case_id}/ungroup")
def ungroup(workspace: Open, case: Chosen, display: Display) -> Response:
    grouping.ungroup(workspace, case)
    return show(case, display)


@router.post("/cases/{case_id}/practice")
def mark_practice(
    case: Chosen, display: Display, placed: Annotated[dict[str, Position], Body(embed=True)]
) -> Response:
    return _json(practice.marked(case.open().result, placed, display.analysis))


@router.post("/cases/{case_id}/export/{output}")
def export(
    workspace: Open,
    case: Chosen,
    display: Display,
    output: downloads.Format,
    revision: Annotated[str, Body(embed=True)],
) -> Response:
    case.open_at(revision)  # What is exported is what the user sees.
    return downloads.export(workspace, case, output, display.numbering)


@router.get("/cases/{case_id}/delivery")
def delivery(case: Chosen) -> Response:
    return _json(sending.delivery(case, case.open().result))


@router.post("/cases/{case_id}/send")
def send(case: Chosen, display: Display, revision: Annotated[str, Body(embed=True)]) -> Response:
    sending.send(case, revision, display.numbering)
    return show(case, display)


def _comparison(
    workspace: Open, case: Chosen, before_id: str, display: Display
) -> comparing.Comparison:
    cases = _case(workspace, before_id), case
    before, after = (one.open().numbered(display.numbering) for one in cases)
    return comparing.compare(before, after, (cases[0].name, case.name))


Compared = Annotated[comparing.Comparison, Depends(_comparison)]


@router.get("/cases/{case_id}/since/{before_id}")
def compare(found: Compared) -> Response:
    return _json(comparison.compared(found))


@router.post("/cases/{case_id}/since/{before_id}/{output}")
def export_comparison(found: Compared, output: Literal["pdf", "png", "csv"]) -> Response:
    return downloads.download(*comparing.rendered(found, output))
