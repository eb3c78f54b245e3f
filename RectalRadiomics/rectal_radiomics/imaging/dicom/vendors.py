"""Where each maker of scanners departs from the standard attributes."""

import re

from rectal_radiomics.imaging.dicom.tags import Tags

_NAMES = {
    "Siemens": r"SIEMENS",
    "Philips": r"PHILIPS",
    "GE": r"\bGE(MS|\b)",
    "UIH": r"\bUIH\b|UNITED IMAGING",
    "Canon": r"CANON",
    "Toshiba": r"TOSHIBA",
}
_CREATORS = {"Siemens": 0x00190010, "GE": 0x00430010, "Philips": 0x20010010}
_B_VALUES = {"Siemens": "SiemensBValue", "GE": "GEBValue", "Philips": "PhilipsBValue", "UIH": "UIHBValue"}
_GE_COMPONENTS = {1.0: "PHASE", 2.0: "REAL", 3.0: "IMAGINARY"}
_SIEMENS_DIFFUSION = re.compile(r"\W?(?:ep|re)_b(\d+)(?:t|#\d+|[a-z])?")

SERIES_TAGS = (*_CREATORS.values(), 0x0043102F)
"""The private tags that tell one series' header from another's."""


def vendor_of(tags: Tags) -> str:
    """By the manufacturer, or where an anonymiser has removed that, by the creator of the private tags."""
    for vendor, pattern in _NAMES.items():
        if re.search(pattern, tags.text("Manufacturer").upper()):
            return vendor
    for vendor, tag in _CREATORS.items():
        creator = tags.encoding.value(tags.elements.get(tag, b""))
        if re.search(_NAMES[vendor].encode(), creator.upper()):
            return vendor
    return ""


def complex_component(tags: Tags, vendor: str) -> str:
    """GE gives its phase, real and imaginary images the image type of the magnitude."""
    if vendor == "GE" and not tags.text("ComplexImageComponent"):
        return _GE_COMPONENTS.get(tags.number("GEImageType") or 0, "")
    return tags.text("ComplexImageComponent")


def b_value(tags: Tags, vendor: str, sequence_name: str) -> float | None:
    value = tags.number("DiffusionBValue")
    if value is None and vendor in _B_VALUES:
        value = tags.number(_B_VALUES[vendor])
    if value is not None:
        return float(round(value % 1e9))  # GE adds multiples of 10^9
    named = _SIEMENS_DIFFUSION.fullmatch(sequence_name)  # which survives anonymisation
    if named:
        return float(named[1])
    return None


def philips_scale_slope(tags: Tags) -> float | None:
    """Stored values are the signal times this. An enhanced file keeps it in a private sequence of each frame."""
    own = tags.items("PhilipsFrameSequence")[:1]
    for holder in (*own, tags):
        slope = holder.number("PhilipsScaleSlope")
        if slope and slope > 0:
            return slope
    return None
