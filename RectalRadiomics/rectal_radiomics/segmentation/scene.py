"""The working grid around a region, whose size does not depend on the image's."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rectal_radiomics.segmentation.arrays import (
    Field,
    Floats,
    Mask,
    along_axes,
    blur,
    gaussian_weights,
    linear_weights,
)

MARKED = 20.0
"""The log odds of a voxel that the user has decided."""

_WORKING_VOXELS = 120_000
_FINEST_MM = 0.8


@dataclass(frozen=True)
class Scene:
    """Images and marks with square pixels. Slices run along the first axis.

    Attributes:
        images: The one that was drawn on, and then any others, which are NaN where they do not reach.
        spacing: Millimetres along each axis.
        inside: What is known to belong to the region.
        outside: What is known not to.
    """

    images: list[Field]
    spacing: Floats
    inside: Mask
    outside: Mask

    @property
    def pixel_mm(self) -> float:
        return float(self.spacing[1])

    @property
    def radius_mm(self) -> float:
        """Of a disc as large as the largest mark."""
        return float(np.sqrt(self.inside.sum(axis=(1, 2)).max() / np.pi)) * self.pixel_mm

    def decided(self, evidence: Field) -> Field:
        """The evidence, overruled wherever there is a mark."""
        evidence[self.inside] = MARKED
        evidence[self.outside] = -MARKED
        return evidence

    def smoothed(self, log_odds: Field) -> Field:
        return blur(log_odds, (0, *(0.8 / self.spacing[1:])))


class WorkingGrid:
    """Coarser pixels on the same slices."""

    def __init__(self, shape: tuple[int, ...], spacing: Floats) -> None:
        budget_mm = float(np.sqrt(np.prod(shape) * spacing[1] * spacing[2] / _WORKING_VOXELS))
        pixel_mm = max(float(spacing[1:].min()), budget_mm, _FINEST_MM)
        self.spacing = np.array([spacing[0], pixel_mm, pixel_mm])
        self._coarser: list[Field | None] = [None]
        self._finer: list[Field | None] = [None]
        for size, ratio in zip(shape[1:], pixel_mm / spacing[1:], strict=True):
            centres = (np.arange(np.ceil(size / ratio)) + 0.5) * ratio - 0.5
            self._coarser.append(gaussian_weights(centres, np.arange(size), 0.42 * max(ratio, 1)))
            self._finer.append(linear_weights((np.arange(size) + 0.5) / ratio - 0.5, len(centres)))

    def scene(self, images: Sequence[Field], inside: Mask, outside: Mask) -> Scene:
        inside = self.mask(inside)
        return Scene([self._image(image) for image in images], self.spacing, inside, self.mask(outside) & ~inside)

    def mask(self, mask: Mask) -> Mask:
        """A click smaller than the coarse pixels does not vanish."""
        share = along_axes(mask, self._coarser)
        return np.asarray(share >= 0.5 * share.max(axis=(1, 2), keepdims=True).clip(1e-6))

    def restored(self, field: Field) -> Field:
        """A field on the image's own pixels."""
        return along_axes(field, self._finer)

    def _image(self, image: Field) -> Field:
        missing = np.isnan(image)
        if not missing.any():
            return along_axes(image, self._coarser)
        coarse = along_axes(np.where(missing, 0, image), self._coarser)
        coarse[along_axes(missing, self._coarser) > 0.1] = np.nan
        return coarse
