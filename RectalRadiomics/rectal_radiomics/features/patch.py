"""A region with the image around it, as it passes from one step of the extraction to the next."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rectal_radiomics.imaging.grids import Box
from rectal_radiomics.imaging.volume import Grid

Array = NDArray[Any]


class NotComputable(Exception):
    """Some features have no value for this region, which is no fault of the input. The message says why."""


@dataclass(frozen=True, eq=False)
class Patch:
    raw: Array
    mask: NDArray[np.bool_]
    grid: Grid
    rescale: Callable[[Array], Array] = np.asarray
    """From raw values to the intensities that features use. It is applied only to the voxels that are read."""
    placement: Array = field(default_factory=lambda: np.eye(4))
    """From the grid's space, which may have been simplified, to the patient's."""

    @property
    def dtype(self) -> np.dtype[Any]:
        return self.intensities((slice(1),) * 3).dtype

    def intensities(self, box: Box = ()) -> Array:
        return self.rescale(self.raw[box])

    def lines(self, indices: Sequence[NDArray[np.intp]]) -> Array:
        """The intensities at some sorted indices along each axis."""
        window = self.raw[tuple(slice(each[0], each[-1] + 1) for each in indices)]
        for axis, each in enumerate(indices):
            if each.size < window.shape[axis]:
                window = window.take(each - each[0], axis)
        return np.ascontiguousarray(self.rescale(window))
