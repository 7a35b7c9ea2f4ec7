"""The `dentometry` command. Each subcommand imports what it needs only when it runs."""

import atexit
import gc

import typer

from dentometry.cli import analyze, compare, dataset, listen, models, report, review, stages, train

app = typer.Typer(
    help="Measures cephalograms and periapical radiographs. Not a medical device.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for command in (
    analyze.demo,
    analyze.analyze,
    review.review,
    report.report,
    compare.compare,
    listen.listen,
    stages.stages,
    train.train,
    train.cross_validate,
    models.calibrate,
    models.evaluate,
):
    app.command()(command)
app.add_typer(dataset.app, name="dataset")


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        typer.echo(version("dentometry"))
        raise typer.Exit


@app.callback()
def _before_any_command(
    _version: bool = typer.Option(
        False, "--version", help="Print the version.", callback=_print_version, is_eager=True
    ),
) -> None:
    # Or Python would spend a tenth of a short command collecting the libraries' objects at exit.
    atexit.register(gc.freeze)
