"""What the tumour and its surroundings look like in this patient, learnt from the marks."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from rectal_radiomics.segmentation.arrays import Field, Mask, along_axes, blur, blur_matrices

_PLACES, _LEVELS, _ROUGHNESSES = 5, 48, 12
_SHAPE = (_PLACES, _PLACES, _LEVELS, _ROUGHNESSES)
_SMOOTHING = (0.5, 0.5, 1.2, 1.5)
"""In bins, along each axis of the histograms."""
_OTHER_IMAGES = 0.6
"""The weight of ADC and DCE together, which are coarser than T2w and lie a little beside it."""
_SUREST = 4.0


class Appearance:
    """Smoothed histograms of brightness and roughness, for each image and each part of the slice.

    Keeping the parts apart allows for coil shading, and for fat on one side of the tumour and lumen on the other.
    """

    def __init__(self, images: Sequence[Field], pixel_mm: float, tumour: Mask) -> None:
        """The bins are finest around the values in ``tumour``. NaN is where an image does not reach."""
        rows, columns = np.arange(tumour.shape[1])[:, None], np.arange(tumour.shape[2])
        place = rows * _PLACES // tumour.shape[1] * _PLACES + columns * _PLACES // tumour.shape[2]
        millimetre = np.array([0, 1, 1]) / pixel_mm
        self._step = blur_matrices(tumour.shape, 0.8 * millimetre)
        self._smoothing = blur_matrices(_SHAPE, _SMOOTHING)
        self._images = []
        for number, image in enumerate(images):
            seen = np.isfinite(image)
            values = np.where(seen, image, 0)
            smooth = blur(values, 0.5 * millimetre)
            detail = np.abs(smooth - blur(values, 1.6 * millimetre))
            roughness = np.log(blur(detail, 1.5 * millimetre) + 1e-3 * detail.mean() + 1e-20)
            level, texture = _levels(smooth, tumour & seen, _LEVELS), _levels(roughness, tumour & seen, _ROUGHNESSES)
            weight = seen.astype(np.float32)
            if number:
                weight *= _OTHER_IMAGES / (len(images) - 1)
            self._images.append(((place * _LEVELS + level) * _ROUGHNESSES + texture, weight))

    def evidence(self, inside: Field, outside: Field) -> Field:
        """The log odds that each voxel is tumour, given weighted examples of each side."""
        total = np.zeros(inside.shape, np.float32)
        for bins, weight in self._images:
            odds = self._density(bins, inside * weight) / self._density(bins, outside * weight)
            total += weight * np.log(odds).take(bins)
        return along_axes(np.clip(total, -_SUREST, _SUREST), self._step)

    def _density(self, bins: NDArray[np.intp], weights: Field) -> Field:
        counts = np.bincount(bins.ravel(), weights.ravel(), int(np.prod(_SHAPE))).reshape(_SHAPE)
        local = along_axes(counts / max(counts.sum(), 1e-9), self._smoothing)
        mixed = local + 0.3 * local.mean(axis=(0, 1))
        return np.asarray(mixed / mixed.sum(axis=(2, 3), keepdims=True).clip(1e-12) + 0.02 / (_LEVELS * _ROUGHNESSES))


def contrast_with(values: Field, sample: Mask) -> Field:
    """Values on a scale that is finest near the sample's own, so that bright fat does not drown a faint edge."""
    typical = values
    if sample.any():
        typical = values[sample]
    low, middle, high = np.percentile(typical, (16, 50, 84)).tolist()
    return np.arcsinh((values - middle) / max(high - low, 0.16 * float(values.std()), 1e-20))


def _levels(values: Field, sample: Mask, count: int) -> NDArray[np.intp]:
    squeezed = contrast_with(values, sample) / 2.6
    return np.asarray(np.clip((squeezed + 1) * (count / 2), 0, count - 1), np.intp)
