"""Cutting a DICOM data set into its elements (PS3.5, section 7), with no look at their values.

Parsing with pydicom is most of the time of an import, and pydicom is silent on a file that was cut short. Here
anything that overruns its data raises EOFError.
"""

import struct
from dataclasses import dataclass, field

Elements = dict[int, bytes]
"""Each element's bytes, its tag and length included, by its tag."""

UNDEFINED_LENGTH = 0xFFFFFFFF
_ITEM, _ITEM_END, _SEQUENCE_END = 0xFFFEE000, 0xFFFEE00D, 0xFFFEE0DD
_SERIES_UID = 0x0020000E
_LONG = frozenset(b"OB OD OF OL OV OW SQ SV UC UN UR UT UV".split())
_SHORT = frozenset(b"AE AS AT CS DA DS DT FD FL IS LO LT PN SH SL SS ST TM UI UL US".split())


class Encoding:
    """A byte order, and whether each element states its value representation."""

    def __init__(self, order: str, *, explicit: bool) -> None:
        self.order = order
        self._short = _SHORT if explicit else frozenset()
        self._long = _LONG if explicit else frozenset()
        self._head = struct.Struct(order + "HH2sH").unpack_from
        self._length = struct.Struct(order + "I").unpack_from

    def read(self, data: bytes, at: int, before: int, elements: Elements) -> int:
        """Add the elements from ``at`` whose tags are below ``before``, and return where they end."""
        head, short, end = self._head, self._short, len(data)
        while at < end:
            group, number, representation, length = head(data, at)
            tag = group << 16 | number
            if tag >= before:
                break
            if representation in short:
                stop = at + 8 + length
            else:
                start, length = self.extent(data, at)
                stop = start + length
                if length == UNDEFINED_LENGTH:
                    stop = self._read_items(data, start, [])
            if stop > end or not tag:  # Tag 0 is the zeros of a copy that was never finished.
                raise EOFError
            elements[tag] = data[at:stop]
            at = stop
        return at

    def tag_at(self, data: bytes, at: int) -> int:
        group, number, _, _ = self._head(data, at)
        return int(group << 16 | number)

    def extent(self, data: bytes, at: int) -> tuple[int, int]:
        """Where an element's value starts, and its length. Private sequences may be implicit in an explicit file."""
        _, _, representation, length = self._head(data, at)
        if representation in self._short:
            return at + 8, length
        if representation in self._long:
            return at + 12, self._length(data, at + 8)[0]
        return at + 8, self._length(data, at + 4)[0]

    def value(self, element: bytes) -> bytes:
        if element[4:6] in self._long:
            return element[12:]
        return element[8:]

    def items(self, element: bytes) -> list[Elements]:
        """The data sets in a sequence."""
        contents: list[bytes] = []
        value = self.value(element)
        delimiter = struct.pack(self.order + "HHI", *divmod(_SEQUENCE_END, 1 << 16), 0)
        if self._read_items(value + delimiter, 0, contents) < len(value):
            raise EOFError
        items = []
        for content in contents:
            items.append(Elements())
            if self.read(content, 0, _ITEM, items[-1]) < len(content):
                raise EOFError
        return items

    def _read_items(self, data: bytes, at: int, contents: list[bytes]) -> int:
        """Add the content of each item up to the sequence's delimiter, and return where that ends."""
        while self.tag_at(data, at) == _ITEM:
            start = at + 8
            (length,) = self._length(data, at + 4)
            if length == UNDEFINED_LENGTH:
                stop = self.read(data, start, _ITEM, {})
                if self.tag_at(data, stop) != _ITEM_END:
                    raise EOFError
                at = stop + 8
            else:
                at = stop = start + length
            contents.append(data[start:stop])
        if self.tag_at(data, at) != _SEQUENCE_END:
            raise EOFError
        return at + 8


EXPLICIT = Encoding("<", explicit=True)
IMPLICIT = Encoding("<", explicit=False)
BIG_ENDIAN = Encoding(">", explicit=True)


def is_explicit(data: bytes, at: int) -> bool:
    """By the first element, since a file's transfer syntax is sometimes wrong or missing."""
    return data[at + 4 : at + 6] in _SHORT or data[at + 4 : at + 6] in _LONG


@dataclass(frozen=True, slots=True)
class _Run:
    """Neighbouring elements that the files of a series have in common."""

    first_tag: int
    content: bytes
    elements: Elements


@dataclass
class Shortcut:
    """Reads like ``Encoding.read``, but steps over what a file repeats from the one before, which is nearly all."""

    encoding: Encoding
    _runs: list[_Run] = field(default_factory=list)
    _known: Elements = field(default_factory=dict)
    _varying: set[int] = field(default_factory=set)

    def read(self, data: bytes, at: int, before: int, elements: Elements) -> int:
        read = self.encoding.read
        all_matched = bool(self._runs)
        for run in self._runs:
            at = read(data, at, run.first_tag, elements)
            if data.startswith(run.content, at):
                elements.update(run.elements)
                at += len(run.content)
            else:
                all_matched = False
        at = read(data, at, before, elements)
        if not all_matched:
            self._learn(elements)
        return at

    def _learn(self, elements: Elements) -> None:
        if elements.get(_SERIES_UID) == self._known.get(_SERIES_UID):
            self._varying.update(tag for tag, _ in elements.items() ^ self._known.items())
        self._known = elements
        groups: list[Elements] = [{}]
        for tag, element in elements.items():
            if tag in self._varying:
                groups.append({})
            else:
                groups[-1][tag] = element
        self._runs = [_Run(next(iter(group)), b"".join(group.values()), group) for group in groups if group]
