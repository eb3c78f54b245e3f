"""The values of DICOM attributes, which are converted only when they are asked for."""

from __future__ import annotations

import math
import struct
from collections.abc import Iterable
from functools import lru_cache

from rectal_radiomics.imaging.dicom.attributes import PRIVATE, STANDARD, Private
from rectal_radiomics.imaging.dicom.elements import Elements, Encoding

_BINARY = {"US": "H", "SS": "h", "UL": "I", "FL": "f", "FD": "d"}
_ESCAPE = 0x1B
_BLOCKS = range(0x10, 0x18)
_FUNCTIONAL_GROUPS = (
    "PixelMeasuresSequence", "PlanePositionSequence", "PlaneOrientationSequence", "FrameContentSequence",
    "PixelValueTransformationSequence", "MRImageFrameTypeSequence", "MREchoSequence", "MRModifierSequence",
    "MRTimingAndRelatedParametersSequence", "MRDiffusionSequence", "SegmentIdentificationSequence",
)  # fmt: skip
_REPRESENTATIONS = {keyword: representation for keyword, (_, representation) in STANDARD.items()}
_REPRESENTATIONS |= {keyword: private.representation for keyword, private in PRIVATE.items()}
TAGS = {keyword: tag for keyword, (tag, _) in STANDARD.items()}


@lru_cache(maxsize=512)
def _numbers(element: bytes, keyword: str, encoding: Encoding) -> tuple[float, ...] | None:
    """None where the value is malformed. The slices of a series repeat most of their values."""
    value = encoding.value(element)
    code = _BINARY.get(_REPRESENTATIONS[keyword])
    try:
        if code:
            numbers = struct.unpack(f"{encoding.order}{len(value) // struct.calcsize(code)}{code}", value)
        elif value.strip(b" \0"):
            numbers = tuple(map(float, value.rstrip(b"\0").split(b"\\")))
        else:
            numbers = ()
    except (ValueError, struct.error):
        return None
    if not math.isfinite(sum(numbers)):
        return None
    return numbers


class Tags:
    """One image's, frame's or item's attributes. An absent or empty value reads as no value."""

    __slots__ = ("_parent", "elements", "encoding")

    def __init__(self, elements: Elements, encoding: Encoding, parent: Tags | None = None) -> None:
        self.elements = elements
        self.encoding = encoding
        self._parent = parent

    def stored(self, tags: Iterable[int]) -> tuple[bytes | None, ...]:
        """The bytes of these attributes, which are far quicker to compare than to convert."""
        return tuple(map(self.elements.get, tags))

    def text(self, keyword: str) -> str:
        """Several values are parted by backslashes."""
        element = self._element(keyword)
        if element is None:
            return ""
        value = self.encoding.value(element).strip(b" \0")
        if value.isascii() and _ESCAPE not in value:
            return value.decode()
        from pydicom.charset import convert_encodings, decode_bytes

        return decode_bytes(value, convert_encodings(self._character_sets()), set(b"\\^=\r\n\t\f"))

    def words(self, keyword: str) -> list[str]:
        """Each of a coded attribute's values, in upper case."""
        return [word.strip() for word in self.text(keyword).upper().split("\\")]

    def exact_numbers(self, keyword: str) -> tuple[float, ...]:
        """For attributes that no default can stand in for. A malformed value raises ValueError."""
        element = self._element(keyword)
        if element is None:
            return ()
        numbers = _numbers(element, keyword, self.encoding)
        if numbers is None:
            raise ValueError(f"{keyword} is malformed.")
        return numbers

    def integer(self, keyword: str) -> int:
        """An attribute that must have one value. Anything else raises ValueError."""
        (number,) = self.exact_numbers(keyword)
        return int(number)

    def numbers(self, keyword: str) -> tuple[float, ...]:
        """A malformed value reads as none."""
        element = self._element(keyword)
        if element is None:
            return ()
        return _numbers(element, keyword, self.encoding) or ()

    def number(self, *keywords: str) -> float | None:
        """The first value of the first of these attributes that has one."""
        for keyword in keywords:
            element = self._element(keyword)
            if element is not None:
                for number in _numbers(element, keyword, self.encoding) or ():
                    return number
        return None

    def items(self, keyword: str, *nested: str) -> list[Tags]:
        """The items of a sequence, or of the sequences nested in it along these keywords."""
        element = self._element(keyword)
        if element is None:
            return []
        items = [Tags(elements, self.encoding, self) for elements in self.encoding.items(element)]
        if not nested:
            return items
        found = []
        for item in items:
            found += item.items(*nested)
        return found

    def frames(self) -> list[Tags]:
        """Each frame of a multi-frame image, its functional groups laid flat as in a classic one; else the image."""
        if TAGS["PerFrameFunctionalGroupsSequence"] not in self.elements:
            return [self]
        shared = self.elements.copy()
        for groups in self.items("SharedFunctionalGroupsSequence"):
            shared |= groups._flattened()
        own = self.items("PerFrameFunctionalGroupsSequence")
        return [Tags(shared | groups._flattened(), self.encoding, self) for groups in own] or [self]

    def _flattened(self) -> Elements:
        flat = self.elements.copy()
        for keyword in _FUNCTIONAL_GROUPS:
            for item in self.items(keyword)[:1]:
                flat |= item.elements
        return flat

    def _element(self, keyword: str) -> bytes | None:
        return self.elements.get(TAGS.get(keyword) or self._private_tag(PRIVATE[keyword]))

    def _private_tag(self, private: Private) -> int:
        group, usual_block = private.usual_tag & 0xFFFF0000, private.usual_tag >> 8 & 0xFF
        for block in (usual_block, *_BLOCKS):
            creator = self.elements.get(group | block)
            if creator and private.creator in creator.upper():
                return group | block << 8 | private.usual_tag & 0xFF
        return private.usual_tag

    def _character_sets(self) -> list[str]:
        element = self._element("SpecificCharacterSet")
        if element is not None:
            return self.encoding.value(element).decode("ascii", errors="replace").strip(" \0").split("\\")
        if self._parent:
            return self._parent._character_sets()
        return []
