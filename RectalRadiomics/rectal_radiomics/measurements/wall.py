"""The rectum's outer wall, carried across the tumour as a reader does, and the tumour's depth beyond it."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage
from scipy.spatial import KDTree

from rectal_radiomics.measurements.measurement import Measurement, NotMeasurableError
from rectal_radiomics.measurements.oval import oval_through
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


@dataclass(frozen=True)
class Wall:
    """All that lies within the outer wall.

    Attributes:
        inside: Where the tumour hides the wall, this takes in the whole tumour.
        outlines: In pixels, on the slices where the wall is known.
    """

    inside: Mask
    outlines: dict[int, Floats]


def find_wall(slices: Slices) -> Wall:
    bowel = _bowel(slices)
    beside_tumour = ndimage.maximum_filter(slices.tumour, size=(1, 3, 3))
    # A rectum that is drawn through the tumour says where the wall is.
    through = (slices.rectum & slices.tumour).any() and _sticks_out(slices)
    inside = bowel.copy()
    outlines = {}
    for k in occupied(bowel):
        if through and slices.rectum[k].any():
            inside[k] = filled(slices.rectum[k : k + 1])[0]
        points = outline(inside[k])
        hidden = beside_tumour[k][tuple(np.rint(points).astype(int).T)]
        if (through and slices.rectum[k].any()) or not hidden.any():
            outlines[k] = points
            continue
        bridged = oval_through(points[~hidden] * slices.grid.spacing[1:])
        if bridged is not None:
            outlines[k] = bridged.points / slices.grid.spacing[1:]
            inside[k] = bridged.covers(bowel.shape[1:], slices.grid.spacing[1:])
    return Wall(inside, outlines)


def depth_beyond_wall(slices: Slices, wall: Wall, tumour_outlines: dict[int, Floats]) -> Measurement:
    if not set(tumour_outlines) <= set(wall.outlines):
        raise NotMeasurableError(
            "the tumour hides over half of the wall; draw the rectum through it, as an overlapping segment."
        )
    beyond = []
    for k, points in tumour_outlines.items():
        within = ndimage.map_coordinates(wall.inside[k], points.T, np.float32, order=1)
        beyond.append(slices.place(k, points[within == 0]))
    outside = np.concatenate(beyond)
    if not len(outside):
        return Measurement("depth_beyond_wall", 0.0)
    muscle = surface(slices, wall.outlines)
    depths, nearest = KDTree(muscle, balanced_tree=False).query(outside)
    deepest = int(np.argmax(depths))
    line = as_line([outside[deepest], muscle[nearest[deepest]]])
    return Measurement("depth_beyond_wall", -least(-depths, slices.pixel_mm), line)


def _bowel(slices: Slices) -> Mask:
    """The rectum with its tumour: as drawn, or else the hole in the mesorectum."""
    rectum = slices.rectum
    if not rectum.any():
        rectum = filled(slices.mesorectum | slices.tumour) & ~slices.mesorectum & ~slices.tumour
    drawn = occupied(rectum)
    if not drawn:
        raise NotMeasurableError("neither the rectum nor a closed ring of mesorectum is contoured at the tumour.")
    bowel = filled(rectum | slices.tumour)
    for k in occupied(bowel):
        bowel[k] = largest_part(bowel[k])  # A node in the fat is not the bowel.
        # Only a tumour that fills the whole bowel can do without any rectum beside it.
        if k in slices.with_tumour and not (bowel[k] & rectum[k]).any() and not drawn[0] < k < drawn[-1]:
            raise NotMeasurableError("the rectum is not contoured on every slice of the tumour.")
    return bowel


def _sticks_out(slices: Slices) -> bool:
    return bool((slices.tumour & ~ndimage.maximum_filter(filled(slices.rectum), size=(1, 3, 3))).any())
