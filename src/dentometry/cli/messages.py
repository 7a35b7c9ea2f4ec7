"""What the commands say when something goes wrong."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

import typer

from dentometry.core.errors import RefusedError, UsageError

REFUSED, WRONG_USAGE = 1, 2


def say(message: object, *, err: bool = False) -> None:
    """One line, which no file name can break or turn into terminal commands."""
    line = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in str(message))
    stream = sys.stderr if err else sys.stdout
    # A progress bar stands in for a terminal's stream, and Typer's own choice would write past it.
    typer.echo(line, stream if hasattr(stream, "rich_proxied_file") else None, err=err)


@contextmanager
def plain_errors(extra: str | None = None) -> Iterator[None]:
    """Ends the command with one line and no traceback. `extra` holds the packages that it needs."""
    try:
        yield
    except ModuleNotFoundError as error:
        if extra is None:
            raise
        say(
            f"This needs {error.name}. In Dentometry's folder, run: pip install '.[{extra}]'",
            err=True,
        )
        raise typer.Exit(WRONG_USAGE) from None
    except UsageError as error:
        say(f"Error: {error}", err=True)
        raise typer.Exit(WRONG_USAGE) from None
    except BrokenPipeError:
        raise
    except (RefusedError, OSError) as error:
        say(error, err=True)
        raise typer.Exit(REFUSED) from None
