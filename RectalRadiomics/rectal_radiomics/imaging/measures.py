"""The sizes of a contour that clinicians quote."""

import numpy as np

from rectal_radiomics.imaging.grids import bounding_box, head_foot_axis
from rectal_radiomics.imaging.volume import Volume


def volume_ml(mask: Volume) -> float:
    """The volume of the mask's voxels."""
    return int(np.count_nonzero(mask.array)) * mask.grid.voxel_ml


def length_cm(mask: Volume) -> float:
    """The extent along the grid axis nearest head-foot, from the first voxel's near face to the last one's far face."""
    box, axis = bounding_box(mask.array), head_foot_axis(mask.grid)
    return float((box[axis].stop - box[axis].start) * mask.grid.spacing[axis] / 10) if box else 0.0
