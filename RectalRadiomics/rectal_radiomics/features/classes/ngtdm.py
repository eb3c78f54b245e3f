"""Features of the neighbourhood grey-tone difference matrix (NGTDM)."""

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rectal_radiomics.features.distributions import Floats, ratio
from rectal_radiomics.features.maps.kernels import Kernels
from rectal_radiomics.features.registry import FeatureClass, register
from rectal_radiomics.features.sample import Sample, Stack

_CELLS = 100_000
"""Pairs of levels worked on at a time."""


class Tones:
    """From arrays shaped (level, matrix): the levels ``i``, their voxel counts, and their voxels' summed distance ``s``
    from their neighbours' mean level. Rows without voxels take no part."""

    def __init__(self, i: NDArray[Any], counts: NDArray[Any], s: Floats) -> None:
        self.i, self.s = i.astype(float), s
        self.used = counts > 0
        self.levels = self.used.sum(axis=0)
        self.voxels = counts.sum(axis=0)
        self.p = counts / self.voxels

    @cached_property
    def weighted_s(self) -> Floats:
        return np.asarray((self.p * self.s).sum(axis=0))

    def over_pairs(self, term: Callable[[slice], Floats]) -> Floats:
        """The sum over all pairs of levels. A term is shaped (some first levels, second level, matrix)."""
        total = np.zeros(self.p.shape[1])
        rows = max(_CELLS // self.p.size, 1)
        for start in range(0, len(self.p), rows):
            some = slice(start, start + rows)
            total += np.einsum("abm,abm->m", term(some), self.used[some, None] & self.used)
        return total

    def spread(self, weights: Floats) -> Floats:
        """The sum over all pairs of levels of p(i) w(j) (i - j)^2, without going through them."""
        squares = (self.i - (self.p * self.i).sum(axis=0)) ** 2
        return np.asarray((weights * (squares + (self.p * squares).sum(axis=0))).sum(axis=0))


def _busyness(m: Tones) -> Floats:
    ip = m.i * m.p
    return ratio(m.weighted_s, m.over_pairs(lambda first: np.abs(ip[first, None] - ip)), 0, 1e-12)


def _complexity(m: Tones) -> Floats:
    p, ps = np.maximum(m.p, 1e-300), m.p * m.s
    total = m.over_pairs(lambda first: np.abs(m.i[first, None] - m.i) * ps / (p[first, None] + p))
    return np.asarray(2 * total / m.voxels)


DEFAULT: dict[str, Callable[[Tones], Any]] = {
    "Busyness": _busyness,
    "Coarseness": lambda m: ratio(1, m.weighted_s, 1e6),
    "Complexity": _complexity,
    "Contrast": lambda m: ratio(m.spread(m.p) * m.s.sum(axis=0) / m.voxels, m.levels * (m.levels - 1), 0),
    "Strength": lambda m: ratio(2 * m.spread(m.used.astype(float)), m.s.sum(axis=0), 0),
}


def _of_region(sample: Sample) -> Iterator[Stack]:
    counts, differences = sample.texture.tones(sample.settings.distances)
    used = np.flatnonzero(counts)[:, None]
    yield Stack(Tones(used + 1, counts[used], differences[used]))


def _of_kernels(kernels: Kernels) -> Iterator[Stack]:
    """Each kernel gets a row for each of its own levels, which are few."""
    count = kernels.levels.shape[1]
    cells = (kernels.levels.astype(np.intp) + np.arange(count) * (kernels.level_count + 1)).ravel()
    voxels = np.bincount(cells, kernels.inside.ravel())
    differences = np.bincount(cells, kernels.tone_differences().ravel())
    used = np.flatnonzero(voxels > 0)
    kernel, level = np.divmod(used, kernels.level_count + 1)
    row = np.arange(used.size) - np.searchsorted(kernel, np.arange(count)).take(kernel)
    columns = np.zeros((3, row.max() + 1, count))
    columns[:, row, kernel] = level, voxels.take(used), differences.take(used)
    yield Stack(Tones(*columns))


register(FeatureClass("ngtdm", DEFAULT, kind="texture", prepare=_of_region, prepare_map=_of_kernels))
