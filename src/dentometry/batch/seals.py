"""A hash inside each report, by which a later run knows that it is whole and up to date.

It covers the file and all that the file was made from, so no record beside it can fall behind.
"""

import hashlib
import zlib
from pathlib import Path

from dentometry.analysis.settings import RELEASE
from dentometry.io.files import read_if_there

PREAMBLE_BYTES = 128
_PNG_END_BYTES = 12


def sealed(path: Path, content: bytes, basis: bytes) -> bytes:
    """The content of a PNG, PDF or DICOM file, with its seal."""
    head, tail = _split(path, content)
    if path.suffix == ".dcm":
        head = b""  # The seal takes the place of the empty preamble.
    return head + _seal(path, basis, head + tail) + tail


def is_sealed(path: Path, basis: bytes) -> bool:
    head, tail = _split(path, (path.is_file() and read_if_there(path)) or b"")
    size = len(_seal(path, b"", b""))
    return head[-size:] == _seal(path, basis, head[:-size] + tail)


def _split(path: Path, content: bytes) -> tuple[bytes, bytes]:
    """Where the format has room for a remark."""
    if path.suffix == ".png":
        place = len(content) - _PNG_END_BYTES
    elif path.suffix == ".pdf":  # Above the line that names the report's subject.
        place = content.rfind(b"\n", 0, content.rfind(b"\nstartxref")) + 1
    else:
        place = PREAMBLE_BYTES
    return content[:place], content[place:]


def _seal(path: Path, basis: bytes, content: bytes) -> bytes:
    digest = hashlib.sha256(RELEASE.encode() + basis + content).hexdigest().encode()
    if path.suffix == ".png":
        text = b"Dentometry seal\0" + digest
        return len(text).to_bytes(4) + b"tEXt" + text + zlib.crc32(b"tEXt" + text).to_bytes(4)
    if path.suffix == ".pdf":
        return b"% Dentometry seal " + digest + b"\n"
    return (b"Dentometry seal " + digest).ljust(PREAMBLE_BYTES, b"\0")
