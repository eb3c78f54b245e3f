"""Whether the image holds tissue where a contour lies: not air, and not a value that stands for no value."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rectal_radiomics.cohort.gate.contents import (
    ANATOMICAL,
    enclosed_by,
    file_behind,
    percentile,
    place_in,
    sample_of,
    sample_of_image,
    values_in,
)
from rectal_radiomics.cohort.gate.kinds import doubt
from rectal_radiomics.cohort.gate.roles import TUMOUR_ADC
from rectal_radiomics.findings import Finding
from rectal_radiomics.imaging.grids import slice_axis
from rectal_radiomics.imaging.scan import Scan
from rectal_radiomics.imaging.volume import Volume

OUTSIDE_SHARE = 0.15
PADDED_SHARE = 0.03

_AIR = 0.08
_NO_SIGNAL = 0.04
"""Shares of the image's brightest tissue. Fibrosis can be as dark as air, but it lies within the body."""
_MOSTLY_CLIPPED = 0.25
_SATURATED = 4095
_FEWEST_VOXELS = 20


def judge_signal(scan: Scan, region: str, name: str, image: Volume, mask: Volume) -> Iterator[Finding]:
    """``mask`` is the region on the grid of ``image``, which the cohort table calls ``name``."""
    values = sample_of(values_in(image, mask))
    if not values.size:
        return
    about = {"region": region, "sequence": name, "file": file_behind(scan, name)}
    finding = None
    if name in (*ANATOMICAL, "dce"):
        finding = _outside_body(image, mask, values, about)
    finding = finding or _padding(image, mask, values, about)
    if name == "adc":
        finding = finding or _implausible_adc(image, mask, values, about)
    if finding:
        yield finding


def _outside_body(image: Volume, mask: Volume, values: NDArray[np.float64], about: dict[str, Any]) -> Finding | None:
    everywhere = sample_of_image(image)
    darkest = min(percentile(everywhere, 1), 0)
    span = percentile(everywhere, 99) - darkest
    if not percentile(values, 100 * OUTSIDE_SHARE) < darkest + _AIR * span:
        return None
    where = f"{about['region']} on {about['sequence']}"
    remedy = "check that it was drawn on this image, and that neither was flipped or shifted."
    outside = _beyond_skin(image, mask, darkest + _AIR * span)
    share = outside.array.sum() / mask.array.sum()
    if share > OUTSIDE_SHARE:
        cause = f"{share:.0%} of the {where} lies in the air outside the body"
        return doubt("outside-body", cause, remedy, place=place_in(outside), **about)
    if about["sequence"] in ANATOMICAL and values.size > 100 and 0 < percentile(values, 75) < _NO_SIGNAL * span:
        return doubt("outside-body", f"The {where} has no more signal than air", remedy, place=place_in(mask), **about)
    return None


def _beyond_skin(image: Volume, mask: Volume, air: float) -> Volume:
    """The part of a mask from which a straight line leaves the slice without meeting tissue."""
    axis = slice_axis(image.grid)
    inside = np.moveaxis(mask.array, axis, 0)
    drawn = inside.any(axis=(1, 2))
    bright = np.moveaxis(image.array, axis, 0)[drawn] > air
    tissue = bright.copy()
    for across in (1, 2):  # Noise lifts single pixels over the threshold, and tissue lifts their neighbours too.
        tissue &= np.roll(bright, 1, across) & np.roll(bright, -1, across)
    outside = np.zeros_like(inside)
    outside[drawn] = inside[drawn] & ~bright & ~enclosed_by(tissue)
    return mask.with_array(np.moveaxis(outside, 0, axis))


def _padding(image: Volume, mask: Volume, values: NDArray[np.float64], about: dict[str, Any]) -> Finding | None:
    for value in (values[0], values[-1]):
        repeats = int((values == value).sum())
        if repeats < max(PADDED_SHARE * values.size, _FEWEST_VOXELS) or not _is_filler(value, image):
            continue
        share = repeats / values.size
        padded = mask.with_array(mask.array & (image.array == value))
        if share < _MOSTLY_CLIPPED and _is_clipped_noise(values, value) and _is_scattered(padded):
            continue
        cause = f"{share:.0%} of the {about['region']} on {about['sequence']} is exactly {value:g}, which is no signal"
        remedy = "give the image without masking or padding, or trim the contour."
        if about["sequence"] == "adc":
            remedy = "give the DWI, so that ADC is computed everywhere, or draw a contour on the ADC map."
        return doubt("padding", cause, remedy, place=place_in(padded), **about)
    return None


def _is_clipped_noise(values: NDArray[np.float64], end: float) -> bool:
    """Noise that reaches the end of the scale also comes near it. Filler stands alone."""
    distances = np.abs(values[values != end] - end)
    near = np.count_nonzero(distances < np.median(distances) / 2)
    return near > (values.size - distances.size) / 2


def _is_scattered(mask: Volume) -> bool:
    """Whether a mask's voxels mostly lack a neighbour in it, along the axis where they have most."""
    turned = [np.moveaxis(mask.array, axis, 0) for axis in range(3)]
    touching = max(np.count_nonzero(array[1:] & array[:-1]) for array in turned)
    return bool(touching < 0.6 * np.count_nonzero(mask.array))


def _is_filler(value: float, image: Volume) -> bool:
    """Scanners and resamplers fill with zero, or with an end of the number range."""
    everywhere = sample_of_image(image)
    if value <= 0:
        return value <= percentile(everywhere, 0.5) or (value == 0 and percentile(everywhere, 25) >= 0)
    return value >= max(_SATURATED, percentile(everywhere, 100))


def _implausible_adc(image: Volume, mask: Volume, values: NDArray[np.float64], about: dict[str, Any]) -> Finding | None:
    median = percentile(values, 50)
    lowest, highest = map(float, TUMOUR_ADC)
    if image.source.sequence == "adc":  # A map that is surely ADC falls lower where the diffusion signal is noise.
        lowest /= 2
    if values.size < _FEWEST_VOXELS or lowest <= median <= highest:
        return None
    cause = f"The tumour's median ADC is {median:.0f}e-6 mm2/s, which no tumour has"
    return doubt("implausible", cause, "check that this is the ADC map, and aligned.", place=place_in(mask), **about)
