"""The run of `analyze`, from the files that it is given to the count at its end."""

import os
import time
from collections.abc import Collection, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from dentometry.analysis.pipeline import Options
from dentometry.batch.inputs import gather
from dentometry.batch.tasks import Analysed, Analysis
from dentometry.batch.workers import Workers, usable_cores
from dentometry.cli.messages import say
from dentometry.cli.writing import Run
from dentometry.core.errors import RefusedError
from dentometry.io.files import remove_partials
from dentometry.models.bundle import BUNDLED_NAMES
from dentometry.perio.numbering import Numbering

if TYPE_CHECKING:
    from dentometry.batch.metadata import Given

FEW = 5
"""So many files get a table each, and are done sooner than workers could start."""


@dataclass(frozen=True, kw_only=True)
class Request:
    paths: Sequence[Path]
    out: Path
    formats: Collection[str]
    numbering: Numbering
    options: Options
    metadata: Path | None
    jobs: int | None
    cluster: str | None

    def for_any_node(self) -> "Request":
        """A node has another working directory."""
        model, norms = self.options.model, self.options.norms
        options = replace(
            self.options,
            model=model if model in BUNDLED_NAMES else model and Path(model).absolute(),
            norms=norms and Path(norms).absolute(),
        )
        paths = [path.absolute() for path in self.paths]
        return replace(self, paths=paths, out=self.out.absolute(), options=options)


def analyze_all(request: Request) -> int:
    """Returns how many files were refused."""
    started = time.time()
    request = request.for_any_node() if request.cluster else request
    out, inputs = request.out, gather(request.paths)
    for refusal in inputs.unreadable:
        say(refusal, err=True)
    for link in inputs.links:
        say(f"{link}: a link to a folder is passed over. To analyse it, name it in the command.")
    if not (total := len(inputs.names)):
        raise RefusedError(f"{', '.join(map(str, request.paths))}: holds no image. Check the path.")
    rows = _rows(request.metadata, inputs.names)
    tasks = (_task(request, path, name, rows.get(path)) for path, name in inputs.names.items())
    up_to_date = 0

    def take(analysed: Analysed) -> None:
        nonlocal up_to_date
        run.exports.collect(analysed.share)
        up_to_date += analysed.was_up_to_date
        _show(analysed, in_full=total <= FEW)

    if total > FEW:
        _check_takes_files(out)
    with _workers(request, inputs.names) as workers:
        run = Run(request.formats, workers, scratch=out)
        with run.into(out, resuming=True):
            run.do(tasks, total, "Analysing", take)
    for folder in {Path(), *(name.parent for name in inputs.names.values())}:
        remove_partials(out / folder, before=started)

    analysed, refused = total - run.refused, run.refused + len(inputs.unreadable)
    earlier = f" {up_to_date} had an up-to-date result already." if up_to_date else ""
    where = f" Results are in {out.absolute()}" if analysed else ""
    count = f"{analysed} analysed, {refused} refused, {inputs.passed_over} passed over."
    say(count + earlier + where)
    return refused


def _check_takes_files(out: Path) -> None:
    """Or else every file would be analysed, and then refused."""
    out.mkdir(parents=True, exist_ok=True)
    if not os.access(out, os.W_OK):
        raise RefusedError(f"{out}: results cannot be written there. Choose another --out.")


def _rows(table: Path | None, names: Mapping[Path, Path]) -> dict[Path, "Given"]:
    if table is None:
        return {}
    from dentometry.batch.metadata import read_metadata

    metadata = read_metadata(table, names)
    for note in metadata.notes:
        say(note)
    return metadata.by_file


def _task(request: Request, path: Path, name: Path, given: "Given | None") -> Analysis:
    return Analysis(
        path=path,
        stem=request.out / name,
        out=request.out,
        name=name,
        formats=request.formats,
        numbering=request.numbering,
        options=given.over(request.options) if given else request.options,
        patient=given.patient if given else None,
    )


def _workers(request: Request, files: Collection[Path]) -> AbstractContextManager[Workers]:
    if request.cluster:
        from dentometry.batch.cluster import cluster

        # A share's folder is there even where nothing is mounted on it, but its files are not.
        seen = [*request.paths[:FEW], next(iter(files))]
        return cluster(request.cluster, request.jobs, seen, request.out, request.options)
    # However small a folder is, a crash on one of its files must not cost the others.
    wants_workers = request.jobs or any(path.is_dir() for path in request.paths)
    if len(files) <= (1 if wants_workers else FEW):
        return nullcontext(Workers())
    from dentometry.batch.pool import processes

    return processes(min(request.jobs or usable_cores(), len(files)))


def _show(analysed: Analysed, in_full: bool) -> None:
    result = analysed.result
    if in_full:
        from rich.console import Console

        from dentometry.report.table import tables

        Console().print(tables(result, analysed.name.as_posix()), "")
    else:
        say(" ".join([f"{analysed.name}: {result.kind}.", *result.warnings]))
    for note in analysed.notes:
        say(note)
