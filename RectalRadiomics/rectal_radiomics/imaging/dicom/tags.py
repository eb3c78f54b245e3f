"""The values of the few DICOM attributes that are needed, without the cost of converting a whole header."""

from __future__ import annotations

import math
import struct

from pydicom.charset import convert_encodings, decode_bytes
from pydicom.datadict import dictionary_VR, tag_for_keyword
from pydicom.valuerep import TEXT_VR_DELIMS

from rectal_radiomics.imaging.dicom.elements import Elements, items_of, key

_PRIVATE = {
    "SiemensCreator": (0x00190010, "LO"),
    "SiemensBValue": (0x0019100C, "IS"),
    "GECreator": (0x00430010, "LO"),
    "GEBValue": (0x00431039, "IS"),
    "PhilipsCreator": (0x20010010, "LO"),
    "PhilipsBValue": (0x20011003, "FL"),
    "PhilipsScaleSlope": (0x2005100E, "FL"),
}
_FUNCTIONAL_GROUPS = (
    "PixelMeasuresSequence", "PlanePositionSequence", "PlaneOrientationSequence", "FrameContentSequence",
    "PixelValueTransformationSequence", "RealWorldValueMappingSequence", "MRImageFrameTypeSequence", "MREchoSequence",
    "MRTimingAndRelatedParametersSequence", "MRModifierSequence", "MRDiffusionSequence",
    "SegmentIdentificationSequence",
)  # fmt: skip
_BINARY = {"US": "<H", "UL": "<I", "FL": "<f", "FD": "<d"}
_CHARACTER_SET = key(0x00080005)


class _Dictionary(dict[str, tuple[int, str]]):
    def __missing__(self, keyword: str) -> tuple[int, str]:
        tag = tag_for_keyword(keyword)
        tag, vr = (tag, dictionary_VR(tag)) if tag else _PRIVATE[keyword]
        self[keyword] = key(tag), vr
        return self[keyword]


DICTIONARY = _Dictionary()
"""Each keyword's key and value representation, which files with implicit VR and anonymised private tags omit."""


class Tags:
    """One image's, frame's or item's attributes. An absent, empty or malformed value reads as no value."""

    __slots__ = ("elements",)

    def __init__(self, elements: Elements) -> None:
        self.elements = elements

    def text(self, keyword: str) -> str:
        value = self.elements.get(DICTIONARY[keyword][0])
        if not value:
            return ""
        if value.isascii() and b"\x1b" not in value:
            return str(value.decode().strip(" \0"))
        character_sets = self.elements.get(_CHARACTER_SET, b"").decode("latin-1").strip().split("\\")
        return decode_bytes(value, convert_encodings(character_sets), TEXT_VR_DELIMS | set(b"^=")).strip(" \0")

    def numbers(self, keyword: str) -> tuple[float, ...]:
        tag, vr = DICTIONARY[keyword]
        value = self.elements.get(tag)
        if not value:
            return ()
        try:
            if vr in _BINARY:
                numbers = tuple(number for (number,) in struct.iter_unpack(_BINARY[vr], value))
            else:
                numbers = tuple(map(float, value.rstrip(b"\0").split(b"\\")))
        except (ValueError, struct.error):
            return ()
        return numbers if math.isfinite(sum(numbers)) else ()

    def number(self, *keywords: str) -> float | None:
        """The first value of the first of these attributes that has one."""
        for keyword in keywords:
            if DICTIONARY[keyword][0] in self.elements and (numbers := self.numbers(keyword)):
                return numbers[0]
        return None

    def items(self, *keywords: str) -> list[Tags]:
        """The items of a sequence, or of the sequences nested in it along these keywords."""
        items = [self.elements]
        for keyword in keywords:
            items = [item for parent in items for item in items_of(parent.get(DICTIONARY[keyword][0]))]
        return [Tags({_CHARACTER_SET: self.elements.get(_CHARACTER_SET, b""), **item}) for item in items]

    def frames(self) -> list[Tags]:
        """Each frame of a multi-frame image, its functional groups laid flat as in a classic one; else the image."""
        if DICTIONARY["PerFrameFunctionalGroupsSequence"][0] not in self.elements:
            return [self]
        shared = dict(self.elements)
        for groups in self.items("SharedFunctionalGroupsSequence"):
            shared |= groups._flattened()
        return [Tags(shared | groups._flattened()) for groups in self.items("PerFrameFunctionalGroupsSequence")]

    def _flattened(self) -> Elements:
        flat: Elements = {}
        for keyword in _FUNCTIONAL_GROUPS:
            for item in items_of(self.elements.get(DICTIONARY[keyword][0]))[:1]:
                flat |= item
        return flat
