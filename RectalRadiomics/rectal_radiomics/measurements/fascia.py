"""The shortest distance from the tumour to the mesorectal fascia, which is the mesorectum's outer edge."""

import numpy as np

from rectal_radiomics.imaging.grids import occupied_slices
from rectal_radiomics.imaging.morphology import Mask, filled, largest_parts
from rectal_radiomics.measurements.measurement import Measurement, NotMeasurableError
from rectal_radiomics.measurements.nearest import gaps_to_surface
from rectal_radiomics.measurements.slices import Floats, Slices, as_line, least, outlines_of

_LEAST_SOLIDITY = 0.8
_TURN = 2 * np.pi / 64
_DIRECTIONS = np.array([np.cos(np.arange(64) * _TURN), np.sin(np.arange(64) * _TURN)])


def fascia_distance(slices: Slices, tumour_outlines: dict[int, Floats]) -> Measurement:
    drawn = occupied_slices(slices.mesorectum)
    if not drawn:
        raise NotMeasurableError("the mesorectum is not contoured at the tumour.")
    if not set(slices.with_tumour) <= set(drawn):
        raise NotMeasurableError("the mesorectum is not contoured on every slice of the tumour.")

    within = filled(slices.mesorectum | slices.rectum | slices.tumour)
    largest = largest_parts(within)
    outlines = {k: points for k, points in outlines_of(within).items() if k in drawn and _is_closed(largest[k])}
    if not set(slices.with_tumour) <= set(outlines):
        raise NotMeasurableError("the mesorectum does not close round the bowel; contour the rectum too.")

    gaps = gaps_to_surface(slices, outlines, tumour_outlines, only_least=True)
    distances = gaps.lengths
    closest = int(np.argmin(distances))
    line = as_line([gaps.starts[closest], gaps.ends[closest]])
    if distances[closest] < slices.pixel_mm / 4:  # They touch.
        return Measurement("fascia_distance", 0.0, line)
    return Measurement("fascia_distance", least(distances, slices.pixel_mm), line)


def _is_closed(part: Mask) -> bool:
    """Fat that does not close round the bowel has an inner edge too, which would pass for the fascia."""
    flat = part.ravel()
    row_ends = np.transpose(np.divmod(np.flatnonzero(flat[1:] != flat[:-1]), part.shape[1]))
    # The area of the convex hull, from how far the part reaches in each direction.
    reach = (row_ends @ _DIRECTIONS).max(axis=0) + np.abs(_DIRECTIONS[0]) / 2
    hull = reach @ (np.roll(reach, 1) - np.cos(_TURN) * reach) / np.sin(_TURN)
    return bool(np.count_nonzero(part) >= _LEAST_SOLIDITY * hull)
