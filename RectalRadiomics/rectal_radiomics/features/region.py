"""The voxels that features are taken from, and whether they can bear them. Both engines share these rules."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from rectal_radiomics.errors import InputError
from rectal_radiomics.features.patch import Array, NotComputable, Patch
from rectal_radiomics.features.preparation import Source
from rectal_radiomics.features.resampling import resampled
from rectal_radiomics.features.settings import Settings
from rectal_radiomics.features.texture.discretisation import level_count
from rectal_radiomics.imaging.grids import Box, bounding_box
from rectal_radiomics.imaging.morphology import eroded
from rectal_radiomics.wording import counted

MIN_VOXELS = 10

_FEW_LEVELS = 8
"""Where the whole image spans fewer, collapsed texture is the bin width's fault and not the region's."""


class TooSmall(NotComputable):
    """Carries what is left of the region, whose volume still counts."""

    def __init__(self, reason: str, mask: NDArray[np.bool_], spacing: Array) -> None:
        super().__init__(reason)
        self.mask, self.spacing = mask, spacing


@dataclass(frozen=True, eq=False)
class Region:
    given: Patch
    """Before resampling."""
    sampled: Patch
    box: Box
    mask: NDArray[np.bool_]
    """Within the box: the voxels whose intensities count."""
    outline: NDArray[np.bool_]
    """The voxels whose shape counts, cropped to them."""
    gaps: int
    """How many voxels held no number."""

    def pick(self, image: Array) -> Array:
        """The region's values from an image of its box."""
        return image.take(self._places)

    @cached_property
    def _places(self) -> NDArray[np.intp]:
        return np.flatnonzero(self.mask)

    @cached_property
    def values(self) -> Array:
        return self.pick(self.sampled.intensities(self.box))

    def why_collapsed(self, settings: Settings, refuse: bool) -> str | None:
        """Why grey levels say nothing here, if so. A bin width that is wrong for the whole image is refused."""
        span = float(self.values.max()) - float(self.values.min())
        if span <= 1e-9 * abs(float(self.values[0])):
            return "the region is uniform, with 1 grey level"
        if settings.binCount or span >= settings.binWidth:
            return None
        levels = level_count(self.values, settings)
        reason = (
            f"the region's intensities span {span:.3g}, less than the binWidth of {settings.binWidth:g}, "
            f"which leaves {counted(levels, 'grey level')}"
        )
        low, high = self.given.rescale(np.array([self.given.raw.min(), self.given.raw.max()])).astype(float)
        if refuse and high - low < _FEW_LEVELS * settings.binWidth:
            raise InputError(f"Texture has collapsed: {reason}", "use a smaller binWidth or a binCount.")
        return reason


def find_region(source: Source, mask: NDArray[np.bool_], settings: Settings) -> Region:
    """Resample, erode and resegment. Raises TooSmall where too little is left for texture."""
    fewest = settings.minimumROISize + 1 if settings.minimumROISize else MIN_VOXELS
    # Interpolation can multiply a few voxels, but adds nothing to them.
    _checked_box(mask, source.spacing, min(fewest, MIN_VOXELS), 0, "")
    given = source.patch(mask, settings)
    sampled = resampled(given, settings)
    spacing, inside = sampled.grid.spacing, sampled.mask
    box = _checked_box(
        inside, spacing, fewest, settings.minimumROIDimensions, " after resampling" * (sampled is not given)
    )
    if settings.erosion:
        inside = np.zeros_like(inside)
        inside[box] = eroded(sampled.mask[box], settings.erosion, spacing)
        box = _checked_box(inside, spacing, fewest, settings.minimumROIDimensions, " after erosion")
    outline = inside[box]
    if settings.resegmentRange:
        inside = np.zeros_like(inside)
        inside[box][outline] = _in_range(sampled.intensities(box)[outline], settings)
        box = _checked_box(inside, spacing, fewest, settings.minimumROIDimensions, " within the resegmentRange")
        # pyradiomics crops the outline to the resegmented box even where it leaves the shape alone.
        if settings.resegmentShape:
            outline = inside[box]
        elif not settings.erosion:
            outline = sampled.mask[box]
    return Region(given, sampled, box, inside[box], outline, source.gaps_in(mask))


def _checked_box(mask: NDArray[np.bool_], spacing: Array, fewest: int, dimensions: int, stage: str) -> Box:
    box = bounding_box(mask)
    if box is None:
        raise TooSmall(f"the region is empty{stage}", mask[:0, :0, :0], spacing)
    voxels, spanned = int(np.count_nonzero(mask[box])), sum(span.stop - span.start > 1 for span in box)
    if voxels < fewest:
        reason = f"the region has {counted(voxels, 'voxel')}{stage}, and {fewest} are needed"
        raise TooSmall(reason, mask[box], spacing)
    if spanned < dimensions:
        reason = f"the region extends along {spanned} of 3 axes{stage}, and minimumROIDimensions is {dimensions}"
        raise TooSmall(reason, mask[box], spacing)
    return box


def _in_range(values: Array, settings: Settings) -> NDArray[np.bool_]:
    limits = np.sort(settings.resegmentRange or ())
    if settings.resegmentMode == "relative":
        limits = limits * values.max()
    elif settings.resegmentMode == "sigma":
        limits = values.mean() + limits * values.std()
    low, high, *_ = *limits, np.inf
    return np.asarray((values >= low) & (values <= high))
