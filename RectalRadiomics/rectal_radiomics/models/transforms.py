"""What a recipe's steps did to a feature, in the forms that a model file stores and NumPy alone applies."""

from itertools import pairwise
from typing import Annotated, Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, model_validator

from rectal_radiomics.documents import Document

Floats = NDArray[np.float64]
Sites = NDArray[np.str_]
"""The name of each patient's scanner or centre."""


class Linear(Document):
    """(value - centre) / scale."""

    kind: Literal["linear"] = "linear"
    centre: float
    scale: float

    def apply(self, values: Floats, sites: Sites | None = None) -> Floats:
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

    def apply(self, values: Floats, sites: Sites | None = None) -> Floats:
        knots, heights = np.array(self.points).T
        return np.interp(values, knots, heights)


class SignedLog(Document):
    """sign(value) ln(1 + |value|)."""

    kind: Literal["log"] = "log"

    def apply(self, values: Floats, sites: Sites | None = None) -> Floats:
        return np.sign(values) * np.log1p(np.abs(values))


Transform = Annotated[Linear | Curve | SignedLog, Field(discriminator="kind")]
