"""The peritumoral ring: the mesorectum next to the tumour."""

import numpy as np

from rectal_radiomics.imaging.grids import bounding_box, widened
from rectal_radiomics.imaging.volume import Volume


def peritumoral_ring(tumour: Volume, mesorectum: Volume, millimetres: float) -> Volume:
    """The voxels of the mesorectum whose centres lie within that distance of a tumour voxel's. Both share a grid."""
    from scipy.ndimage import distance_transform_edt

    ring = np.zeros(tumour.array.shape, bool)
    box = bounding_box(tumour.array)
    if box is not None:
        spacing = np.round(tumour.grid.spacing, 5)  # a header's last digits must not decide a tie
        window = widened(box, np.ceil(millimetres / spacing), ring.shape)
        distances = distance_transform_edt(~tumour.array[window], spacing)
        ring[window] = mesorectum.array[window] & (distances > 0) & (distances <= millimetres + 1e-6)
    return mesorectum.with_array(ring)
