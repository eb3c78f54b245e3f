"""Growing, shrinking and filling masks, and their connected parts. SciPy's would take longer to load than to run."""

from collections.abc import Iterable
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rectal_radiomics.imaging.links import lowest_connected

Mask = NDArray[np.bool_]

_BESIDE = [(k, j, i) for k, j, i in product((-1, 0, 1), (-1, 0, 1), (-1, 0)) if k or j]


class Parts:
    """The parts of a 3D mask that share a face, or even just a corner, found from its runs along the last axis."""

    def __init__(self, mask: Mask, within_slices: bool = False, by_corners: bool = False) -> None:
        # An empty border keeps the end of each row and slice from touching the next.
        padded = np.zeros(np.add(mask.shape, (0, 1, 2)), bool)
        padded[:, :-1, 1:-1] = mask
        self._shape, flat = padded.shape, padded.ravel()
        self._edges = np.flatnonzero(flat[1:] != flat[:-1]) + 1
        starts = self._edges[::2]
        steps = [sign * stride for stride, sign in product(padded.strides[within_slices:2], (1, -1))]
        if by_corners:
            steps = [k * padded.strides[0] + j * padded.strides[1] + i for k, j, i in _BESIDE]
        # Of two runs that touch, one starts beside the other.
        passed = self._edges.searchsorted(np.add.outer(steps, starts).ravel(), "right")
        touching = np.flatnonzero(passed & 1 > 0)
        roots = lowest_connected(starts.size, touching % max(starts.size, 1), passed.take(touching) // 2)
        is_first = roots == np.arange(starts.size)
        self._parts = (np.cumsum(is_first) - 1).take(roots)
        self.sizes = np.bincount(self._parts, self._edges[1::2] - starts)
        """Each part's voxels."""
        self.firsts = np.unravel_index(starts[is_first] - 1, padded.shape)
        """Along each axis, the index of each part's first voxel."""

    def mask(self, chosen: Mask) -> Mask:
        """The voxels of the parts that are flagged."""
        return self._painted(chosen)

    def numbers(self) -> NDArray[np.int32]:
        """Each voxel's part, counted from 1; 0 outside the mask."""
        return self._painted(np.arange(1, self.sizes.size + 1, dtype=np.int32))

    def holding(self, seeds: Mask) -> Mask:
        """For each part, whether it holds one of these voxels."""
        places = np.ravel_multi_index(np.nonzero(seeds), self._shape) + 1
        passed = self._edges.searchsorted(places, "right")
        return np.bincount(self._parts.take(passed[passed % 2 == 1] // 2), minlength=self.sizes.size) > 0

    def _painted(self, values: NDArray[Any]) -> NDArray[Any]:
        runs = np.zeros(self._edges.size + 1, values.dtype)
        runs[1::2] = values.take(self._parts)
        lengths = np.diff(self._edges, prepend=0, append=np.prod(self._shape))
        return np.ascontiguousarray(np.repeat(runs, lengths).reshape(self._shape)[:, :-1, 1:-1])


def touching(mask: Mask, seeds: Mask) -> Mask:
    """The parts of a 3D mask that hold a seed."""
    parts = Parts(mask)
    return parts.mask(parts.holding(seeds))


def filled(mask: Mask) -> Mask:
    """Each slice, or a lone one, without its holes."""
    if mask.ndim == 2:
        return np.asarray(filled(mask[None])[0])
    background = np.ones(np.add(mask.shape, (0, 2, 2)), bool)
    background[:, 1:-1, 1:-1] = ~mask
    parts = Parts(background, within_slices=True)
    return np.asarray(~parts.mask(parts.firsts[1] == 0)[:, 1:-1, 1:-1])


def largest_parts(mask: Mask) -> Mask:
    """The largest part of each slice."""
    parts = Parts(mask, within_slices=True)
    by_size = np.argsort(-parts.sizes, kind="stable")
    chosen = np.zeros(by_size.size, bool)
    chosen[by_size[np.unique(parts.firsts[0][by_size], return_index=True)[1]]] = True
    return parts.mask(chosen)


def grown(mask: Mask, axes: Iterable[int]) -> Mask:
    """With one more voxel each way along these axes, and in the corners between them."""
    for axis in axes:
        lines, mask = mask.swapaxes(0, axis), mask.copy()
        mask.swapaxes(0, axis)[1:] |= lines[:-1]
        mask.swapaxes(0, axis)[:-1] |= lines[1:]
    return mask


def shrunk(mask: Mask, axes: Iterable[int]) -> Mask:
    """The reverse of ``grown``. All beyond the array is outside."""
    for axis in axes:
        lines, mask = mask.swapaxes(0, axis), np.zeros_like(mask)
        mask.swapaxes(0, axis)[1:-1] = lines[:-2] & lines[1:-1] & lines[2:]
    return mask


def eroded(mask: Mask, millimetres: float, spacing: ArrayLike) -> Mask:
    """Without the voxels whose centres lie within that distance of an outside voxel's centre."""
    steps, millimetres = np.asarray(spacing), millimetres + 1e-6
    reach = np.minimum(millimetres // steps, mask.shape).astype(int)
    # A ball is a bundle of rows, and rows of one length share their erosion.
    corners = np.argwhere(np.ones(2 * reach[:2] + 1))
    left = millimetres**2 - (((corners - reach[:2]) * steps[:2]) ** 2).sum(axis=1)
    corners, half_lengths = corners[left >= 0], np.minimum(np.sqrt(left[left >= 0]) // steps[2], reach[2])
    rows, result = np.pad(mask, [(reach[0],), (reach[1],), (0,)]), mask.copy()
    for half_length in range(reach[2] + 1):
        for k, j in corners[half_lengths == half_length].tolist():
            result &= rows[k : k + mask.shape[0], j : j + mask.shape[1]]
        rows = shrunk(rows, [2])
    return result
