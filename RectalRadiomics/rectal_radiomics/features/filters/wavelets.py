"""The bands of the stationary wavelet transform."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from rectal_radiomics.features.patch import Array, Patch
from rectal_radiomics.features.plan import Image
from rectal_radiomics.features.separable import along, window_for
from rectal_radiomics.imaging.grids import Box


def wavelet_bands(patch: Patch, box: Box, images: list[Image]) -> Iterator[tuple[Image, Array]]:
    """For images of one depth."""
    if patch.dtype == np.float64:
        return _matrix_bands(patch, box, images)
    return _pywt_bands(patch, box, images)


def _matrix_bands(patch: Patch, box: Box, images: list[Image]) -> Iterator[tuple[Image, Array]]:
    first, axes = images[0], images[0].axes
    pairs = {axis: _wavelet_matrices(patch.raw.shape[axis], first.settings.wavelet, first.depth) for axis in axes}
    window, matrices = window_for(patch, box, {axis: list(pair[:, box[axis]]) for axis, pair in pairs.items()})
    return _split(window, images, matrices, 0)


def _split(
    array: Array, images: list[Image], matrices: dict[int, list[Array]], done: int
) -> Iterator[tuple[Image, Array]]:
    """Bands that begin with the same letters share those passes."""
    axes = images[0].axes
    if done == len(axes):
        yield images[0], array
        return
    for letter, matrix in zip("LH", matrices[axes[done]], strict=True):
        branch = [image for image in images if image.band[done] == letter]
        if branch:
            yield from _split(along(array, matrix, axes[done]), branch, matrices, done + 1)


def _pywt_bands(patch: Patch, box: Box, images: list[Image]) -> Iterator[tuple[Image, Array]]:
    """For integers and single precision, where values fall on bin edges and PyWavelets' own rounding decides."""
    import pywt

    first, axes = images[0], images[0].axes
    margin = pywt.Wavelet(first.settings.wavelet).dec_len * (first.depth + 1)
    lines, inner = [np.arange(span.start, span.stop) for span in box], [slice(None)] * 3
    for axis in axes:
        size, length = patch.raw.shape[axis], lines[axis].size
        lines[axis] = (box[axis].start + np.arange(-margin, length + length % 2 + margin)) % (size + size % 2) % size
        inner[axis] = slice(margin, margin + length)
    smooth = patch.rescale(patch.raw[np.ix_(*lines)])
    for _ in range(first.depth + 1):
        (bands,) = pywt.swtn(smooth, first.settings.wavelet, level=1, axes=axes)
        smooth = bands["a" * len(axes)]
    return ((image, bands[image.band.replace("L", "a").replace("H", "d")][tuple(inner)]) for image in images)


@lru_cache(maxsize=16)
def _wavelet_matrices(size: int, wavelet: str, depth: int) -> Array:
    """Low and high pass of the stationary transform. An odd axis is made even by wrapping its first voxel round."""
    import pywt

    low = np.eye(size)[np.arange(size + size % 2) % size]
    for _ in range(depth + 1):
        ((low, high),) = pywt.swt(low, wavelet, level=1, axis=0)
    return np.array([low[:size], high[:size]])
