"""Statistics of the intensities in a region."""

from collections.abc import Callable, Iterator
from functools import cached_property, partial
from typing import Any

import numpy as np

from rectal_radiomics.features.classes.information import Floats, entropy
from rectal_radiomics.features.registry import FeatureClass, register
from rectal_radiomics.features.sample import Sample, Stack


class Intensities:
    def __init__(self, sample: Sample) -> None:
        self.sample = sample
        self.values: Floats = sample.values.astype(float, copy=False)
        self.voxel_volume = float(sample.spacing.prod())
        self.shift = sample.settings.voxelArrayShift

    @cached_property
    def ordered(self) -> Floats:
        return np.sort(self.values)

    @cached_property
    def mean(self) -> float:
        return float(self.values.mean())

    @cached_property
    def deviations(self) -> Floats:
        return self.values - self.mean

    @cached_property
    def squares(self) -> Floats:
        return self.deviations**2

    @cached_property
    def variance(self) -> float:
        return float(self.squares.mean())

    @cached_property
    def energy(self) -> float:
        return self.values.size * (self.variance + (self.mean + self.shift) ** 2)

    @cached_property
    def histogram(self) -> Floats:
        return np.bincount(self.sample.levels) / self.values.size

    def percentile(self, percent: float) -> float:
        below, share = divmod(percent / 100 * (self.values.size - 1), 1)
        low, high = self.ordered[int(below)], self.ordered[min(int(below) + 1, self.values.size - 1)]
        return float(low + (high - low) * share)

    def standardised_moment(self, order: int) -> float:
        """The third or the fourth; 0 for a uniform region."""
        if not self.variance:
            return 0.0
        powers = {3: self.deviations, 4: self.squares}
        moment = self.squares @ powers[order] / self.values.size
        return float(moment / self.variance ** (order / 2))

    def robust_deviation(self) -> float:
        first = self.ordered.searchsorted(self.percentile(10), "left")
        middle = self.ordered[first : self.ordered.searchsorted(self.percentile(90), "right")]
        return float(np.abs(middle - middle.mean()).mean()) if middle.size else np.nan


Formulas = dict[str, Callable[[Intensities], Any]]

DEFAULT: Formulas = {
    "10Percentile": lambda x: x.percentile(10),
    "90Percentile": lambda x: x.percentile(90),
    "Energy": lambda x: x.energy,
    "Entropy": lambda x: entropy(x.histogram[None])[0],
    "InterquartileRange": lambda x: x.percentile(75) - x.percentile(25),
    "Kurtosis": lambda x: x.standardised_moment(4),
    "Maximum": lambda x: x.ordered[-1],
    "MeanAbsoluteDeviation": lambda x: np.abs(x.deviations).mean(),
    "Mean": lambda x: x.mean,
    "Median": lambda x: x.percentile(50),
    "Minimum": lambda x: x.ordered[0],
    "Range": lambda x: x.ordered[-1] - x.ordered[0],
    "RobustMeanAbsoluteDeviation": lambda x: x.robust_deviation(),
    "RootMeanSquared": lambda x: np.sqrt(x.energy / x.values.size),
    "Skewness": lambda x: x.standardised_moment(3),
    "TotalEnergy": lambda x: x.energy * x.voxel_volume,
    "Uniformity": lambda x: x.histogram @ x.histogram,
    "Variance": lambda x: x.variance,
}

ON_REQUEST: Formulas = {"StandardDeviation": lambda x: np.sqrt(x.variance)}

ADDED: Formulas = {
    **{f"{n}Percentile": partial(Intensities.percentile, percent=n) for n in range(1, 100) if n not in (10, 90)},
    **{
        f"Quantile{share}".replace(".", "-"): partial(Intensities.percentile, percent=100 * share)
        for share in (0.025, 0.25, 0.5, 0.75, 0.975)
    },
    "CoefficientOfVariation": lambda x: np.sqrt(x.variance) / x.mean if x.mean else np.nan,
    "NaturalEntropy": lambda x: entropy(x.histogram[None])[0] * np.log(2),
    "Sum": lambda x: x.mean * x.values.size,
    "VoxelCount": lambda x: x.values.size,
}


def _intensities(sample: Sample) -> Iterator[Stack]:
    yield Stack(Intensities(sample))


register(
    FeatureClass(
        "firstorder",
        DEFAULT,
        ON_REQUEST,
        ADDED,
        prepare=_intensities,
        needs_levels=frozenset({"Entropy", "NaturalEntropy", "Uniformity"}),
    )
)
