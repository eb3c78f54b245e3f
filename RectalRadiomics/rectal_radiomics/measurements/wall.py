"""The rectum's outer wall, carried across the tumour as a reader does, and the tumour's depth beyond it."""

from dataclasses import dataclass

import numpy as np

from rectal_radiomics.imaging.grids import occupied_slices
from rectal_radiomics.imaging.morphology import Mask, filled, grown, largest_parts
from rectal_radiomics.measurements.measurement import Measurement, NotMeasurableError
from rectal_radiomics.measurements.nearest import gaps_to_surface
from rectal_radiomics.measurements.oval import oval_through
from rectal_radiomics.measurements.slices import Floats, Slices, as_line, least, outlines_of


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
    inside = _bowel(slices)
    drawn_through = _drawn_through(slices)
    if drawn_through:
        inside[drawn_through] = filled(slices.rectum[drawn_through])
    clear_of_tumour = ~grown(slices.tumour, (1, 2))
    outlines = {}
    for k, points in outlines_of(inside).items():
        seen = _lie_within(clear_of_tumour[k], points)
        if k in drawn_through or seen.all():
            outlines[k] = points
            continue
        bridged = oval_through(points[seen] * slices.grid.spacing[1:])
        if bridged is not None:
            outlines[k] = bridged.points / slices.grid.spacing[1:]
            inside[k] = bridged.covers(inside.shape[1:], slices.grid.spacing[1:])
    return Wall(inside, outlines)


def depth_beyond_wall(slices: Slices, wall: Wall, tumour_outlines: dict[int, Floats]) -> Measurement:
    if not set(tumour_outlines) <= set(wall.outlines):
        raise NotMeasurableError(
            "the tumour hides over half of the wall; draw the rectum through it, as an overlapping segment."
        )
    beyond = {k: points[_lie_within(~wall.inside[k], points)] for k, points in tumour_outlines.items()}
    if not any(map(len, beyond.values())):
        return Measurement("depth_beyond_wall", 0.0)
    gaps = gaps_to_surface(slices, wall.outlines, beyond)
    depths = gaps.lengths
    deepest = int(np.argmax(depths))
    line = as_line([gaps.starts[deepest], gaps.ends[deepest]])
    return Measurement("depth_beyond_wall", -least(-depths, slices.pixel_mm), line)


def _lie_within(plane: Mask, points: Floats) -> Mask:
    """Each point of an outline lies between two pixels, and both must be in the mask."""
    before, after = np.floor(points).astype(int), np.ceil(points).astype(int)
    return np.asarray(plane[tuple(before.T)] & plane[tuple(after.T)])


def _bowel(slices: Slices) -> Mask:
    """The rectum with its tumour: as drawn, or else the hole in the mesorectum."""
    rectum = slices.rectum
    if not rectum.any():
        rectum = filled(slices.mesorectum | slices.tumour) & ~slices.mesorectum & ~slices.tumour
    drawn = occupied_slices(rectum)
    if not drawn:
        raise NotMeasurableError("neither the rectum nor a closed ring of mesorectum is contoured at the tumour.")
    bowel = largest_parts(filled(rectum | slices.tumour))  # A node in the fat is not the bowel.
    for k in slices.with_tumour:
        # Only a tumour that fills the whole bowel can do without any rectum beside it.
        if not (bowel[k] & rectum[k]).any() and not drawn[0] < k < drawn[-1]:
            raise NotMeasurableError("the rectum is not contoured on every slice of the tumour.")
    return bowel


def _drawn_through(slices: Slices) -> list[int]:
    """The slices of a rectum that is drawn through the tumour, and so says where the wall is."""
    if (slices.rectum & slices.tumour).any() and (slices.tumour & ~grown(filled(slices.rectum), (1, 2))).any():
        return occupied_slices(slices.rectum)
    return []
