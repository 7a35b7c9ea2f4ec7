"""Which failures cost one file, and which end the run."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from dentometry.core.errors import RefusedError, UsageError

_NO_ROOM = {errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EROFS}


def is_disk_full(error: OSError) -> bool:
    """Every other file would fail in the same way."""
    return error.errno in _NO_ROOM


@contextmanager
def costing_one_file(path: Path, stem: Path) -> Iterator[None]:
    """Turns a failure that is this file's own into its refusal."""
    try:
        yield
    except (RefusedError, UsageError):
        raise
    except OSError as error:
        if is_disk_full(error):
            raise
        cause = f"its results cannot be written ({error.strerror})"
        raise RefusedError(f"{path}: {cause}. Check {stem.parent}.") from None
    except Exception as error:  # Its message may quote the patient's tags.
        raise RefusedError(
            f"{path}: the work on it failed ({type(error).__name__}). Export the file again, "
            "and report this as a fault if it stays."
        ) from None
