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
    outlines = {}
    for k in drawn:
        # Fat that does not close round the bowel has an inner edge too, which would pass for the fascia.
        if _solidity(largest_part(within[k])) >= _LEAST_SOLIDITY:
            outlines[k] = outline(within[k])
        elif k in slices.with_tumour:
            raise NotMeasurableError("the mesorectum does not close round the bowel; contour the rectum too.")

    fascia = surface(slices, outlines)
    tree = KDTree(fascia, balanced_tree=False)
    # A sample bounds the answer, which spares the search round all the points that lie far from the fascia.
    bound = tree.query(tumour_edge[::32])[0].min() + slices.pixel_mm
    distances, nearest = tree.query(tumour_edge, distance_upper_bound=bound)
    closest = int(np.argmin(distances))
    line = as_line([tumour_edge[closest], fascia[nearest[closest]]])
    if distances[closest] < slices.pixel_mm / 4:  # They touch.
        return Measurement("fascia_distance", 0.0, line)
    return Measurement("fascia_distance", least(distances, slices.pixel_mm), line)


def _solidity(plane: Mask) -> float:
    """A shape's area as a share of its convex hull's."""
    row_ends = np.argwhere(plane[:, 1:] != plane[:, :-1])
    half_a_row = np.array([0.5, 0])
    corners = np.concatenate([row_ends - half_a_row, row_ends + half_a_row])
    return float(np.count_nonzero(plane) / ConvexHull(corners).volume)
