"""What a recipe's steps did to a feature, in the forms that a model file stores and NumPy alone applies."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Annotated, Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, model_validator

from rectal_radiomics.documents import Document

Floats = NDArray[np.float64]
SiteNames = NDArray[np.str_]
"""The name of each patient's scanner or centre."""


class Linear(Document):
    """(value - centre) / scale."""

    kind: Literal["linear"] = "linear"
    centre: float
    scale: float

    def apply(self, values: Floats) -> Floats:
        return (values - self.centre) / self.scale


class Curve(Document):
    """A piecewise linear map through ``points``, flat beyond its ends: clipping, ranks, or any curve by its table."""

    kind: Literal["curve"] = "curve"
    points: tuple[tuple[float, float], ...] = Field(min_length=1)

    @model_validator(mode="after")
    def _runs_left_to_right(self) -> Self:
        if any(right[0] < left[0] for left, right in pairwise(self.points)):
            raise ValueError("a curve's points must be in rising order of the feature's value")
        return self

    def apply(self, values: Floats) -> Floats:
        return along(self.points, values)


def along(points: Sequence[tuple[float, float]], values: Floats) -> Floats:
    knots, heights = zip(*points, strict=True)
    return np.interp(values, knots, heights)


class SignedLog(Document):
    """sign(value) ln(1 + |value|)."""

    kind: Literal["log"] = "log"

    def apply(self, values: Floats) -> Floats:
        return np.sign(values) * np.log1p(np.abs(values))


Transform = Annotated[Linear | Curve | SignedLog, Field(discriminator="kind")]


class Harmonisation(Document):
    """How a feature's raw value at each site is brought to the training patients' common scale."""

    mean: float
    sd: float = Field(ge=0)
    """With ``mean``, that common scale, to which a new site can be adapted."""
    sites: dict[str, tuple[float, Annotated[float, Field(gt=0)]]] = Field(default_factory=dict)
    """Each site's shift and stretch. A value from any other site stays as it is."""

    def apply(self, raw: Floats, sites: SiteNames | None) -> Floats:
        if not self.sites:
            return raw
        if sites is None:
            raise TypeError("a harmonised feature cannot be scored without its patients' sites")
        values = np.array(raw, dtype=float)
        for site, (shift, stretch) in self.sites.items():
            here = sites == site
            values[here] = self.mean + (raw[here] - self.mean - shift) / stretch
        return values
