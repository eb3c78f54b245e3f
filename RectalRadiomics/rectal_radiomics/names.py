"""Visits, moments, regions, and the names of a features table's columns."""

import re
from collections.abc import Iterable
from typing import Literal, NamedTuple, get_args

VISITS = ("pre", "mid", "post")
REGIONS = ("tumour", "mesorectum", "rectum")
RING = "peritumoral"
FEATURE_REGIONS = (*REGIONS, RING)
"""Those that are drawn, and the ring of mesorectum around the tumour."""
REGION_COLOURS = {"tumour": (0.9, 0.25, 0.2), "mesorectum": (0.95, 0.8, 0.25), "rectum": (0.3, 0.65, 0.9)}

CHANGES = {"delta": "post", "middelta": "mid"}
"""The pseudo-visits that hold a rate of change, each with the visit that it compares with ``pre``."""

Moment = Literal["before treatment", "during treatment", "after treatment", "after surgery"]
"""When a value is known, and when a model is meant to be used."""
MOMENTS: tuple[Moment, ...] = get_args(Moment)
BEFORE_TREATMENT, DURING_TREATMENT, AFTER_TREATMENT, AFTER_SURGERY = MOMENTS
VISIT_MOMENTS = {"pre": BEFORE_TREATMENT, "mid": DURING_TREATMENT, "post": AFTER_TREATMENT}

DISCLAIMER = "Research software, not a medical device."

_COLUMN = re.compile(rf"({'|'.join((*VISITS, *CHANGES))})_({'|'.join(FEATURE_REGIONS)})_([a-z0-9]+)_([^_]+_[^_]+_.+)")
_PYRADIOMICS_NAME = re.compile(r"(?<!diagnostics)_(shape|shape2D|firstorder|glcm|glrlm|glszm|gldm|ngtdm)_[A-Z0-9]")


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
        if self.visit in CHANGES:
            return ("pre", CHANGES[self.visit])
        return (self.visit,)

    @property
    def moment(self) -> Moment:
        return VISIT_MOMENTS[self.visits[-1]]


def is_later(moment: Moment, than: Moment) -> bool:
    return MOMENTS.index(moment) > MOMENTS.index(than)


def latest(moments: Iterable[Moment]) -> Moment:
    return max(moments, key=MOMENTS.index, default=BEFORE_TREATMENT)


def feature_column(name: str) -> FeatureColumn | None:
    """Split a radiomic column's name; None for any other column."""
    match = _COLUMN.fullmatch(name)
    if match is None:
        return None
    return FeatureColumn(*match.groups())


def is_radiomic(name: str) -> bool:
    """Whether a column is named as this product or pyradiomics names features."""
    return bool(_COLUMN.fullmatch(name) or _PYRADIOMICS_NAME.search(name))


def contours_behind(region: str) -> tuple[str, ...]:
    """What must be drawn for a region's features."""
    if region == RING:
        return ("tumour", "mesorectum")
    return (region,)


def volume_column(visit: str, region: str) -> str:
    """The column with a contour's volume, which every features table has whatever its protocol."""
    return f"{visit}_{region}_volume_ml"


def length_column(visit: str) -> str:
    """The column with the tumour's length."""
    return f"{visit}_tumour_length_cm"


def reduction_column(visit: str) -> str:
    """The column with the tumour's loss of volume between ``pre`` and a later visit."""
    return f"{visit}_tumour_reduction_percent"
