"""One DICOM file: its attributes, and where its pixels are."""

import os
import struct
import zlib
from dataclasses import dataclass

from rectal_radiomics.imaging.dicom.elements import (
    BIG_ENDIAN,
    EXPLICIT,
    IMPLICIT,
    UNDEFINED_LENGTH,
    Elements,
    Shortcut,
    is_explicit,
)
from rectal_radiomics.imaging.dicom.tags import Tags

_DEFLATED, _BIG_ENDIAN = "1.2.840.10008.1.2.1.99", "1.2.840.10008.1.2.2"
_FIRST_GROUPS = (b"\x02\0", b"\x08\0")
"""How old exports begin, which have no preamble."""
_AFTER_META = 0x00030000
_FLOAT_PIXELS, _DOUBLE_PIXELS, _PIXELS = 0x7FE00008, 0x7FE00009, 0x7FE00010
_USUAL_HEADER_BYTES = 2**13
_MAX_INFLATED_BYTES = 2**30


class NotDicomError(Exception):
    """A file that does not begin as DICOM does."""


@dataclass(slots=True)
class Pixels:
    """Where a file's pixel data is."""

    start: int
    length: int
    floating: bool
    in_place: bool
    """Whether the values are in the file at ``start``, little-endian and uncompressed."""

    @property
    def encapsulated(self) -> bool:
        return self.length == UNDEFINED_LENGTH


@dataclass(slots=True)
class DicomFile:
    tags: Tags
    meta: Tags
    pixels: Pixels | None
    content: bytes
    """As much of the file as was read, inflated if it was deflated."""


class Reader:
    """Reads one header after another, fastest where the files of a series follow each other."""

    def __init__(self) -> None:
        self._shortcuts = {encoding: Shortcut(encoding) for encoding in (EXPLICIT, IMPLICIT, BIG_ENDIAN)}
        self._first_bytes = _USUAL_HEADER_BYTES
        self.surviving = Tags({}, EXPLICIT)
        """What was read of the last file, even if it then turned out to be damaged."""

    def header(self, path: str) -> DicomFile:
        self.surviving = Tags({}, EXPLICIT)
        with open(path, "rb", buffering=0) as file:  # noqa: PTH123
            size = os.fstat(file.fileno()).st_size
            content = file.read(self._first_bytes)
            while True:
                try:
                    parsed = self._parse(content, size)
                    break
                except (EOFError, struct.error):
                    more = file.read(7 * len(content))
                    if not more:
                        raise
                    content += more
        if parsed.pixels:
            self._first_bytes = min(parsed.pixels.start, 2**18) + 1024
        return parsed

    def whole(self, path: str) -> DicomFile:
        with open(path, "rb") as file:  # noqa: PTH123
            content = file.read()
        return self._parse(content, len(content))

    def _parse(self, content: bytes, size: int) -> DicomFile:
        if content.startswith(b"DICM", 128):
            at = 132
        elif content.startswith(_FIRST_GROUPS):
            at = 0
        else:
            raise NotDicomError
        meta = Tags({}, EXPLICIT)
        at = EXPLICIT.read(content, at, _AFTER_META, meta.elements)
        syntax = meta.text("TransferSyntaxUID")
        if syntax == _DEFLATED:
            content = _inflated(content, at, size)
            at, size = 0, len(content)
        if syntax == _BIG_ENDIAN:
            encoding = BIG_ENDIAN
        elif is_explicit(content, at):
            encoding = EXPLICIT
        else:
            encoding = IMPLICIT
        elements: Elements = {}
        tags = self.surviving = Tags(elements, encoding)
        at = self._shortcuts[encoding].read(content, at, _FLOAT_PIXELS, elements)
        if at == size:
            return DicomFile(tags, meta, None, content)
        tag = encoding.tag_at(content, at)
        start, length = encoding.extent(content, at)
        if length != UNDEFINED_LENGTH and start + length > size:
            raise EOFError
        if tag not in (_FLOAT_PIXELS, _DOUBLE_PIXELS, _PIXELS):  # a signature or padding after a file without pixels
            return DicomFile(tags, meta, None, content)
        in_place = length != UNDEFINED_LENGTH and syntax not in (_DEFLATED, _BIG_ENDIAN)
        return DicomFile(tags, meta, Pixels(start, length, tag != _PIXELS, in_place), content)


def _inflated(content: bytes, at: int, size: int) -> bytes:
    if len(content) < size:
        raise EOFError
    inflater = zlib.decompressobj(-zlib.MAX_WBITS)
    inflated = inflater.decompress(content[at:], _MAX_INFLATED_BYTES)
    if not inflater.eof:
        raise EOFError
    return inflated
