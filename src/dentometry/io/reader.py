"""Reads a radiograph from a file of any supported format."""

import hashlib
import re
import stat
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from threading import Thread
from typing import TYPE_CHECKING, BinaryIO

import numpy as np

from dentometry.core.errors import RefusedError
from dentometry.core.radiograph import Radiograph
from dentometry.io.files import digest_of
from dentometry.io.limits import DAMAGED, MAX_BYTES, TOO_MANY_BYTES, UnreadableError
from dentometry.io.raster import read_raster

if TYPE_CHECKING:
    from pydicom import Dataset

# In order: a DICOM preamble may itself be a TIFF header. Without a preamble, DICOM starts with
# a low tag of group 2 or 8.
_SIGNATURES = (
    ("DICOM", rb".{128}DICM"),
    ("JPEG", rb"\xff\xd8\xff"),
    ("PNG", rb"\x89PNG"),
    ("TIFF", rb"II[*+]\0|MM\0[*+]"),
    ("BMP", rb"BM.{13}\0\0\0"),
    ("WEBP", rb"RIFF.{4}WEBP"),
    ("DICOM", rb"[\x02\x08]\0[\0-\x20]\0|\0\x08\0[\0-\x20]"),
)
_HEAD_BYTES = 132
_HASH_ASIDE_FROM = 2_000_000
# Formats that cannot be read are listed too, so that they are refused and not passed over.
_IMAGE_SUFFIX = re.compile(
    r"\.(jpe?g|jpe|jfif|png|tiff?|bmp|dib|webp|dcm|dicom|dic|ima|rvg"
    r"|gif|hei[cf]|avif|jp2|j2k|jxl|p[gpn]m)",
    re.IGNORECASE,
)
# macOS leaves a "._scan.jpg" beside every "scan.jpg" on a memory stick.
_APPLE_DOUBLE = b"\x00\x05\x16\x07"


def read(path: str | Path) -> Radiograph:
    """Read a JPEG, PNG, TIFF, BMP, WebP or DICOM file, whatever its name.

    Raises `RefusedError`, and nothing else, for a file that cannot be read.
    """
    try:
        with _quiet():
            return _read(Path(path))
    except UnreadableError as error:
        reason = str(error)
    except FileNotFoundError:
        reason = "there is no such file. Check the path."
    except PermissionError:
        reason = "permission to read the file is denied. Check its access rights."
    except Exception:
        # Damage makes decoders raise anything, and their messages may quote the patient's tags.
        raise RefusedError(f"{path}: {DAMAGED}") from None
    raise RefusedError(f"{path}: {reason}")


def read_header(path: Path) -> "Dataset | None":
    """The tags of a file that `read` takes, if it is DICOM."""
    with path.open("rb") as file, _quiet():
        if _format(file) != "DICOM":
            return None
        from dentometry.io.dicom_file import DicomFile

        return DicomFile(file).header


def header_if_sound(path: Path) -> "Dataset | None":
    """As `read_header`, of a file that may be damaged or missing."""
    try:
        return read_header(path) if path.is_file() else None
    except Exception:  # Damage makes the parser raise anything.
        return None


def is_radiograph_file(path: str | Path) -> bool:
    """Whether a folder walk should read this file: it is an image, or claims to be one."""
    path = Path(path)
    named_as_image = bool(_IMAGE_SUFFIX.fullmatch(path.suffix))
    try:
        if not path.is_file():
            return named_as_image and not path.is_dir()
        with path.open("rb") as file, _quiet():
            file_format = _format(file)
            if file_format == "DICOM":
                from dentometry.io.dicom import is_dicom_image

                return is_dicom_image(file)
            return bool(file_format) or (named_as_image and file.read(4) != _APPLE_DOUBLE)
    except Exception:
        return True  # `read` will say what is wrong with it.


def _read(path: Path) -> Radiograph:
    status = path.stat()
    if not stat.S_ISREG(status.st_mode):
        raise UnreadableError("this is not a file. Give the path of an image.")
    if status.st_size == 0:
        raise UnreadableError("the file is empty. Copy or export it again.")
    if status.st_size > MAX_BYTES:
        raise UnreadableError(TOO_MANY_BYTES)
    with path.open("rb") as file, _hashing(path, status.st_size) as sha256:
        return replace(_decode(file), path=path, sha256=sha256())


@contextmanager
def _hashing(path: Path, size: int) -> Iterator[Callable[[], str]]:
    """Gives a way to the file's SHA-256. A large file is hashed while it is decoded."""
    if size < _HASH_ASIDE_FROM:
        yield lambda: digest_of(path)
        return
    digests: list[str] = []

    def run() -> None:
        with suppress(OSError, ValueError):  # A refusal closes the file, and so need not wait.
            digests.append(hashlib.file_digest(file, "sha256").hexdigest())

    def digest() -> str:
        thread.join()
        return digests[0]

    with path.open("rb") as file:
        thread = Thread(target=run)
        thread.start()
        yield digest


def _decode(file: BinaryIO) -> Radiograph:
    file_format = _format(file)
    if file_format is None:
        raise UnreadableError(
            "the file is not an image in a supported format. "
            "Export it as DICOM, JPEG, PNG, TIFF, BMP or WebP."
        )
    if file_format == "DICOM":
        # Importing pydicom takes longer than a whole analysis.
        from dentometry.io.dicom import read_dicom

        return read_dicom(file)
    return read_raster(file, file_format)


def _format(file: BinaryIO) -> str | None:
    head = file.read(_HEAD_BYTES)
    file.seek(0)
    return next((name for name, start in _SIGNATURES if re.match(start, head, re.DOTALL)), None)


@contextmanager
def _quiet() -> Iterator[None]:
    """The libraries warn about every odd tag, and none of it is for the user to act on."""
    with warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.filterwarnings("ignore", module=r"(PIL|pydicom|openjpeg|dentometry\.io)\b")
        yield
