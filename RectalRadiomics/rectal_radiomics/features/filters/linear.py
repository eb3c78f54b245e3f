"""Filtered images, computed only inside a region's box."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import groupby

import numpy as np
import SimpleITK as sitk

from rectal_radiomics.features.patch import Array, Patch
from rectal_radiomics.features.plan import Image
from rectal_radiomics.features.separable import along, columns_used, from_taps
from rectal_radiomics.imaging.grids import Box

Pair = Sequence[Array]
"""Along one axis: the matrix that smooths, and the one that takes the detail."""


def filtered(patch: Patch, box: Box, images: list[Image]) -> Iterator[tuple[Image, Array]]:
    """One image at a time, to keep memory low."""
    for (kind, _), alike in groupby(images, lambda image: (image.kind, image.depth)):
        if kind == "Wavelet" and patch.dtype == np.float64:
            yield from _wavelet_bands(patch, box, list(alike))
        elif kind == "Wavelet":
            yield from _pywt_bands(patch, box, list(alike))
        elif kind == "Original":
            yield next(alike), patch.intensities(box)
        else:
            for image in alike:
                yield image, _laplacian(patch, box, image)


def why_not_filtered(patch: Patch, image: Image) -> str | None:
    """ITK's recursive Gaussian needs four voxels along an axis, and pyradiomics also one more than sigma spans."""
    if image.kind not in ("LoG", "LoG2D"):
        return None
    for axis in _axes(image):
        size, needed = patch.raw.shape[axis], max(4, int(np.ceil(image.sigma / patch.grid.spacing[axis])) + 1)
        if size < needed:
            return f"LoG at {image.sigma:g} mm needs {needed} slices or voxels along each axis, and there are {size}"
    return None


def _axes(image: Image) -> list[int]:
    """The array axes that a filter acts along, x first."""
    axes = [2, 1, 0]
    if image.kind in ("LoG2D", "ModdicomLoG") or (image.kind == "Wavelet" and image.settings.force2D):
        axes.remove(image.settings.force2Ddimension)
    return axes


def _window(patch: Patch, box: Box, pairs: dict[int, Pair]) -> tuple[Array, dict[int, list[Array]]]:
    """The intensities that matrices with a row per voxel of the box read, and the matrices cut to fit."""
    columns = [np.arange(span.start, span.stop) for span in box]
    matrices = {}
    for axis, pair in pairs.items():
        columns[axis] = columns_used(pair)
        matrices[axis] = [matrix[:, columns[axis]] for matrix in pair]
    return patch.lines(columns), matrices


def _wavelet_bands(patch: Patch, box: Box, images: list[Image]) -> Iterator[tuple[Image, Array]]:
    first, axes = images[0], _axes(images[0])
    pairs = {axis: _wavelet_matrices(patch.raw.shape[axis], first.settings.wavelet, first.depth) for axis in axes}
    window, matrices = _window(patch, box, {axis: list(pair[:, box[axis]]) for axis, pair in pairs.items()})

    def split(array: Array, wanted: list[Image], done: int) -> Iterator[tuple[Image, Array]]:
        if done == len(axes):
            yield wanted[0], array
            return
        for letter, matrix in zip("LH", matrices[axes[done]], strict=True):
            branch = [image for image in wanted if image.band[done] == letter]
            if branch:
                yield from split(along(array, matrix, axes[done]), branch, done + 1)

    return split(window, images, 0)


def _pywt_bands(patch: Patch, box: Box, images: list[Image]) -> Iterator[tuple[Image, Array]]:
    """For integers and single precision, where values fall on bin edges and PyWavelets' own rounding decides."""
    import pywt

    first, axes = images[0], _axes(images[0])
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


def _laplacian(patch: Patch, box: Box, image: Image) -> Array:
    """The sum over axes of a second derivative along one and smoothing along the others."""
    axes, spacing, shape = _axes(image), patch.grid.spacing, patch.raw.shape
    if image.kind == "ModdicomLoG":
        width = image.sigma / np.sqrt(spacing[axes].prod())
        window, matrices = _window(
            patch, box, {axis: _moddicom_matrices(box[axis], shape[axis], width) for axis in axes}
        )
        smooth = window.astype(float, copy=False)
    else:
        pairs = {axis: _gaussian_matrices(shape[axis], spacing[axis], image.sigma) for axis in axes}
        window, matrices = _window(patch, box, {axis: list(pair[:, box[axis]]) for axis, pair in pairs.items()})
        # ITK works in single precision too. A constant has no Laplacian, and taking one off spares digits.
        smooth = np.subtract(window, float(window[len(window) // 2].mean()), dtype=float).astype(np.float32)
    total = None
    for axis in reversed(axes):
        smoothing, derivative = matrices[axis]
        part = along(smooth, derivative, axis)
        if total is not None:
            part += along(total, smoothing, axis)
        total = part
        if axis != axes[0]:
            smooth = along(smooth, smoothing, axis)
    assert total is not None
    return total


@lru_cache(maxsize=32)
def _gaussian_matrices(size: int, spacing: float, sigma: float) -> Array:
    """ITK's recursive Gaussian and its second derivative times sigma squared, from filtering an identity matrix."""
    identity = sitk.GetImageFromArray(np.eye(size, dtype=np.float32))
    identity.SetSpacing((spacing, spacing))
    pair = np.array([sitk.GetArrayFromImage(sitk.RecursiveGaussian(identity, sigma, True, n, 0)).T for n in (0, 2)])
    pair[1] /= spacing**2
    pair[np.abs(pair) < 1e-9 * np.abs(pair).max(axis=(1, 2), keepdims=True)] = 0
    return pair


def _moddicom_matrices(span: slice, size: int, width: float) -> Pair:
    """The two factors of Moddicom's kernel, (q - 1) exp(-q) divided by its own sum, with edge pixels repeated."""
    reach = int(3.5 * width + 1e-9)
    steps = np.arange(-reach, reach + 1)
    q = steps**2 / (2 * width**2)
    smoothing, derivative = np.exp(-q), (q - 0.5) * np.exp(-q)
    taps = np.clip(np.arange(span.start, span.stop)[:, None] + steps, 0, size - 1)
    return [
        from_taps(taps, kernel, size) for kernel in (smoothing / smoothing.sum(), derivative / derivative.sum() / 2)
    ]
