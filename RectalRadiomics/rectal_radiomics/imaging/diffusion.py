"""ADC: in one unit, and from diffusion-weighted images."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from rectal_radiomics.errors import InputError
from rectal_radiomics.imaging.grids import resample
from rectal_radiomics.imaging.volume import Frames, Volume

UNITS = {"1e-6 mm2/s": 1.0, "1e-3 mm2/s": 1e3, "mm2/s": 1e6}

_LEAST_PEAK, _GREATEST_MEDIAN = 400, 3500
"""In 1e-6 mm2/s. A pelvis has tissue above the first, even in a map of mostly noise; the second exceeds water."""

_SAMPLE = 20_000


def standard_adc(adc: Volume, name: str) -> Volume:
    """A map in 1e-6 mm2/s, whichever of the usual units it was stored in."""
    median, peak = _median_and_peak(adc)
    factor = next((factor for factor in UNITS.values() if peak * factor >= _LEAST_PEAK), 0)
    if not factor or median * factor > _GREATEST_MEDIAN or (factor > 1 and adc.array.dtype.kind != "f"):
        raise InputError(
            f"{name} has typical values of {median:.3g}, which is no ADC in any of {', '.join(UNITS)}",
            "give the scanner's ADC map with its scaling, or the DWI.",
        )
    if adc.array.dtype.kind != "f":
        return adc
    # Rounding undoes single precision's error, which would move whole values across the edges of bins.
    return adc.with_array(np.round(adc.array.astype(np.float64) * factor, 2).astype(np.float32))


def highest_b(dwi: Frames) -> Volume:
    """The most strongly weighted image, which is the darkest where no b-values are known."""
    if dwi.b_values:
        return _by_b_value(dwi)[max(dwi.b_values)]
    return min(dwi.volumes, key=_brightness)


def compute_adc(dwi: Frames, name: str) -> Volume:
    """ADC in 1e-6 mm2/s, by least squares on the logarithm of the signal.

    A signal of zero has no logarithm and is left out. ADC is 0 where that leaves one b-value, or where signal rises.
    """
    images = _by_b_value(dwi)
    if len(images) < 2:
        raise InputError(
            f"ADC needs two different b-values and {name} records {len(images) or 'none'}",
            "type one for each volume in the column b_values, or give the ADC map.",
        )
    _require_decay(images, name)
    first = next(iter(images.values()))
    n, sum_b, sum_bb, sum_log, sum_b_log = np.zeros((5, *first.grid.shape))
    for b, image in images.items():
        signal = resample(image, first.grid).array
        measured = np.isfinite(signal) & (signal > 0)
        log = np.log(np.where(measured, signal, 1), dtype=np.float64)
        n += measured
        sum_b += b * measured
        sum_bb += b * b * measured
        sum_log += log
        sum_b_log += b * log
    adc = np.divide(sum_b * sum_log - n * sum_b_log, n * sum_bb - sum_b**2, out=np.zeros_like(n), where=n > 1)
    fitted = first.with_array(np.round(np.maximum(adc, 0) * 1e6, 2).astype(np.float32))
    median, peak = _median_and_peak(fitted)
    if peak < _LEAST_PEAK or median > _GREATEST_MEDIAN:
        raise InputError(
            f"The ADC computed from {name} is typically {median:.0f}e-6 mm2/s, which no tissue has",
            "check its b-values, which are in s/mm2.",
        )
    return fitted


def _median_and_peak(adc: Volume) -> tuple[float, float]:
    """Of the positive voxels; in a large map, of an even sample of them."""
    values = adc.array[np.isfinite(adc.array) & (adc.array > 0)]
    if not values.size:
        return 0.0, 0.0
    sample = np.sort(values[:: 1 + values.size // _SAMPLE])
    return float(sample[len(sample) // 2]), float(sample[round(0.995 * (len(sample) - 1))])


def _by_b_value(dwi: Frames) -> dict[float, Volume]:
    """One image for each b-value, lowest first."""
    directions = defaultdict(list)
    for b_value, volume in zip(dwi.b_values, dwi.volumes, strict=False):  # There may be no b-values.
        directions[b_value].append(volume)
    return {b_value: _trace(directions[b_value]) for b_value in sorted(directions)}


def _trace(volumes: Sequence[Volume]) -> Volume:
    """The geometric mean over gradient directions, as scanners form their trace image."""
    if len(volumes) == 1:
        return volumes[0]
    product = np.ones(volumes[0].grid.shape, np.float32)
    for volume in volumes:
        product *= np.maximum(resample(volume, volumes[0].grid).array, 0).astype(np.float32) ** (1 / len(volumes))
    return volumes[0].with_array(product)


def _require_decay(images: dict[float, Volume], name: str) -> None:
    for (low, brighter), (high, darker) in pairwise(images.items()):
        if _brightness(darker) > 1.02 * _brightness(brighter):
            raise InputError(
                f"In {name} the image at b = {high:g} is brighter than that at b = {low:g}",
                "give the b-values in the order of the volumes, all from one acquisition.",
            )


def _brightness(volume: Volume) -> float:
    return float(np.nanmean(volume.array))
