"""What one row says about where and how its patient was scanned."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache

from rectal_radiomics.imaging.acquisition import SCANNER_COLUMN, acquisition_column
from rectal_radiomics.names import VISITS
from rectal_radiomics.tables.values import header_key, is_blank, plain, read_number, read_number_list
from rectal_radiomics.tables.vocabulary import PRIVATE

Row = Mapping[str, str | float]

CENTRE = "centre"
MEASURES = ("field_t", "slice_mm", "pixel_mm")
"""The parts of an acquisition by which scanners without a name are told apart."""
PYRADIOMICS_SPACING = "diagnostics_Image-original_Spacing"

_ENDING = r"(_?(id|name|code|no|number))?"
_KINDS = {
    CENTRE: re.compile(rf"(study_)?(cent(re|er|ro|rum)|zentrum|site|hospital|institut(e|ion)?|clinic|klinik){_ENDING}"),
    SCANNER_COLUMN: re.compile(rf"(mri?_)?(scanner(_?(model|type))?|device|vendor|manufacturer(_?model)?){_ENDING}"),
}
_PLACE_IN_THE_BODY = re.compile(r"\b(upper|mid|middle|lower|low|high|proximal|distal|rect\w+|colon|sigmoid|anal)\b")
_SEQUENCES = ("t2w", "image", "adc", "t1w")


@dataclass(frozen=True)
class Provenance:
    """One row's centre and scanner as typed, and the field strength and voxel size of its main image."""

    labels: dict[str, str]
    measures: dict[str, float]


def site_kind(header: str) -> str | None:
    """``centre`` or ``scanner`` for a column named like one."""
    key = re.sub(rf"^({'|'.join(VISITS)})_", "", header_key(header))
    for kind, pattern in _KINDS.items():
        if pattern.fullmatch(key) and not PRIVATE.occur_in(key):  # a hospital number is a patient's
            return kind
    return None


def describes_acquisition(header: str) -> bool:
    """Whether a column is about the scanner or centre, and not about the patient."""
    return bool(acquisition_column(header) or site_kind(header))


@lru_cache(8)
def site_columns(headers: tuple[str, ...]) -> tuple[str, ...]:
    """Those that ``provenance`` reads, the earliest visit's and the main image's first."""
    named = [header for header in headers if len(header) < 48 and describes_acquisition(header)]
    spacing = [header for header in headers if header.replace(".", "-") == PYRADIOMICS_SPACING]
    return (*sorted(named, key=_preference), *spacing)


def _preference(header: str) -> tuple[int, int, bool]:
    key = header_key(header)
    visit = _position(key.partition("_")[0], VISITS, default=0)
    column = acquisition_column(header)
    sequence = 0
    if column:
        sequence = _position(column.sequence, _SEQUENCES, default=len(_SEQUENCES))
    return visit, sequence, not key.endswith((CENTRE, SCANNER_COLUMN))


def _position(name: str, names: tuple[str, ...], default: int) -> int:
    if name in names:
        return names.index(name)
    return default


def provenance(row: Row) -> Provenance:
    labels: dict[str, str] = {}
    images: dict[tuple[str, str], dict[str, float]] = {}
    for header in site_columns(tuple(row)):
        text = " ".join(str(row[header]).split())
        if is_blank(text):
            continue
        kind, column = site_kind(header), acquisition_column(header)
        if kind:
            if header_key(header) != "site" or not _PLACE_IN_THE_BODY.search(plain(text)):
                labels.setdefault(kind, text)
        elif column is None:
            images[("", "")] = _voxel_size(text)
        elif column.field in MEASURES:
            number = read_number(text)
            if number and number > 0:
                images.setdefault((column.visit, column.sequence), {})[column.field] = number
    return Provenance(dict(sorted(labels.items())), next(iter(images.values()), {}))


def _voxel_size(text: str) -> dict[str, float]:
    spacing = read_number_list(text)
    if not spacing or min(spacing) <= 0:
        return {}
    return {"pixel_mm": min(spacing), "slice_mm": max(spacing)}
