"""The part of a scan around some marks, with its slices first and its signal on one scale."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from rectal_radiomics.errors import InputError
from rectal_radiomics.imaging.grids import Box, bounding_box, canonical, carry_mask, crop, resample, window
from rectal_radiomics.imaging.volume import Volume
from rectal_radiomics.segmentation.arrays import Field, Floats, Mask, box_around

MAX_SPAN_MM = 500.0
"""Of the marks, along any axis. It is twice the width of a large pelvis's cavity."""

_SAMPLED_VOXELS = 200_000


class Nearby:
    """Crops and turns masks on the image's grid alike, and puts results back.

    Args:
        image: The scan.
        marks: What must be in view, by region.
        margin_mm: How much more is.
    """

    def __init__(self, image: Volume, marks: Mapping[str, Volume], margin_mm: float) -> None:
        self._whole = image.grid
        everything = np.any([mask.array for mask in marks.values()], axis=0)
        self._box = box_around(everything, margin_mm / image.grid.spacing)
        self._image = canonical(crop(image, self._box))
        self.grid = self._image.grid
        self._require_sensible(marks)
        self.signal = _signal(self._image.array)

    def mask(self, mask: Volume | None) -> Mask:
        if mask is None:
            return np.zeros(self.grid.shape, bool)
        return canonical(crop(mask, self._box)).array

    def restored(self, mask: Mask) -> Volume:
        return carry_mask(self._image.with_array(mask), self._whole)

    def images(self, others: Mapping[str, Volume], marks: Mask, box: Box) -> list[Field]:
        """The signal within a box, and then each other image there, with NaN where it does not reach."""
        grid = window(self.grid, box)
        images = [self.signal[box]]
        for name, other in others.items():
            finite = np.isfinite(other.array)
            seen = resample(other.with_array(finite.astype(np.float32)), grid).array > 0.99
            if seen[marks[box]].mean() < 0.5:
                cause = f"Most of the tumour's marks lie outside {name}"
                raise InputError(cause, "give one from the same visit, or leave it out.")
            values = resample(other.with_array(np.where(finite, other.array, 0).astype(np.float32)), grid).array
            images.append(np.where(seen, values / max(float(np.abs(values).max()), 1e-30), np.float32("nan")))
        return images

    def _require_sensible(self, marks: Mapping[str, Volume]) -> None:
        if sorted(self.grid.shape)[1] < 4:
            cause = "The image is too small to follow anything in"
            raise InputError(cause, "give the scan that the marks were drawn on.")
        for region, mask in marks.items():
            span = extent_mm(mask.array, mask.grid.spacing).max()
            if span > MAX_SPAN_MM:
                cause = f"The marks for the {region} span {span:.0f} mm and the limit is {MAX_SPAN_MM:.0f}"
                raise InputError(cause, "erase stray marks, or correct the image's voxel size.")


def extent_mm(mask: Mask, spacing: Floats) -> Floats:
    box = bounding_box(mask)
    if box is None:
        return np.zeros(3)
    return np.array([span.stop - span.start for span in box]) * spacing


def _signal(values: NDArray) -> Field:
    """From 0 for no signal to about 1, even in an image that was normalised to have negative values."""
    sample = values.ravel()[:: 3 + 2 * (values.size // _SAMPLED_VOXELS)]
    sample = sample[np.isfinite(sample)]
    low = high = 0.0
    if sample.size:
        low, high = np.percentile(sample, (0.1, 99.9)).tolist()
    if low == high:
        raise InputError("The image is blank around the marks", "give the scan that they were drawn on.")
    low = min(low, 0)
    signal = np.subtract(values, low, dtype=np.float32)
    signal[~np.isfinite(signal)] = 0
    signal /= high - low
    return np.clip(signal, 0, 2, out=signal)
