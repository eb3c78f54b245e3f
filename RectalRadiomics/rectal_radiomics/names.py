"""Visits, regions, and the names of a features table's columns."""

import re
from typing import NamedTuple

VISITS = ("pre", "mid", "post")
REGIONS = ("tumour", "mesorectum", "rectum")
REGION_COLOURS = {"tumour": (0.9, 0.25, 0.2), "mesorectum": (0.95, 0.8, 0.25), "rectum": (0.3, 0.65, 0.9)}

CHANGES = {"delta": "post", "middelta": "mid"}
"""The pseudo-visits that hold a rate of change, each with the visit that it compares with ``pre``."""

DISCLAIMER = "Research software, not a medical device."

_COLUMN = re.compile(rf"({'|'.join((*VISITS, *CHANGES))})_({'|'.join(REGIONS)})_([a-z0-9]+)_([^_]+_[^_]+_.+)")


class FeatureColumn(NamedTuple):
    """The parts of ``<visit>_<region>_<sequence>_<pyradiomics name>``."""

    visit: str
    region: str
    sequence: str
    feature: str

    def __str__(self) -> str:
        return "_".join(self)

    @property
    def block(self) -> str:
        """What the columns of one region on one image share, such as ``pre_tumour_t2w``."""
        return "_".join(self[:3])

    @property
    def visits(self) -> tuple[str, ...]:
        """The real visits whose images this column needs."""
        return ("pre", CHANGES[self.visit]) if self.visit in CHANGES else (self.visit,)


def feature_column(name: str) -> FeatureColumn | None:
    """Split a radiomic column's name; None for any other column."""
    match = _COLUMN.fullmatch(name)
    return FeatureColumn(*match.groups()) if match else None


def volume_column(visit: str, region: str) -> str:
    """The column with a contour's volume, which every features table has whatever its protocol."""
    return f"{visit}_{region}_volume_ml"


def length_column(visit: str) -> str:
    """The column with the tumour's length."""
    return f"{visit}_tumour_length_cm"


def reduction_column(visit: str) -> str:
    """The column with the tumour's loss of volume between ``pre`` and a later visit."""
    return f"{visit}_tumour_reduction_percent"
