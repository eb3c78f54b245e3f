"""The values of the few DICOM attributes that are needed, without the cost of converting a whole header."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from pydicom import Dataset
from pydicom.charset import convert_encodings, decode_bytes
from pydicom.datadict import dictionary_VR, tag_for_keyword
from pydicom.dataelem import RawDataElement
from pydicom.valuerep import TEXT_VR_DELIMS

_PRIVATE = {
    "SiemensCreator": (0x00190010, "LO"),
    "SiemensBValue": (0x0019100C, "IS"),
    "GECreator": (0x00430010, "LO"),
    "GEBValue": (0x00431039, "IS"),
    "PhilipsCreator": (0x20010010, "LO"),
    "PhilipsBValue": (0x20011003, "FL"),
    "PhilipsScaleSlope": (0x2005100E, "FL"),
}
_BINARY = {"US": "u2", "SS": "i2", "UL": "u4", "SL": "i4", "FL": "f4", "FD": "f8"}


class _Dictionary(dict[str, tuple[int, str]]):
    def __missing__(self, keyword: str) -> tuple[int, str]:
        tag = tag_for_keyword(keyword)
        if tag is None:
            raise KeyError(keyword)
        self[keyword] = tag, dictionary_VR(tag)
        return self[keyword]


DICTIONARY = _Dictionary(_PRIVATE)
"""Each keyword's tag and value representation, which files with implicit VR and anonymised private tags omit."""


class Tags:
    """One image's or one frame's attributes. An absent, empty or malformed value reads as no value."""

    __slots__ = ("elements",)

    def __init__(self, elements: dict[int, Any]) -> None:
        self.elements = elements

    @classmethod
    def of(cls, dataset: Dataset) -> Tags:
        return cls({int(tag): element for tag, element in dataset.items()})

    def text(self, keyword: str) -> str:
        element = self.elements.get(DICTIONARY[keyword][0])
        if element is None or not element.value:
            return ""
        value = element.value
        if not isinstance(value, bytes):
            return "\\".join(map(str, value)) if element.VM > 1 else str(value)
        if value.isascii() and b"\x1b" not in value:
            return value.decode().strip(" \0")
        encodings = convert_encodings(
            self.text("SpecificCharacterSet").split("\\") if keyword[:8] != "Specific" else ""
        )
        return decode_bytes(value, encodings, TEXT_VR_DELIMS | {ord("^"), ord("=")}).strip(" \0")

    def numbers(self, keyword: str) -> tuple[float, ...]:
        tag, known_vr = DICTIONARY[keyword]
        element = self.elements.get(tag)
        if element is None or element.value is None:
            return ()
        value, vr = element.value, element.VR if element.VR not in (None, "UN") else known_vr
        try:
            if not isinstance(value, bytes):
                numbers = tuple(map(float, np.atleast_1d(value)))
            elif vr in _BINARY:
                order = "<" if getattr(element, "is_little_endian", True) else ">"
                numbers = tuple(np.frombuffer(value, order + _BINARY[vr]).tolist())
            else:
                numbers = tuple(map(float, value.rstrip(b"\0").split(b"\\")))
        except ValueError:
            return ()
        return numbers if math.isfinite(sum(numbers)) else ()

    def number(self, *keywords: str) -> float | None:
        """The first value of the first of these attributes that has one."""
        for keyword in keywords:
            if DICTIONARY[keyword][0] in self.elements and (numbers := self.numbers(keyword)):
                return numbers[0]
        return None

    def items(self, keyword: str) -> list[Tags]:
        """The items of a sequence."""
        return list(_items(self.elements.get(DICTIONARY[keyword][0])))

    def frames(self) -> list[Tags]:
        """Each frame of a multi-frame image, its functional groups laid flat as in a classic one; else the image."""
        shared = dict(self.elements)
        for groups in self.items("SharedFunctionalGroupsSequence"):
            shared |= _flattened(groups)
        return [Tags(shared | _flattened(groups)) for groups in self.items("PerFrameFunctionalGroupsSequence")] or [
            self
        ]


def _items(element: Any) -> Iterator[Tags]:
    if isinstance(element, RawDataElement):
        element = Dataset({element.tag: element})[element.tag]
    if element is not None and element.VR == "SQ":
        yield from map(Tags.of, element.value)


def _flattened(groups: Tags) -> dict[int, Any]:
    flat: dict[int, Any] = {}
    for tag, group in groups.elements.items():
        if (tag >> 16) % 2 == 0:  # vendors' private groups repeat standard attributes with other meanings
            for item in _items(group):
                flat |= item.elements
                break
    return flat
