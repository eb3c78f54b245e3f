"""Features of runs (GLRLM), zones (GLSZM) and dependence (GLDM): the same formulas under three sets of names."""

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rectal_radiomics.features.classes.information import Floats, entropy
from rectal_radiomics.features.registry import FeatureClass, register
from rectal_radiomics.features.sample import Sample, Stack, occupied
from rectal_radiomics.features.texture.lattice import MERGED


class Sizes:
    """From counts shaped (matrix, grey level i, size j), where a size is a run's length, a zone's or a dependence."""

    def __init__(self, counts: NDArray[Any], sizes: NDArray[Any]) -> None:
        self.total = counts.sum(axis=(1, 2))
        self.p: Floats = counts / self.total[:, None, None]
        self.i = np.arange(1.0, counts.shape[1] + 1)
        self.j = sizes.astype(float)

    @cached_property
    def p_level(self) -> Floats:
        return self.p @ np.ones(self.j.size)

    @cached_property
    def p_size(self) -> Floats:
        return np.ones(self.i.size) @ self.p

    def emphasis(self, level_power: int, size_power: int) -> Floats:
        return self.i**level_power @ self.p @ self.j**size_power


def _variance(p: Floats, values: Floats) -> Floats:
    return np.asarray(np.vecdot(p, (values - (p @ values)[:, None]) ** 2))


Formulas = dict[str, Callable[[Sizes], Any]]


def _named(small: str, large: str, size: str, unit: str, low: str, high: str) -> Formulas:
    formulas: Formulas = {
        "GrayLevelNonUniformity": lambda m: np.vecdot(m.p_level, m.p_level) * m.total,
        "GrayLevelNonUniformityNormalized": lambda m: np.vecdot(m.p_level, m.p_level),
        "GrayLevelVariance": lambda m: _variance(m.p_level, m.i),
        f"{size}NonUniformity": lambda m: np.vecdot(m.p_size, m.p_size) * m.total,
        f"{size}NonUniformityNormalized": lambda m: np.vecdot(m.p_size, m.p_size),
        f"{unit}Entropy": lambda m: entropy(m.p),
        f"{unit}Percentage": lambda m: 1 / (m.p_size @ m.j),
        f"{unit}Variance": lambda m: _variance(m.p_size, m.j),
        f"{low}Emphasis": lambda m: m.p_level @ m.i**-2,
        f"{high}Emphasis": lambda m: m.p_level @ m.i**2,
        f"{small}Emphasis": lambda m: m.p_size @ m.j**-2,
        f"{large}Emphasis": lambda m: m.p_size @ m.j**2,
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
        counts = sample.texture.runs(offsets)
        if sample.settings.weightingNorm:
            offsets, counts = [MERGED], counts.sum(axis=0, keepdims=True)
        stack = occupied(offsets, counts)
        yield Stack(Sizes(stack.content, np.arange(counts.shape[3]) + 1), stack.directions)


def _zones(sample: Sample) -> Iterator[Stack]:
    yield Stack(Sizes(*sample.texture.zones()))


def _dependence(sample: Sample) -> Iterator[Stack]:
    counts = sample.texture.dependence(sample.settings.distances, sample.settings.gldm_a)
    yield Stack(Sizes(counts, np.arange(counts.shape[2]) + 1))


register(FeatureClass("glrlm", RUNS, kind="texture", prepare=_runs, directional=True, per_slice=True))
register(FeatureClass("glszm", ZONES, kind="texture", prepare=_zones, per_slice=True))
register(FeatureClass("gldm", DEPENDENCE, kind="texture", prepare=_dependence, per_slice=True))
