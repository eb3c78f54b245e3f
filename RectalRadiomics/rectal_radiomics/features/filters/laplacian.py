"""The Laplacian of a Gaussian, as ITK and as Moddicom compute it."""

from functools import lru_cache

import numpy as np

from rectal_radiomics.features.patch import Array, Patch
from rectal_radiomics.features.plan import Image
from rectal_radiomics.features.separable import Pair, along, from_taps, window_for
from rectal_radiomics.imaging.grids import Box


def laplacian(patch: Patch, box: Box, image: Image) -> Array:
    """The sum over axes of a second derivative along one and smoothing along the others."""
    axes, spacing, shape = image.axes, patch.grid.spacing, patch.raw.shape
    if image.kind == "ModdicomLoG":
        width = image.sigma / np.sqrt(spacing[axes].prod())
        window, matrices = window_for(
            patch, box, {axis: _moddicom_matrices(box[axis], shape[axis], width) for axis in axes}
        )
        smooth = window.astype(float, copy=False)
    else:
        pairs = {axis: _gaussian_matrices(shape[axis], spacing[axis], image.sigma) for axis in axes}
        window, matrices = window_for(patch, box, {axis: list(pair[:, box[axis]]) for axis, pair in pairs.items()})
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
    import SimpleITK as sitk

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
