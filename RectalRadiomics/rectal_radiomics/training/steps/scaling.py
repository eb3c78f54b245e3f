"""Putting features on one scale, in a form that the model file can store."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.special import ndtri
from sklearn.base import TransformerMixin

from rectal_radiomics.training.statistics.arrays import Floats, Indices
from rectal_radiomics.training.steps.base import Context, Step

_QUANTILES = np.array([0.025, 0.1, 0.25, 0.5, 0.75, 0.9, 0.975])
_NORMAL_SCORES = ndtri(_QUANTILES).round(4)
_WORDS = {
    "z": "standardised to mean 0 and SD 1",
    "minmax": "scaled to the range 0 to 1",
    "rank": "mapped to normal scores through seven quantiles, from 2.5% to 97.5%, and standardised",
}


@dataclass(frozen=True)
class Scaling:
    """Per feature, (curve(value) - centre) / scale. Each curve joins its knots and is flat beyond them."""

    centre: Floats
    scale: Floats
    knots: Floats | None = None
    """Quantiles by features."""

    def apply(self, x: Floats) -> Floats:
        return ((x if self.knots is None else _along_curves(x, self.knots)) - self.centre) / self.scale

    def of_columns(self, columns: Indices) -> "Scaling":
        return Scaling(
            self.centre[columns], self.scale[columns], None if self.knots is None else self.knots[:, columns]
        )

    def curve(self, column: int) -> tuple[tuple[float, float], ...] | None:
        if self.knots is None:
            return None
        knots = self.knots[:, [column]]
        return tuple(dict(zip(knots[:, 0].tolist(), _heights(knots)[:, 0].tolist(), strict=True)).items())


def _heights(knots: Floats) -> Floats:
    """Quantiles that fall on one value share the mean of their normal scores, as tied ranks do."""
    tied = knots[:, None] == knots
    return np.einsum("ijk,j->ik", tied, _NORMAL_SCORES) / tied.sum(axis=1)


def _along_curves(x: Floats, knots: Floats) -> Floats:
    heights, widths = _heights(knots), np.diff(knots, axis=0)
    slopes = np.diff(heights, axis=0) / np.where(widths > 0, widths, 1)
    mapped, within = np.tile(heights[0], (len(x), 1)), np.empty_like(x)
    for low, high, slope in zip(knots, knots[1:], slopes, strict=False):
        np.minimum(np.maximum(x, low, out=within), high, out=within)
        within -= low
        within *= slope
        mapped += within
    return mapped


@dataclass(eq=False, repr=False)
class Scale(TransformerMixin, Step):
    step: Literal["scale"] = "scale"
    method: Literal["z", "minmax", "rank"] = "z"

    title = "Scaling"
    sees_outcome = False

    def _learn(self, x: Floats, y: Floats, context: Context) -> None:
        knots = None
        if self.method == "rank":
            knots = np.sort(x, axis=0)[np.round(_QUANTILES * (len(x) - 1)).astype(int)]
            x = _along_curves(x, knots)
        if self.method == "minmax":
            centre, scale = x.min(axis=0), np.ptp(x, axis=0)
        else:
            centre, scale = x.mean(axis=0), x.std(axis=0, ddof=1)
        self.scaling_ = Scaling(centre, np.where(scale > 1e-12 * np.abs(centre), scale, 1), knots)

    def transform(self, x: Floats) -> Floats:
        return self.scaling_.apply(np.asarray(x, dtype=float))

    def describe(self) -> str:
        return f"Features were {_WORDS[self.method]}."
