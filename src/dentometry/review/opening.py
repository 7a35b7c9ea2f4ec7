"""Gives an image its result: one that is there already, a new one, or a blank to trace on."""

from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from dentometry.analysis import pipeline
from dentometry.batch.names import output_path
from dentometry.batch.outputs import Outcome, process, reviewed_result
from dentometry.batch.stored import Stored
from dentometry.core.radiograph import Kind
from dentometry.io.files import digest_of
from dentometry.io.result import load


@dataclass(frozen=True)
class Options:
    out: Path
    spacing: float | None = None
    model: str | None = None
    norms: Path | None = None

    def __post_init__(self) -> None:
        self.for_analysis().check()

    def for_analysis(self) -> pipeline.Options:
        return pipeline.Options(spacing=self.spacing, model=self.model, norms=self.norms)


def result_for(image: Path, name: Path, options: Options) -> Outcome:
    sha256, path = digest_of(image), output_path(options.out / name, "json")
    if reviewed := reviewed_result(image, sha256, options.out, name):
        return Outcome(reviewed, [])
    analysis = options.for_analysis()
    # A file that does not load may be a correction with a slip in it, so it is refused.
    if path.exists() and (earlier := load(path)).source.sha256 == sha256:
        if not (options.spacing or options.model):
            return Outcome(Stored(earlier, path), [])
        analysis = replace(analysis, age=earlier.patient.age, sex=earlier.patient.sex)
    return process(image, options.out, name, ["json"], analysis.analyze)


def blank_for(image: Path, name: Path, kind: Kind, options: Options) -> Outcome:
    blank = partial(pipeline.blank, kind=kind, spacing=options.spacing, norms=options.norms)
    return process(image, options.out, name, ["json"], blank)
