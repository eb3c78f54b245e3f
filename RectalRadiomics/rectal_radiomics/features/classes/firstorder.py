"""Statistics of the intensities in a region, or in each kernel of a map."""

from collections.abc import Callable, Iterator
from functools import cached_property, partial
from typing import Any

import numpy as np

from rectal_radiomics.features.distributions import Distribution, Floats, Histogram, Items, ratio
from rectal_radiomics.features.maps.kernels import Kernels
from rectal_radiomics.features.registry import FeatureClass, register
from rectal_radiomics.features.sample import Sample, Stack


class Intensities:
    """Of a region. Everything runs along the first axis of ``values``, so that it serves kernels too."""

    def __init__(self, sample: Sample | Kernels) -> None:
        self._sample = sample
        self.values: Floats = sample.values.astype(float, copy=False)
        self.count: Any = len(self.values)
        self.voxel_volume = float(sample.spacing.prod())

    @cached_property
    def histogram(self) -> Distribution:
        if isinstance(self._sample, Kernels):
            return Items(self._sample.levels, self._sample.inside)
        return Histogram(self._sample.level_counts[None] / self.count)

    @cached_property
    def ordered(self) -> Floats:
        return np.sort(self._sample.values).astype(float, copy=False)  # narrower numbers sort sooner

    @cached_property
    def mean(self) -> Any:
        return self.values.sum(axis=0) / self.count

    @cached_property
    def deviations(self) -> Floats:
        return np.asarray(self.values - self.mean)

    @cached_property
    def squares(self) -> Floats:
        return self.deviations**2

    @cached_property
    def variance(self) -> Any:
        return self.squares.sum(axis=0) / self.count

    @cached_property
    def energy(self) -> Any:
        return self.count * (self.variance + (self.mean + self._sample.settings.voxelArrayShift) ** 2)

    def percentile(self, percent: float) -> Any:
        below, share = divmod(percent / 100 * (self.count - 1), 1)
        low, high = self._ranked(below), self._ranked(below + (share > 0))
        return low + (high - low) * share

    def standardised(self, powers: Floats, order: int) -> Floats:
        """The moment whose terms are the squared deviations times these; 0 for uniform values."""
        return ratio(np.vecdot(self.squares.T, powers.T) / self.count, self.variance ** (order / 2), 0)

    def robust_deviation(self) -> Any:
        first = self.ordered.searchsorted(self.percentile(10), "left")
        middle = self.ordered[first : self.ordered.searchsorted(self.percentile(90), "right")]
        if not middle.size:
            return np.nan
        return np.abs(middle - middle.mean()).mean()

    def _ranked(self, rank: Any) -> Any:
        return self.ordered[int(rank)]


class KernelIntensities(Intensities):
    """Where a kernel reaches outside the region, it has fewer values."""

    def __init__(self, kernels: Kernels) -> None:
        super().__init__(kernels)
        self._inside = ~np.isnan(kernels.values)
        self.values = np.where(self._inside, kernels.values, 0)
        self.count = self._inside.sum(axis=0)

    @cached_property
    def ordered(self) -> Floats:
        return np.sort(self._sample.values, axis=0)  # NaN comes last

    @cached_property
    def deviations(self) -> Floats:
        return np.asarray((self.values - self.mean) * self._inside)

    def robust_deviation(self) -> Any:
        middle = (self.ordered >= self.percentile(10)) & (self.ordered <= self.percentile(90))
        count = middle.sum(axis=0)
        mean = ratio(np.where(middle, self.ordered, 0).sum(axis=0), count, np.nan)
        return ratio(np.where(middle, np.abs(self.ordered - mean), 0).sum(axis=0), count, np.nan)

    def _ranked(self, rank: Any) -> Any:
        return self.ordered[rank.astype(np.intp), np.arange(rank.size)]


Formulas = dict[str, Callable[[Intensities], Any]]

DEFAULT: Formulas = {
    "10Percentile": lambda x: x.percentile(10),
    "90Percentile": lambda x: x.percentile(90),
    "Energy": lambda x: x.energy,
    "Entropy": lambda x: x.histogram.entropy,
    "InterquartileRange": lambda x: x.percentile(75) - x.percentile(25),
    "Kurtosis": lambda x: x.standardised(x.squares, 4),
    "Maximum": lambda x: x.percentile(100),
    "MeanAbsoluteDeviation": lambda x: np.abs(x.deviations).sum(axis=0) / x.count,
    "Mean": lambda x: x.mean,
    "Median": lambda x: x.percentile(50),
    "Minimum": lambda x: x.percentile(0),
    "Range": lambda x: x.percentile(100) - x.percentile(0),
    "RobustMeanAbsoluteDeviation": lambda x: x.robust_deviation(),
    "RootMeanSquared": lambda x: np.sqrt(x.energy / x.count),
    "Skewness": lambda x: x.standardised(x.deviations, 3),
    "TotalEnergy": lambda x: x.energy * x.voxel_volume,
    "Uniformity": lambda x: x.histogram.energy,
    "Variance": lambda x: x.variance,
}

ON_REQUEST: Formulas = {"StandardDeviation": lambda x: np.sqrt(x.variance)}

ADDED: Formulas = {
    **{f"{n}Percentile": partial(Intensities.percentile, percent=n) for n in range(1, 100) if n not in (10, 90)},
    **{
        f"Quantile{share}".replace(".", "-"): partial(Intensities.percentile, percent=100 * share)
        for share in (0.025, 0.25, 0.5, 0.75, 0.975)
    },
    "CoefficientOfVariation": lambda x: ratio(np.sqrt(x.variance), x.mean, np.nan),
    "NaturalEntropy": lambda x: x.histogram.entropy * np.log(2),
    "Sum": lambda x: x.mean * x.count,
    "VoxelCount": lambda x: x.count,
}


def _of_region(sample: Sample) -> Iterator[Stack]:
    yield Stack(Intensities(sample))


def _of_kernels(kernels: Kernels) -> Iterator[Stack]:
    yield Stack(KernelIntensities(kernels))


register(
    FeatureClass(
        "firstorder",
        DEFAULT,
        ON_REQUEST,
        ADDED,
        prepare=_of_region,
        prepare_map=_of_kernels,
        needs_levels=frozenset({"Entropy", "NaturalEntropy", "Uniformity"}),
    )
)
