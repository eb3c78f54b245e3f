"""Resampling onto pyradiomics' grid: aligned with the image's corner, and cut to the region with some padding."""

from dataclasses import replace

import numpy as np
import SimpleITK as sitk

from rectal_radiomics.errors import InputError
from rectal_radiomics.features.patch import Array, Patch
from rectal_radiomics.features.preparation import widened
from rectal_radiomics.features.separable import along, columns_used, from_taps
from rectal_radiomics.features.settings import Settings
from rectal_radiomics.imaging.grids import Box, bounding_box, crop
from rectal_radiomics.imaging.volume import Volume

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
    mask = Volume(patch.mask, patch.grid).to_sitk()
    start, stop = np.array([(span.start, span.stop) for span in box]).T
    old, asked = np.array(mask.GetSpacing()[::-1]), np.array(settings.resampledPixelSpacing[::-1])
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
            f"above the limit of {MAX_VOXELS // 10**6} million; use a coarser spacing."
        )
    origin = 0.5 * (new - old) / old + first / ratio
    resampler = sitk.ResampleImageFilter()
    resampler.SetSize([int(size) for size in shape[::-1]])
    resampler.SetOutputSpacing(new[::-1].tolist())
    resampler.SetOutputDirection(mask.GetDirection())
    resampler.SetOutputOrigin(mask.TransformContinuousIndexToPhysicalPoint(origin[::-1].tolist()))
    resampler.SetInterpolator(sitk.sitkNearestNeighbor)
    region = Volume.from_sitk(resampler.Execute(mask))

    if settings.interpolator == "sitkBSpline" and patch.dtype.kind == "f":
        places = [origin[axis] + np.arange(shape[axis]) / ratio[axis] for axis in range(3)]
        image = _spline(patch, places).astype(patch.dtype, copy=False)
    else:  # integers are truncated, where the last bit of ITK's own arithmetic decides
        resampler.SetInterpolator(getattr(sitk, settings.interpolator))
        image = sitk.GetArrayFromImage(resampler.Execute(Volume(patch.intensities(), patch.grid).to_sitk()))
    return Patch(image, region.array.view(bool), region.grid)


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
