"""What comes before resampling, for both engines: the axes, the slice, shading, the crop, blur and the scale."""

from collections.abc import Callable
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from rectal_radiomics.errors import InputError
from rectal_radiomics.features.patch import Array, Patch
from rectal_radiomics.features.settings import Settings
from rectal_radiomics.features.shading import bias_field
from rectal_radiomics.features.smoothing import smoothed
from rectal_radiomics.imaging.grids import Box, bounding_box, canonical, crop, widened
from rectal_radiomics.imaging.volume import Grid, Volume

_BIAS_SLAB_MM = 10
"""How far across slices shading is estimated beyond the region."""


class Source:
    """One image, with what its regions and feature sets share."""

    def __init__(self, image: Volume, patient_axes: bool, turned: bool = False) -> None:
        self._patient_axes = patient_axes
        self.image = image if turned else self._turned(image)
        self.spacing = self._working_grid(self.image.grid).spacing

    def region(self, mask: Volume, settings: Settings) -> NDArray[np.bool_]:
        """A mask of the image's grid, on the axes that features use."""
        array = self._turned(mask).array
        if settings.largestSlice:
            slices = np.moveaxis(array, settings.force2Ddimension, 0)
            largest = np.argmax([np.count_nonzero(each) for each in slices])
            array = np.zeros_like(array)
            np.moveaxis(array, settings.force2Ddimension, 0)[largest] = slices[largest]
        return array

    def gaps_in(self, mask: NDArray[np.bool_]) -> int:
        """How many of a region's voxels hold no number."""
        if self._gaps is None:
            return 0
        return int(np.count_nonzero(self._gaps & mask))

    def patch(self, mask: NDArray[np.bool_], settings: Settings) -> Patch:
        box = bounding_box(mask)
        assert box is not None
        if settings.biasCorrection:
            margins = np.where(np.arange(3) == settings.force2Ddimension, _BIAS_SLAB_MM, settings.biasCorrection)
            window = widened(box, np.ceil(margins / self.spacing), mask.shape)
            return self._unshaded(window).patch(mask[window], settings.model_copy(update={"biasCorrection": None}))
        rescale = self._rescaling(mask, box, settings)
        image = self._filled
        if settings.cropMargin:
            window = widened(box, np.ceil(settings.cropMargin / self.spacing), mask.shape)
            image, mask = crop(image, window), mask[window]
        grid = self._working_grid(image.grid)
        patch = Patch(image.array, mask, grid, rescale, image.grid.affine @ np.linalg.inv(grid.affine))
        if settings.commonResolution:
            return smoothed(patch, settings.commonResolution, settings.force2Ddimension)
        return patch

    def _unshaded(self, window: Box) -> "Source":
        image, filled = crop(self.image, window), self._filled.array[window]
        # Shading multiplies a signal that starts at 0. An image that has been normalised starts lower.
        zero = np.float32(min(np.percentile(filled[:, ::3, ::3], 0.5), 0))
        signal = filled - zero
        signal /= bias_field(signal, self.spacing)
        if self._gaps is not None:
            signal[self._gaps[window]] = np.nan
        return Source(image.with_array(signal), self._patient_axes, turned=True)

    def _turned(self, volume: Volume) -> Volume:
        if not self._patient_axes:
            return volume
        return canonical(volume)

    def _working_grid(self, grid: Grid) -> Grid:
        if self._patient_axes:
            return _plain(grid)
        return grid

    @cached_property
    def _gaps(self) -> NDArray[np.bool_] | None:
        array = self.image.array
        if array.dtype.kind != "f" or np.isfinite(array).all():
            return None
        return ~np.isfinite(array)

    @cached_property
    def _filled(self) -> Volume:
        """One NaN would spread over all that a filter touches. Like the image's edge, it takes the nearest value."""
        if self._gaps is None:
            return self.image
        if self._gaps.all():
            raise InputError("The image holds no numbers at all", "export it again.")
        from scipy.ndimage import distance_transform_edt

        nearest = distance_transform_edt(self._gaps, self.spacing, False, True)
        return self.image.with_array(self.image.array[tuple(nearest)])

    @cached_property
    def _overall(self) -> tuple[float, float]:
        return _mean_and_sd(self._numbers(self.image.array))

    def _numbers(self, values: Array) -> Array:
        if self._gaps is None:
            return values
        return np.asarray(values[np.isfinite(values)])

    def _around(self, mask: NDArray[np.bool_], box: Box, radius: float, across: int) -> tuple[float, float]:
        """Mean and SD within a radius of the region's centre, on the slices that the region spans."""
        spacing = self.spacing
        margins = np.where(np.arange(3) == across, 0, np.ceil(radius / spacing))
        window = widened(box, margins, mask.shape)
        squares = np.zeros((1, 1, 1))
        for axis in {0, 1, 2} - {across}:
            others = tuple({0, 1, 2} - {axis})
            profile = mask[box].sum(axis=others)
            centre = profile @ np.arange(profile.size) / profile.sum()
            places = np.arange(window[axis].start, window[axis].stop) - box[axis].start - centre
            squares = squares + np.expand_dims(places * spacing[axis], others) ** 2
        image = self.image.array[window]
        values = image[np.broadcast_to(squares <= radius**2, image.shape)]
        return _mean_and_sd(self._numbers(values))

    def _rescaling(self, mask: NDArray[np.bool_], box: Box, settings: Settings) -> Callable[[Array], Array]:
        if not settings.normalize and self._patient_axes:
            return lambda raw: raw.astype(float)
        if not settings.normalize:
            return np.asarray
        if settings.normalizeRadius:
            mean, sd = self._around(mask, box, settings.normalizeRadius, settings.force2Ddimension)
        else:
            mean, sd = self._overall
        if not sd > 0:
            raise InputError("The image is blank around the region, so it cannot be normalised", "check the series.")

        def normalised(raw: Array) -> Array:
            values = np.subtract(raw, mean, dtype=float)
            if settings.removeOutliers:
                values.clip(-settings.removeOutliers * sd, settings.removeOutliers * sd, out=values)
            values *= settings.normalizeScale / sd
            if settings.normalizeOffset:
                values += settings.normalizeOffset
            return np.asarray(values)

        return normalised


def _plain(grid: Grid) -> Grid:
    """Only the spacing, to 0.01 micrometres: the last digits of a header must not decide which voxel is nearest."""
    affine = np.eye(4)
    affine[:3, :3] = np.diag(np.round(grid.spacing, 5))[::-1]
    return Grid(grid.shape, affine)


def _mean_and_sd(array: Array) -> tuple[float, float]:
    """With the sample SD, as ITK has it. In pieces that fit the cache, because a whole image in float64 is slow."""
    flat = array.ravel()
    if flat.size < 2:
        return 0.0, 0.0
    origin, total, squares = float(flat[flat.size // 2]), 0.0, 0.0
    ones = np.ones(1 << 15)
    for start in range(0, flat.size, ones.size):
        piece = flat[start : start + ones.size].astype(float)
        piece -= origin
        total += piece @ ones[: piece.size]
        squares += piece @ piece
    return origin + total / flat.size, float(np.sqrt(max(squares - total**2 / flat.size, 0) / (flat.size - 1)))
