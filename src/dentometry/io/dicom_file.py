"""A DICOM file's header, and its pixel data once that is known to be one whole frame."""

import re
import struct
from collections.abc import Callable
from dataclasses import dataclass
from io import BufferedReader
from typing import BinaryIO

from pydicom import Dataset, FileMetaDataset, uid
from pydicom.charset import default_encoding, python_encoding
from pydicom.encaps import parse_basic_offsets, parse_fragments
from pydicom.filereader import read_dataset, read_preamble

from dentometry.io.dicom_tags import number, text
from dentometry.io.inflating import Inflating
from dentometry.io.limits import DAMAGED, UnreadableError, check_image
from dentometry.io.structure import check_end_marker, check_reaches

_CHARACTER_SET = 0x00080005
_LONGEST_CHARACTER_SET = 256
_PIXEL_DATA = 0x7FE00010
_UNDEFINED_LENGTH = 0xFFFFFFFF
_ITEM_HEADER_BYTES = 8
# No tag that is needed comes near this, and a damaged length may claim the whole file.
_LONGEST_VALUE = 2**22


@dataclass(frozen=True)
class Element:
    tag: int
    vr: str | None
    start: int
    length: int


class DicomFile:
    """Reads up to the pixel data. What follows that is never needed, and may be anything.

    `dcmread` would load or inflate a file of any size before anything could be checked.
    """

    def __init__(self, file: BinaryIO) -> None:
        read_preamble(file, force=True)
        meta = read_dataset(file, False, True, stop_when=lambda tag, *_: tag.group != 2)
        self.syntax = uid.UID(text(meta, "TransferSyntaxUID")) or _undeclared_syntax(file)
        deflated = self.syntax == uid.DeflatedExplicitVRLittleEndian
        self._stream = BufferedReader(Inflating(file)) if deflated else file
        # pydicom gives up on a malformed character set, so that tag is read here.
        encodings = [default_encoding]
        _, first = self._read_until(lambda tag: tag >= _CHARACTER_SET)
        if first and first.tag == _CHARACTER_SET:
            self._stream.seek(first.start)
            encodings = _encodings(self._stream.read(min(first.length, _LONGEST_CHARACTER_SET)))
            self._stream.seek(first.start + first.length)
        self.header, self.pixel_data = self._read_until(lambda tag: tag == _PIXEL_DATA)
        implicit, little_endian = self.header.original_encoding
        self.header.set_original_encoding(implicit, little_endian, encodings)
        self.header.file_meta = FileMetaDataset(meta)

    def read_frame(self) -> bytes:
        width, height = int(number(self.header, "Columns")), int(number(self.header, "Rows"))
        check_image(width, height, number(self.header, "NumberOfFrames", 1))
        if self.pixel_data is None:
            raise UnreadableError(DAMAGED)
        if self.syntax in uid.UncompressedTransferSyntaxes:
            return self._read_native(self.pixel_data, width, height)
        return self._read_fragments(self.pixel_data, width, height)

    def _read_until(self, is_last: Callable[[int], bool]) -> tuple[Dataset, Element | None]:
        last = None

        def stop(tag: int, vr: str | None, length: int) -> bool:
            nonlocal last
            last = Element(tag, vr, self._stream.tell(), length) if is_last(tag) else None
            # Zeros are no tag, and an interrupted copy may leave megabytes of them.
            return last is not None or tag == length == 0

        implicit = self.syntax == uid.ImplicitVRLittleEndian
        little_endian = self.syntax != uid.ExplicitVRBigEndian
        dataset = read_dataset(
            self._stream, implicit, little_endian, stop_when=stop, defer_size=_LONGEST_VALUE
        )
        return dataset, last

    def _read_native(self, data: Element, width: int, height: int) -> bytes:
        samples = number(self.header, "SamplesPerPixel", 1)
        if text(self.header, "PhotometricInterpretation") == "YBR_FULL_422":
            samples = 2
        frame_bytes = int(width * height * samples * number(self.header, "BitsAllocated")) // 8
        if not frame_bytes <= data.length < _UNDEFINED_LENGTH:
            raise UnreadableError(DAMAGED)
        check_image(width, height, frames=data.length // frame_bytes)
        check_reaches(self._stream, data.start + frame_bytes)
        self._stream.seek(data.start)
        return self._stream.read(data.length)

    def _read_fragments(self, data: Element, width: int, height: int) -> bytes:
        stream = self._stream
        stream.seek(data.start)
        parse_basic_offsets(stream)  # Often empty, and sometimes wrong.
        spans, openings = [], []
        for at in parse_fragments(stream)[1]:
            stream.seek(at)
            length, opening = struct.unpack("<4xI4s", stream.read(12))
            spans.append((at + _ITEM_HEADER_BYTES, length))
            openings.append(opening)
        # A frame may be split into fragments, but only a new frame opens as the first did.
        check_image(width, height, frames=openings.count(openings[0]))
        end = sum(spans[-1])
        check_reaches(stream, end + (data.length == _UNDEFINED_LENGTH))  # The delimiter follows.
        # A last fragment of two bytes may hold only half of the marker.
        if self.syntax != uid.RLELossless and spans[-1][1] > 2:
            check_end_marker(stream, spans[0][0], end)
        fragments = []
        for start, length in spans:
            stream.seek(start)
            fragments.append(stream.read(length))
        return b"".join(fragments)


def _encodings(character_set: bytes) -> list[str]:
    """Python's names for the terms, which are often misspelt: "ISO IR 192" for "ISO_IR 192"."""
    known = {re.sub(r"\W|_", "", term): codec for term, codec in python_encoding.items()}
    terms = re.sub(rb"[^A-Z0-9\\]", b"", character_set.upper()).decode().split("\\")
    return [known.get(term, default_encoding) for term in terms]


def _undeclared_syntax(file: BinaryIO) -> uid.UID:
    """The first group's number shows the byte order. pydicom notices an implicit VR itself."""
    start = file.tell()
    big_endian = file.read(2) == b"\0\x08"
    file.seek(start)
    return uid.ExplicitVRBigEndian if big_endian else uid.ExplicitVRLittleEndian
