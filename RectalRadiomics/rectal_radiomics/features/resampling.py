"""Resampling onto pyradiomics' grid: aligned with the image's corner, and cut to the region with some padding."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from rectal_radiomics.errors import InputError
from rectal_radiomics.features.patch import Array, Patch
from rectal_radiomics.features.separable import along, columns_used, from_taps
from rectal_radiomics.features.settings import Settings
from rectal_radiomics.imaging.grids import Box, bounding_box, crop, widened
from rectal_radiomics.imaging.volume import Grid, Volume

MAX_VOXELS = 50_000_000

_SPLINE_REACH = 24
"""A voxel's weight in a cubic spline falls by 0.27 with each step, to 2e-14 here."""


def resampled(patch: Patch, settings: Settings) -> Patch:
    box = bounding_box(patch.mask)
    assert box is not None
    if settings.resampledPixelSpacing is None:
        if settings.preCrop:
            return _cropped(patch, box, settings.padDistance)
        return patch
    start, stop = np.array([(span.start, span.stop) for span in box]).T
    old, asked = patch.grid.spacing, np.array(settings.resampledPixelSpacing[::-1])
    if patch.grid.stored:
        old = np.array(patch.grid.stored[0][::-1])
    new = np.where((asked == 0) | (stop - start == 1), old, asked)  # a single slice keeps its thickness
    if np.allclose(old, new):
        return _cropped(patch, box, settings.padDistance)

    ratio = old / new
    first = np.maximum(np.floor((start - 0.5) * ratio - settings.padDistance), 0)
    last = np.minimum(np.ceil((stop - 0.5) * ratio + settings.padDistance), np.ceil(patch.mask.shape * ratio) - 1)
    shape = last - first + 1
    if shape.prod() > MAX_VOXELS:
        raise InputError(
            f"At the protocol's resampledPixelSpacing the region's box has {shape.prod() / 1e6:.0f} million voxels, "
            f"above the limit of {MAX_VOXELS // 10**6} million",
            "use a coarser spacing.",
        )
    origin = 0.5 * (new - old) / old + first / ratio
    places = [origin[axis] + np.arange(shape[axis]) / ratio[axis] for axis in range(3)]
    to_old = np.diag([*(1 / ratio), 1])
    to_old[:3, 3] = origin
    grid = Grid(tuple(map(len, places)), patch.grid.affine @ to_old)
    itk = partial(_with_itk, source=patch.grid, origin=origin, spacing=new, shape=grid.shape)

    # Halfway between two voxels, and where integers are truncated, the last bit of ITK's own arithmetic decides.
    if np.array_equal(patch.grid.affine[2::-1], np.diag([*old, 1])[:3]) and not patch.grid.stored:
        mask = _nearest(patch.mask, _itk_places(origin, old, new, grid.shape))
    elif any((np.abs(each % 1 - 0.5) < 1e-6).any() for each in places):
        up_to_region = patch.mask[tuple(map(slice, stop + 1))]  # cutting off its start would move that bit
        mask = itk(up_to_region, "sitkNearestNeighbor").view(bool)
    else:
        mask = _nearest(patch.mask, places)
    if settings.interpolator == "sitkBSpline" and patch.dtype.kind == "f":
        image = _spline(patch, places).astype(patch.dtype, copy=False)
    else:
        image = itk(patch.intensities(), settings.interpolator)
    stored = None
    if patch.grid.stored:
        stored = tuple(new[::-1].tolist()), patch.grid.stored[1]
    return Patch(image, mask, replace(grid, stored=stored))


def _with_itk(
    array: Array, interpolator: str, source: Grid, origin: Array, spacing: Array, shape: Sequence[int]
) -> Array:
    import SimpleITK as sitk

    image = Volume(array, source).to_sitk()
    resampler = sitk.ResampleImageFilter()
    resampler.SetSize(shape[::-1])
    resampler.SetOutputSpacing(spacing[::-1].tolist())
    resampler.SetOutputDirection(image.GetDirection())
    resampler.SetOutputOrigin(image.TransformContinuousIndexToPhysicalPoint(origin[::-1].tolist()))
    resampler.SetInterpolator(getattr(sitk, interpolator))
    return sitk.GetArrayFromImage(resampler.Execute(image))


def _itk_places(origin: Array, old: Array, new: Array, shape: Sequence[int]) -> list[Array]:
    """On a grid with no turn or shift, rounded as ITK rounds them: it interpolates between the ends of each row."""
    places = [
        (origin[axis] * old[axis] + new[axis] * np.arange(shape[axis] + 1)) * (1 / old[axis]) for axis in range(3)
    ]
    row = places[2][0] + np.arange(shape[2]) / shape[2] * (places[2][-1] - places[2][0])
    return [places[0][:-1], places[1][:-1], row]


def _nearest(mask: Array, places: list[Array]) -> Array:
    """Nothing lies beyond the image."""
    nearest = [np.floor(each + 0.5).astype(np.intp) for each in places]
    box = tuple(slice(max(each[0], 0), each[-1] + 1) for each in nearest)
    sizes, mask = mask.shape, mask[box]
    for axis in (2, 1, 0):
        mask = mask.take(nearest[axis] - box[axis].start, axis, mode="clip")
        np.moveaxis(mask, axis, 0)[(nearest[axis] < 0) | (nearest[axis] >= sizes[axis])] = False
    return mask


def _cropped(patch: Patch, box: Box, padding: int) -> Patch:
    window = widened(box, padding, patch.mask.shape)
    mask = crop(Volume(patch.mask, patch.grid), window)
    return replace(patch, raw=patch.raw[window], mask=mask.array, grid=mask.grid)


def _spline(patch: Patch, places: list[Array]) -> Array:
    matrices = [_spline_matrix(each, size) for each, size in zip(places, patch.raw.shape, strict=True)]
    columns = [columns_used([matrix]) for matrix in matrices]
    image = patch.lines(columns).astype(float, copy=False)
    for axis in sorted(range(3), key=lambda axis: len(places[axis]) / columns[axis].size):  # shrink first
        image = along(image, matrices[axis][:, columns[axis]], axis)
    return image


def _spline_matrix(places: Array, size: int) -> Array:
    """Cubic B-spline interpolation with mirrored ends, and 0 beyond the image, as ITK has it."""
    taps = np.floor(places).astype(int)[:, None] + np.arange(-_SPLINE_REACH, _SPLINE_REACH + 1)
    gaps = np.abs(places[:, None] - taps[:, _SPLINE_REACH - 1 : _SPLINE_REACH + 3])
    basis = (np.maximum(2 - gaps, 0) ** 3 - 4 * np.maximum(1 - gaps, 0) ** 3) / 6
    # The filter that turns samples into spline coefficients, centred on each of the four nearest knots.
    steps = np.abs(np.arange(-1, 3)[:, None] - np.arange(-_SPLINE_REACH, _SPLINE_REACH + 1))
    weights = basis @ (np.sqrt(3) * (np.sqrt(3) - 2) ** steps)
    weights[np.abs(weights) < 1e-15] = 0
    period = max(2 * (size - 1), 1)
    matrix = from_taps(np.minimum(taps % period, -taps % period), weights, size)
    matrix[(places < -0.5) | (places >= size - 0.5)] = 0
    return matrix
