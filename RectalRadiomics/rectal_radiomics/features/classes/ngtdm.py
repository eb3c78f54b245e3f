"""Features of the neighbourhood grey-tone difference matrix (NGTDM)."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rectal_radiomics.features.classes.information import Floats
from rectal_radiomics.features.registry import FeatureClass, register
from rectal_radiomics.features.sample import Sample, Stack


class Tones:
    """From each level's voxel count, and its voxels' summed distance ``s`` from their neighbours' mean level."""

    def __init__(self, counts: NDArray[Any], differences: Floats) -> None:
        used = np.flatnonzero(counts)
        self.voxels = counts.sum()
        self.i = used + 1.0
        self.p = counts[used] / self.voxels
        self.s = differences[used]
        self.gaps = np.abs(np.subtract.outer(self.i, self.i))
        self.pair_p = np.add.outer(self.p, self.p)


def _ratio(above: float, below: float, otherwise: float = 0) -> float:
    return above / below if below else otherwise


DEFAULT: dict[str, Callable[[Tones], Any]] = {
    "Busyness": lambda m: _ratio(m.p @ m.s, np.abs(np.subtract.outer(m.i * m.p, m.i * m.p)).sum()),
    "Coarseness": lambda m: _ratio(1, m.p @ m.s, 1e6),
    "Complexity": lambda m: (m.gaps * np.add.outer(m.p * m.s, m.p * m.s) / m.pair_p).sum() / m.voxels,
    "Contrast": lambda m: _ratio(m.p @ m.gaps**2 @ m.p * m.s.sum() / m.voxels, m.i.size * (m.i.size - 1)),
    "Strength": lambda m: _ratio((m.pair_p * m.gaps**2).sum(), m.s.sum()),
}


def _matrix(sample: Sample) -> Iterator[Stack]:
    yield Stack(Tones(*sample.texture.tones(sample.settings.distances)))


register(FeatureClass("ngtdm", DEFAULT, kind="texture", prepare=_matrix))
