"""From marks to regions: the tumour first, then the rectum around it, then the mesorectum around both."""

from collections.abc import Collection, Mapping

import numpy as np
from numpy.typing import NDArray

from rectal_radiomics.errors import InputError
from rectal_radiomics.imaging.grids import bounding_box, canonical, carry_mask, crop, head_foot_axis, resample
from rectal_radiomics.imaging.volume import Grid, Volume
from rectal_radiomics.names import REGIONS
from rectal_radiomics.segmentation.arrays import Field, Floats, Mask, box_around, marked_slices
from rectal_radiomics.segmentation.compartment import Compartment
from rectal_radiomics.segmentation.fascia import fascia_outlines
from rectal_radiomics.segmentation.tumour import REACH_MM, complete_tumour
from rectal_radiomics.segmentation.wall import RADII

MAX_SPAN_MM = 500.0
"""Of the marks, along any axis. It is twice the width of a large pelvis's cavity."""


def complete_regions(
    image: Volume,
    drawn: Mapping[str, Volume],
    excluded: Mapping[str, Volume],
    regions: Collection[str],
    other_images: Mapping[str, Volume],
) -> dict[str, Volume]:
    """Each of ``regions``, completed from its marks. All masks are on the image's grid, which the result is on too."""
    box = box_around(np.any([mask.array for mask in drawn.values()], axis=0), (RADII[-1] + 7) / image.grid.spacing)
    near = canonical(crop(image, box))
    _require_sensible(near, drawn)
    spacing, signal = near.grid.spacing, _signal(near.array)
    marks, barred = (
        {r: canonical(crop(masks[r], box)).array if r in masks else np.zeros(signal.shape, bool) for r in REGIONS}
        for masks in (drawn, excluded)
    )

    across = _axis_across_rectum(near.grid, marks)
    turned = _Turned(across, spacing)
    outlines = fascia_outlines(turned(marks["mesorectum"]), turned(marks["tumour"]), turned.spacing[1:])
    # A filled disc only says where the fascia is. Every other mark is final.
    kept = {region: mask.copy() for region, mask in marks.items()}
    turned(kept["mesorectum"])[[k for k, outline in outlines.items() if outline.kind == "disc"]] = False

    found = dict(marks)
    if "tumour" in regions:
        tumour = _tumour(near.with_array(signal), other_images, marks["tumour"], barred["tumour"] | kept["mesorectum"])
        found["tumour"] = tumour & ~_apart(kept["rectum"], tumour) | marks["tumour"]
    if {"rectum", "mesorectum"} & set(regions):
        compartment = Compartment(
            image=turned(signal),
            spacing=turned.spacing,
            tumour=turned(found["tumour"]),
            rectum_marks=turned(marks["rectum"]),
            not_rectum=turned(barred["rectum"] | kept["mesorectum"]),
            fascia_marks=turned(marks["mesorectum"]),
            not_mesorectum=turned(barred["mesorectum"]),
            outlines=outlines,
        )
        if "rectum" in regions:
            found["rectum"] = turned.back(compartment.rectum()) | kept["rectum"]
        if "mesorectum" in regions:
            found["mesorectum"] = turned.back(compartment.mesorectum()) & ~found["rectum"] | kept["mesorectum"]
    return {region: carry_mask(near.with_array(found[region]), image.grid) for region in regions}


class _Turned:
    """Views of arrays with another axis first."""

    def __init__(self, axis: int, spacing: Floats) -> None:
        self._axis = axis
        self.spacing = np.array([spacing[axis], *np.delete(spacing, axis)])

    def __call__(self, array: NDArray) -> NDArray:
        return np.moveaxis(array, self._axis, 0)

    def back(self, array: NDArray) -> NDArray:
        return np.moveaxis(array, 0, self._axis)


def _require_sensible(near: Volume, drawn: Mapping[str, Volume]) -> None:
    if sorted(near.grid.shape)[1] < 4:
        raise InputError("The image is too small to follow anything in; give the scan that the marks were drawn on.")
    for region, mask in drawn.items():
        if (span := _extent_mm(mask.array, mask.grid.spacing).max()) > MAX_SPAN_MM:
            raise InputError(
                f"The marks for the {region} span {span:.0f} mm and the limit is {MAX_SPAN_MM:.0f}; "
                "erase stray marks, or correct the image's voxel size."
            )


def _extent_mm(mask: Mask, spacing: Floats) -> Floats:
    return np.array([span.stop - span.start for span in bounding_box(mask) or (slice(0, 0),) * 3]) * spacing


def _signal(values: NDArray) -> Field:
    """From 0 for no signal to about 1, even in an image that was normalised to have negative values."""
    finite = np.isfinite(values)
    low, high = np.percentile(values[finite][::3], (0.1, 99.9)).tolist() if finite.any() else (0, 0)
    if low == high:
        raise InputError("The image is blank around the marks; give the scan that they were drawn on.")
    low = min(low, 0)
    return np.clip((np.where(finite, values, low) - low) / (high - low), 0, 2).astype(np.float32)


def _axis_across_rectum(grid: Grid, marks: Mapping[str, Mask]) -> int:
    """The slice axis, unless this is a sagittal or coronal stack with the marks running along its slices."""
    if head_foot_axis(grid) == 0 or fascia_outlines(marks["mesorectum"], marks["tumour"], grid.spacing[1:]):
        return 0
    extent = _extent_mm(marks["rectum"] | marks["mesorectum"], grid.spacing)
    return int(extent.argmax()) if extent.max() > 2 * extent[0] else 0


def _drawing_axis(marks: Mask) -> int:
    """The slice axis, unless the marks lie on separate planes of another view."""
    for axis in (1, 2):
        planes = marked_slices(np.moveaxis(marks, axis, 0))
        if len(marked_slices(marks)) > 2 and 1 not in np.diff(planes):
            return axis
    return 0


def _tumour(image: Volume, other_images: Mapping[str, Volume], marks: Mask, barred: Mask) -> Mask:
    box = box_around(marks, REACH_MM / image.grid.spacing)
    image, turned = crop(image, box), _Turned(_drawing_axis(marks), image.grid.spacing)
    images = [
        image.array,
        *(_beside(other, name, image.with_array(marks[box])) for name, other in other_images.items()),
    ]
    tumour = np.zeros_like(marks)
    tumour[box] = turned.back(
        complete_tumour(list(map(turned, images)), turned.spacing, turned(marks[box]), turned((barred & ~marks)[box]))
    )
    return tumour


def _beside(other: Volume, name: str, marks: Volume) -> Field:
    """Another image on the marks' grid, with NaN where it does not reach."""
    finite = np.isfinite(other.array)
    seen = resample(other.with_array(finite.astype(np.float32)), marks.grid).array > 0.99
    if seen[marks.array].mean() < 0.5:
        raise InputError(
            f"Most of the tumour's marks lie outside {name}; give one from the same visit, or leave it out."
        )
    values = resample(other.with_array(np.where(finite, other.array, 0).astype(np.float32)), marks.grid).array
    return np.where(seen, values / max(float(np.abs(values).max()), 1e-30), np.float32("nan"))


def _apart(rectum: Mask, tumour: Mask) -> Mask:
    """The rectum's marks that the tumour keeps out of. One filled in over most of it is meant to hold it."""
    holds = 2 * (rectum & tumour).sum(axis=(1, 2), keepdims=True) > tumour.sum(axis=(1, 2), keepdims=True)
    return np.asarray(rectum & ~holds)
