"""Distances, blurs and interpolation in 2D and 3D arrays. Importing SciPy's would take longer than the work."""

from functools import lru_cache

import numpy as np
import SimpleITK as sitk
from numpy.typing import ArrayLike, NDArray

from rectal_radiomics.imaging.grids import Box, bounding_box, widened

Mask = NDArray[np.bool_]
Field = NDArray[np.float32]
Floats = NDArray[np.floating]

FAR_MM = 1000.0


def signed_depth(mask: Mask, spacing: ArrayLike) -> Field:
    """Millimetres from each voxel's centre to the mask's edge, negative outside."""
    if mask.all() or not mask.any():
        return np.where(mask, FAR_MM, -FAR_MM).astype(np.float32)
    # Each map is zero on its own outermost voxels, so their mean is zero halfway between inside and outside.
    distance = sitk.SignedMaurerDistanceMapImageFilter()
    distance.InsideIsPositiveOn()
    distance.SquaredDistanceOff()
    distance.UseImageSpacingOn()
    # On arrays this small, waiting for threads takes longer than the work.
    distance.SetNumberOfThreads(1)
    distance.SetNumberOfWorkUnits(1)
    return (_mapped(distance, mask, spacing) - _mapped(distance, ~mask, spacing)) / 2


def _mapped(distance: sitk.SignedMaurerDistanceMapImageFilter, mask: Mask, spacing: ArrayLike) -> NDArray:
    image = sitk.GetImageFromArray(np.ascontiguousarray(mask).view(np.uint8))
    image.SetSpacing(np.broadcast_to(np.asarray(spacing, float), mask.ndim)[::-1].tolist())
    return np.asarray(sitk.GetArrayFromImage(distance.Execute(image)))


def gaussian_weights(targets: ArrayLike, sources: ArrayLike, sigma: float) -> Field:
    """A row for each target position, which averages the source positions near it."""
    squared = (np.subtract.outer(targets, sources) / sigma) ** 2
    squared -= squared.min(axis=1, keepdims=True)
    weights = np.exp(-0.5 * squared) * (squared < 30)  # tails that underflow would slow every product down
    return np.asarray(weights / weights.sum(axis=1, keepdims=True), np.float32)


def linear_weights(targets: ArrayLike, count: int) -> Field:
    """A row for each continuous index, which interpolates between ``count`` samples."""
    gaps = np.subtract.outer(np.clip(targets, 0, count - 1), np.arange(count))
    return np.asarray(np.maximum(1 - np.abs(gaps), 0), np.float32)


def along_axes(array: NDArray, matrices: list[Field | None]) -> Field:
    """Apply one matrix along each axis, or none."""
    result = array.astype(np.float32, copy=False)
    for axis, matrix in enumerate(matrices):
        if matrix is None:
            continue
        before, after = result.shape[:axis], result.shape[axis + 1 :]
        size = result.shape[axis]
        if after:
            product = matrix @ result.reshape(int(np.prod(before)), size, -1)
        else:
            product = result.reshape(-1, size) @ matrix.T
        result = product.reshape(*before, -1, *after)
    return result


def blur_matrices(shape: tuple[int, ...], sigmas: ArrayLike) -> list[Field | None]:
    widths = np.broadcast_to(sigmas, len(shape)).tolist()
    return [_blur_matrix(size, sigma) for size, sigma in zip(shape, widths, strict=True)]


@lru_cache(maxsize=64)
def _blur_matrix(size: int, sigma: float) -> Field | None:
    if sigma <= 0.25:
        return None
    return gaussian_weights(np.arange(size), np.arange(size), sigma)


def blur(array: NDArray, sigmas: ArrayLike) -> Field:
    """A Gaussian blur, with its widths in voxels."""
    return along_axes(array, blur_matrices(array.shape, sigmas))


def interpolated(stack: NDArray, rows: Floats, columns: Floats) -> Field:
    """Each slice's values at continuous indices, interpolated linearly. Beyond the image, its edge is repeated."""
    count, height, width = stack.shape
    rows = np.clip(rows, 0, height - 1.001)
    columns = np.clip(columns, 0, width - 1.001)
    row, column = np.floor(rows), np.floor(columns)
    down, right = (rows - row).astype(np.float32), (columns - column).astype(np.float32)
    corner = (np.arange(count)[:, None, None] * height + row.astype(np.intp)) * width + column.astype(np.intp)
    flat = stack.ravel()
    upper = flat[corner] * (1 - right) + flat[corner + 1] * right
    lower = flat[corner + width] * (1 - right) + flat[corner + width + 1] * right
    return np.asarray(upper * (1 - down) + lower * down, np.float32)


def box_around(mask: Mask, margins: ArrayLike) -> Box:
    """The box around a 3D mask that is not empty, with margins in voxels where the array has room for them."""
    box = bounding_box(mask)
    assert box is not None
    return widened(box, np.ceil(margins), mask.shape)


def by_slice(values: ArrayLike) -> Field:
    """One value for each slice, shaped to combine with a stack."""
    return np.asarray(values, np.float32)[:, None, None]


def ramp(values: NDArray, low: float, high: float) -> Field:
    """0 up to ``low``, and rising evenly to 1 at ``high``."""
    return np.asarray(np.clip((values - low) / (high - low), 0, 1), np.float32)


def probability(log_odds: Field) -> Field:
    return 0.5 + 0.5 * np.tanh(0.5 * log_odds)
