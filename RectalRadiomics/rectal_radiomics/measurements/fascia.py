"""The shortest distance from the tumour to the mesorectal fascia, which is the mesorectum's outer edge."""

import numpy as np
from scipy.spatial import ConvexHull, KDTree

from rectal_radiomics.measurements.measurement import Measurement, NotMeasurableError
from rectal_radiomics.measurements.slices import (
    Floats,
    Mask,
    Slices,
    as_line,
    filled,
    largest_part,
    least,
    occupied,
    outline,
    surface,
)

_LEAST_SOLIDITY = 0.8


def fascia_distance(slices: Slices, tumour_edge: Floats) -> Measurement:
    drawn = occupied(slices.mesorectum)
    if not drawn:
        raise NotMeasurableError("the mesorectum is not contoured at the tumour.")
    if not set(slices.with_tumour) <= set(drawn):
        raise NotMeasurableError("the mesorectum is not contoured on every slice of the tumour.")

    within = filled(slices.mesorectum | slices.rectum | slices.tumour)
    if not all(_is_closed(within[k]) for k in slices.with_tumour):
        raise NotMeasurableError("the mesorectum does not close round the bowel; contour the rectum too.")
    outlines = {k: outline(within[k]) for k in slices.with_tumour}

    # A sample bounds the answer, which spares the slices and points that lie further away.
    sample = np.concatenate([slices.place(k, points[::8]) for k, points in outlines.items()])
    bound = KDTree(sample).query(tumour_edge[::16])[0].min() + slices.pixel_mm
    for k in set(drawn) - set(outlines):
        steps = np.abs(np.subtract(slices.with_tumour, k)).min()
        if (steps - 1) * slices.grid.spacing[0] < bound and _is_closed(within[k]):
            outlines[k] = outline(within[k])
    fascia = surface(slices, outlines)
    distances, nearest = KDTree(fascia, balanced_tree=False).query(tumour_edge, distance_upper_bound=bound)
    closest = int(np.argmin(distances))
    line = as_line([tumour_edge[closest], fascia[nearest[closest]]])
    if distances[closest] < slices.pixel_mm / 4:  # They touch.
        return Measurement("fascia_distance", 0.0, line)
    return Measurement("fascia_distance", least(distances, slices.pixel_mm), line)


def _is_closed(plane: Mask) -> bool:
    """Fat that does not close round the bowel has an inner edge too, which would pass for the fascia."""
    part = largest_part(plane)
    row_ends = np.argwhere(part[:, 1:] != part[:, :-1])
    half_a_row = np.array([0.5, 0])
    hull = ConvexHull(np.concatenate([row_ends - half_a_row, row_ends + half_a_row]))
    return bool(np.count_nonzero(part) >= _LEAST_SOLIDITY * hull.volume)
