"""Features of runs (GLRLM), zones (GLSZM) and dependence (GLDM): the same formulas under three sets of names."""

from collections.abc import Callable, Iterator
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rectal_radiomics.features.distributions import Floats, Histogram, Items
from rectal_radiomics.features.maps.kernels import Groups, Kernels
from rectal_radiomics.features.registry import FeatureClass, register
from rectal_radiomics.features.sample import Sample, Stack, occupied
from rectal_radiomics.features.texture.lattice import MERGED
from rectal_radiomics.features.texture.weighting import run_weights


class SizeCounts:
    """A region's, from counts shaped (matrix, grey level i, size j): a run's length, a zone's size or a dependence."""

    def __init__(self, counts: NDArray[Any], sizes: NDArray[Any]) -> None:
        self.total = counts.sum(axis=(1, 2))
        self._p: Floats = counts / self.total[:, None, None]
        self.levels = Histogram(self._p @ np.ones(sizes.size), np.arange(1.0, counts.shape[1] + 1))
        self.sizes = Histogram(np.ones(counts.shape[1]) @ self._p, sizes.astype(float))
        self.joint = Histogram(self._p.reshape(len(counts), -1))

    def emphasis(self, level_power: int, size_power: int) -> Floats:
        return self.levels.values**level_power @ self._p @ self.sizes.values**size_power


class SizeItems:
    """Those of kernels, from each run's or zone's level, size and weight, shaped (item, kernel)."""

    def __init__(self, levels: NDArray[Any], sizes: NDArray[Any], weights: NDArray[Any]) -> None:
        self.levels, self.sizes = Items(levels, weights), Items(sizes, weights)
        self.total = self.levels.total
        self.empty = np.isnan(self.total)

    @cached_property
    def joint(self) -> Items:
        return Items(self.sizes.values.astype(np.uint32) << 12 | self.levels.values, self.levels.weights)

    def emphasis(self, level_power: int, size_power: int) -> Floats:
        levels, sizes = self.levels.mapped(lambda i: i**level_power), self.sizes.mapped(lambda j: j**size_power)
        return self.levels.average(levels * sizes)


Formulas = dict[str, Callable[[SizeCounts | SizeItems], Any]]


def _named(small: str, large: str, size: str, unit: str, low: str, high: str) -> Formulas:
    formulas: Formulas = {
        "GrayLevelNonUniformity": lambda m: m.levels.energy * m.total,
        "GrayLevelNonUniformityNormalized": lambda m: m.levels.energy,
        "GrayLevelVariance": lambda m: m.levels.variance,
        f"{size}NonUniformity": lambda m: m.sizes.energy * m.total,
        f"{size}NonUniformityNormalized": lambda m: m.sizes.energy,
        f"{unit}Entropy": lambda m: m.joint.entropy,
        f"{unit}Percentage": lambda m: 1 / m.sizes.mean,
        f"{unit}Variance": lambda m: m.sizes.variance,
        f"{low}Emphasis": lambda m: m.levels.expect(lambda i: i**-2),
        f"{high}Emphasis": lambda m: m.levels.expect(lambda i: i**2),
        f"{small}Emphasis": lambda m: m.sizes.expect(lambda j: j**-2),
        f"{large}Emphasis": lambda m: m.sizes.expect(lambda j: j**2),
        f"{small}LowGrayLevelEmphasis": lambda m: m.emphasis(-2, -2),
        f"{small}HighGrayLevelEmphasis": lambda m: m.emphasis(2, -2),
        f"{large}LowGrayLevelEmphasis": lambda m: m.emphasis(-2, 2),
        f"{large}HighGrayLevelEmphasis": lambda m: m.emphasis(2, 2),
    }
    return dict(sorted(formulas.items()))


RUNS = _named("ShortRun", "LongRun", "RunLength", "Run", "LowGrayLevelRun", "HighGrayLevelRun")
ZONES = _named("SmallArea", "LargeArea", "SizeZone", "Zone", "LowGrayLevelZone", "HighGrayLevelZone")
DEPENDENCE = _named("SmallDependence", "LargeDependence", "Dependence", "Dependence", "LowGrayLevel", "HighGrayLevel")
# Every voxel has one dependence, so these would be first-order uniformity and 1.
del DEPENDENCE["GrayLevelNonUniformityNormalized"], DEPENDENCE["DependencePercentage"]


def _runs(sample: Sample) -> Iterator[Stack]:
    lattice = sample.texture.lattice
    # Like pyradiomics, leave out a direction in which the region is one voxel thick.
    offsets = list(filter(lattice.is_crossed, lattice.offsets(step=sample.settings.step)))
    if offsets:
        counts: NDArray[Any] = sample.texture.runs(offsets)
        if sample.settings.weightingNorm:
            weights = run_weights(offsets, sample.spacing, sample.settings.weightingNorm)
            offsets, counts = [MERGED], np.tensordot(weights, counts, 1)[None]
        stack = occupied(offsets, counts)
        yield Stack(SizeCounts(stack.content, np.arange(counts.shape[3]) + 1), stack.directions)


def _zones(sample: Sample) -> Iterator[Stack]:
    yield Stack(SizeCounts(*sample.texture.zones()))


def _dependence(sample: Sample) -> Iterator[Stack]:
    counts = sample.texture.dependence(sample.settings.distances, sample.settings.gldm_a)
    yield Stack(SizeCounts(counts, np.arange(counts.shape[2]) + 1))


def _kernel_runs(kernels: Kernels) -> Iterator[Stack]:
    offsets, norm = kernels.offsets(step=kernels.settings.step), kernels.settings.weightingNorm
    if norm and offsets:
        runs = [kernels.runs(offset) for offset in offsets]
        weights = np.repeat(run_weights(offsets, kernels.spacing, norm), len(kernels.levels))[:, None]
        sizes, counted = np.concatenate([each.sizes for each in runs]), np.concatenate([each.counted for each in runs])
        yield Stack(SizeItems(np.tile(kernels.levels, (len(runs), 1)), sizes, weights * counted), [MERGED])
    else:
        for offset in offsets:
            yield Stack(_items(kernels, kernels.runs(offset)), [offset])


def _kernel_zones(kernels: Kernels) -> Iterator[Stack]:
    yield Stack(_items(kernels, kernels.zones()))


def _kernel_dependence(kernels: Kernels) -> Iterator[Stack]:
    yield Stack(_items(kernels, kernels.dependence()))


def _items(kernels: Kernels, groups: Groups) -> SizeItems:
    return SizeItems(kernels.levels, groups.sizes, groups.counted)


_texture = partial(FeatureClass, kind="texture", per_slice=True)
register(_texture("glrlm", RUNS, prepare=_runs, prepare_map=_kernel_runs, directional=True))
register(_texture("glszm", ZONES, prepare=_zones, prepare_map=_kernel_zones))
register(_texture("gldm", DEPENDENCE, prepare=_dependence, prepare_map=_kernel_dependence))
