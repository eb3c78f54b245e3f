"""Putting features on one scale."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.special import ndtri

from rectal_radiomics.models.transforms import Curve, Linear, Transform
from rectal_radiomics.training.statistics.arrays import Floats
from rectal_radiomics.training.statistics.weights import weighted_quantiles
from rectal_radiomics.training.steps.base import Transformer
from rectal_radiomics.training.steps.context import Context

_QUANTILES = np.array([0.025, 0.1, 0.25, 0.5, 0.75, 0.9, 0.975])
_NORMAL_SCORES = ndtri(_QUANTILES).round(4)
_WORDS = {
    "z": "standardised to mean 0 and SD 1",
    "minmax": "scaled to the range 0 to 1",
    "rank": "mapped to normal scores through seven quantiles, from 2.5% to 97.5%, and standardised",
}


@dataclass(eq=False, repr=False)
class Scale(Transformer):
    """Scales each feature.

    Args:
        method: ``z`` for mean 0 and SD 1, ``minmax`` for 0 to 1, or ``rank`` for standardised normal scores.
    """

    step: Literal["scale"] = "scale"
    method: Literal["z", "minmax", "rank"] = "z"

    title = "Scaling"
    sees_outcome = False

    def learn(self, x: Floats, y: Floats, context: Context) -> None:
        if self.method == "rank":
            self.knots_ = weighted_quantiles(x, context.weights, _QUANTILES)
            self.heights_ = _heights(self.knots_)
            x = self._along_curves(x)
        if self.method == "minmax":
            self.centre_, scale = x.min(axis=0), np.ptp(x, axis=0)
        else:
            shares = context.weights / context.weights.sum()
            self.centre_ = shares @ x
            scale = np.sqrt(shares @ np.square(x - self.centre_) / (1 - shares @ shares))
        self.scale_ = np.where(scale > 1e-12 * np.abs(self.centre_), scale, 1)

    def stored(self, column: int) -> list[Transform]:
        linear = Linear(centre=self.centre_[column], scale=self.scale_[column])
        if self.method != "rank":
            return [linear]
        points = dict(zip(self.knots_[:, column].tolist(), self.heights_[:, column].tolist(), strict=True))
        return [Curve(points=tuple(points.items())), linear]

    def transform(self, x: Floats) -> Floats:
        x = np.asarray(x, dtype=float)
        if self.method == "rank":
            x = self._along_curves(x)
        return (x - self.centre_) / self.scale_

    def describe(self) -> str:
        return f"Features were {_WORDS[self.method]}."

    def _along_curves(self, x: Floats) -> Floats:
        """Every feature's curve at once, a segment at a time."""
        widths = np.diff(self.knots_, axis=0)
        slopes = np.diff(self.heights_, axis=0) / np.where(widths > 0, widths, 1)
        mapped = np.tile(self.heights_[0], (len(x), 1))
        within = np.empty_like(x)
        for low, high, slope in zip(self.knots_, self.knots_[1:], slopes, strict=False):
            np.minimum(np.maximum(x, low, out=within), high, out=within)
            within -= low
            within *= slope
            mapped += within
        return mapped


def _heights(knots: Floats) -> Floats:
    """Quantiles that fall on one value share the mean of their normal scores, as tied ranks do."""
    tied = knots[:, None] == knots
    return np.einsum("ijk,j->ik", tied, _NORMAL_SCORES) / tied.sum(axis=1)
