"""The values of DICOM attributes, which pydicom converts only when they are asked for."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any

from pydicom import Dataset
from pydicom.datadict import dictionary_VR, tag_for_keyword
from pydicom.errors import BytesLengthException
from pydicom.multival import MultiValue
from pydicom.sequence import Sequence as DicomSequence
from pydicom.values import convert_value

_PRIVATE = {
    "SiemensCreator": (0x00190010, "LO"),
    "SiemensBValue": (0x0019100C, "IS"),
    "GECreator": (0x00430010, "LO"),
    "GEBValue": (0x00431039, "IS"),
    "PhilipsCreator": (0x20010010, "LO"),
    "PhilipsBValue": (0x20011003, "FL"),
    "PhilipsScaleSlope": (0x2005100E, "FL"),
}
FRAME_KEYWORDS = ("SharedFunctionalGroupsSequence", "PerFrameFunctionalGroupsSequence")
_FUNCTIONAL_GROUPS = (
    "PixelMeasuresSequence", "PlanePositionSequence", "PlaneOrientationSequence", "FrameContentSequence",
    "PixelValueTransformationSequence", "RealWorldValueMappingSequence", "MRImageFrameTypeSequence", "MREchoSequence",
    "MRTimingAndRelatedParametersSequence", "MRModifierSequence", "MRDiffusionSequence",
)  # fmt: skip


@cache
def entry(keyword: str) -> tuple[int, str]:
    """A keyword's tag and value representation, which files with implicit VR and anonymised private tags omit."""
    tag = tag_for_keyword(keyword)
    return (tag, dictionary_VR(tag)) if tag else _PRIVATE[keyword]


class Tags:
    """One image's, frame's or item's attributes. An absent, empty or malformed value reads as no value."""

    __slots__ = ("_elements", "_encodings")

    def __init__(self, *datasets: Dataset) -> None:
        """Where several data sets hold an attribute, the last counts."""
        self._elements: dict[int, Any] = {int(tag): each for dataset in datasets for tag, each in dataset.items()}
        self._encodings = datasets[0].original_character_set

    def stored(self, tags: Iterable[int]) -> tuple[Any, ...]:
        """The bytes of these attributes, which are far quicker to compare than to convert."""
        return tuple([element and element.value for element in map(self._elements.get, tags)])

    def text(self, keyword: str) -> str:
        return "\\".join(map(str, self._values(keyword))).strip()

    def numbers(self, keyword: str) -> tuple[float, ...]:
        try:
            numbers = tuple(map(float, self._values(keyword)))
        except ValueError:
            return ()
        return numbers if math.isfinite(sum(numbers)) else ()

    def number(self, *keywords: str) -> float | None:
        """The first value of the first of these attributes that has one."""
        for keyword in keywords:
            if numbers := self.numbers(keyword):
                return numbers[0]
        return None

    def items(self, *keywords: str) -> list[Tags]:
        """The items of a sequence, or of the sequences nested in it along these keywords."""
        items = [self]
        for keyword in keywords:
            items = [Tags(item) for parent in items for item in parent._values(keyword)]
        return items

    def _values(self, keyword: str) -> Sequence[Any]:
        tag, vr = entry(keyword)
        element = self._elements.get(tag)
        if element is None:
            return ()
        try:
            value = convert_value(vr, element, self._encodings) if element.is_raw else element.value
        except BytesLengthException:
            return ()
        if value is None:
            return ()
        return value if isinstance(value, MultiValue | list | DicomSequence) else (value,)


def frames_of(dataset: Dataset) -> list[Tags]:
    """Each frame of a multi-frame image, its functional groups laid flat as in a classic one; else the image."""
    image = Tags(dataset)
    shared, own = (image.items(keyword) for keyword in FRAME_KEYWORDS)

    def flat(frames: list[Tags]) -> list[Dataset]:
        return [item for groups in frames for keyword in _FUNCTIONAL_GROUPS for item in groups._values(keyword)[:1]]

    common = flat(shared)
    return [Tags(dataset, *common, *flat([frame])) for frame in own] or [image]
