"""Splitting a DICOM header into its elements (PS3.5, section 7).

Sorting a cohort means reading some 100,000 headers, and pydicom, which builds an object for every element and item,
takes several times as long over each. The tests hold this reader to pydicom's values.
"""

import struct
from pathlib import Path
from typing import Any, NamedTuple

import pydicom
from pydicom import uid
from pydicom.filebase import DicomBytesIO
from pydicom.filewriter import write_dataset
from pydicom.valuerep import EXPLICIT_VR_LENGTH_16, EXPLICIT_VR_LENGTH_32

Elements = dict[int, Any]
"""By ``key``: an element's bytes, or the items of a sequence that had to be split to find its end."""

UNDEFINED = 0xFFFFFFFF


def key(tag: int) -> int:
    """A tag as its four bytes read in one go."""
    return (tag & 0xFFFF) << 16 | tag >> 16


_PIXELS, _ITEM, _ITEM_END, _SEQUENCE_END = map(key, (0x7FE00010, 0xFFFEE000, 0xFFFEE00D, 0xFFFEE0DD))
_SHORT, _LONG = (
    {int.from_bytes(vr.value.encode(), "little") for vr in vrs}
    for vrs in (EXPLICIT_VR_LENGTH_16, EXPLICIT_VR_LENGTH_32)
)
_EXPLICIT = _SHORT | _LONG
_head, _pair = struct.Struct("<IHH").unpack_from, struct.Struct("<II").unpack_from
_MARGIN = 16_384


_last_sequence: dict[int, tuple[bytes, list[Elements]]] = {}
"""Most sequences are the same in every file of a series, and comparing bytes is far quicker than splitting them."""


class Pixels(NamedTuple):
    """Where the pixel data starts in the file, None unless it is stored plainly, and the bytes that are there."""

    offset: int | None
    length: int


class NotDicom(Exception):
    """The file is something else."""


def read_elements(path: str, elements: Elements, expected: int = 0) -> Pixels | None:
    """Fill ``elements`` with all that precedes the pixels. A damaged file raises, and leaves what could be read.

    ``expected`` is the length of a neighbouring file's header, which spares reading the pixels from the disk.
    """
    with open(path, "rb", buffering=0) as file:  # noqa: PTH123 - a Path for each of 100,000 files is slow
        data = file.read(expected + _MARGIN)
        size = file.seek(0, 2)
        start = 132 if data[128:132] == b"DICM" else 0
        if not start and data[:2] not in (b"\x02\0", b"\x08\0"):  # old exports have no preamble
            raise NotDicom
        while data[start : start + 2] == b"\x02\0":
            tag, vr, length = _head(data, start)
            start, length = (start + 12, _pair(data, start + 4)[1]) if vr in _LONG else (start + 8, length)
            elements[tag] = data[start : start + length]
            start += length
        syntax = elements.get(key(0x00020010), uid.ImplicitVRLittleEndian.encode()).strip(b"\0 ").decode()
        if syntax in (uid.ExplicitVRBigEndian, uid.DeflatedExplicitVRLittleEndian):
            return _through_pydicom(path, elements)
        while True:
            try:
                at = _split(data, start, size, elements)
                break
            except (struct.error, EOFError):
                if len(data) >= size:
                    raise
                file.seek(0)
                data = file.read(16 * len(data))
    if at == size:
        return None
    _, vr, _ = _head(data, at)
    at += 12 if vr in _LONG and syntax != uid.ImplicitVRLittleEndian else 8
    length = int.from_bytes(data[at - 4 : at], "little")
    return Pixels(None, UNDEFINED) if length == UNDEFINED else Pixels(at, min(length, size - at))


def items_of(value: Any) -> list[Elements]:
    """The items of a sequence."""
    items: list[Elements] = []
    if not isinstance(value, bytes):
        return value or items
    _split_items(value, 0, len(value), items)
    return items


def _split(data: bytes, at: int, end: int, elements: Elements) -> int:
    """Read a data set, and return where it ends or where its pixels begin."""
    explicit = int.from_bytes(data[at + 4 : at + 6], "little") in _EXPLICIT
    short, long = (_SHORT, _LONG) if explicit else ((), ())
    while at < end:
        tag, vr, length = _head(data, at)
        if vr in short:
            at += 8 + length
            elements[tag] = data[at - length : at]
            continue
        if tag == _ITEM_END:
            return at + 8
        if tag == _PIXELS and end != UNDEFINED:
            return at if at + 12 <= len(data) else _cut_short()
        at, length = (at + 12, _pair(data, at + 4)[1]) if vr in long else (at + 8, length << 16 | vr)
        if length == UNDEFINED:
            content, items = _last_sequence.get(tag, (b"", []))
            if not (content and data.startswith(content, at)):
                items = []
                content = data[at : _split_items(data, at, UNDEFINED, None if tag == _PIXELS else items)]
                if len(content) < _MARGIN:
                    _last_sequence[tag] = content, items
            elements[tag] = items
            at += len(content)
        elif tag:
            elements[tag] = data[at : at + length]
            at += length
        else:
            _cut_short()  # zeros, where a copy was never finished
    return at if at == end <= len(data) else _cut_short()


def _split_items(data: bytes, at: int, end: int, items: list[Elements] | None) -> int:
    """Read a sequence's items, or step over the fragments of a compressed thumbnail when ``items`` is None."""
    while at < end:
        tag, length = _pair(data, at)
        at += 8
        if tag == _SEQUENCE_END:
            break
        if tag != _ITEM:
            _cut_short()
        item: Elements = {}
        if length == UNDEFINED:
            at = _split(data, at, UNDEFINED, item)
        else:
            if items is not None:
                _split(data, at, at + length, item)
            at += length
        if items is not None:
            items.append(item)
    return at


def _cut_short() -> int:
    raise EOFError


def _through_pydicom(path: str, elements: Elements) -> Pixels | None:
    """Big-endian and deflated files are rare, so pydicom rewrites their header in the usual form."""
    dataset = pydicom.dcmread(Path(path))
    pixels = dataset.pop(0x7FE00010, None)
    for _ in dataset.iterall():  # converts every value from the file's byte order
        pass
    buffer = DicomBytesIO()
    buffer.is_little_endian, buffer.is_implicit_VR = True, False
    write_dataset(buffer, dataset)
    _split(buffer.getvalue(), 0, buffer.tell(), elements)
    return Pixels(None, len(pixels.value or b"")) if pixels else None
