"""The files that the page exports."""

import io
from typing import Literal
from urllib.parse import quote
from zipfile import ZipFile

from fastapi import Response

from dentometry.batch.exports import MEASURES
from dentometry.batch.names import EXTENSIONS
from dentometry.batch.reports import write_sr
from dentometry.core.errors import UsageError
from dentometry.io import measures_csv
from dentometry.perio.numbering import Numbering
from dentometry.report import png
from dentometry.report.wording import printable
from dentometry.review.case import Case
from dentometry.review.workspace import Workspace

Format = Literal["pdf", "png", "csv", "sr"]


def download(name: str, content: bytes) -> Response:
    disposition = f"attachment; filename*=UTF-8''{quote(printable(name), safe='')}"
    return Response(content, 200, {"content-disposition": disposition}, "application/octet-stream")


def export(workspace: Workspace, case: Case, output: Format, numbering: Numbering) -> Response:
    name = case.name.name
    if output == "csv":
        return download(f"{name}.{MEASURES}", _table([case]))
    stored = case.open().numbered(numbering)
    stored.radiograph = case.radiograph()
    if output == "png":
        return download(name + EXTENSIONS[output], png.render(stored.result, stored.radiograph))
    if output == "pdf":
        from dentometry.report import pdf

        mouth = workspace.mouth(case)[0] if stored.result.kind == "periapical" else None
        content = pdf.render(stored.result, stored.radiograph, stored.identity, mouth)
        return download(name + EXTENSIONS[output], content)

    # The report is kept beside the result too, since an approved one has to name it.
    with case.lock:
        files = {
            path.name: path.read_bytes() for path in write_sr(stored, case.path.with_suffix(""))
        }
    if len(files) == 1:
        return download(*files.popitem())
    archive = io.BytesIO()
    with ZipFile(archive, "w") as zipped:
        for file_name, content in files.items():
            zipped.writestr(printable(file_name), content)
    return download(f"{name}.dicom.zip", archive.getvalue())


def all_measures(workspace: Workspace) -> Response:
    cases = sorted(workspace.listed(), key=lambda case: case.name)
    if workspace.is_searching or any(case.listing.state == "waiting" for case in cases):
        raise UsageError("Some images are still being analysed. Export when they are done.")
    return download(MEASURES, _table([case for case in cases if case.listing.kind]))


def _table(cases: list[Case]) -> bytes:
    return measures_csv.encode(
        row for case in cases for row in measures_csv.rows(case.name.as_posix(), case.open().result)
    )
