"""SimpleITK images that a program holds in memory, checked as a file would be."""

import numpy as np
import SimpleITK as sitk

from rectal_radiomics.errors import InputError
from rectal_radiomics.imaging.formats.itk import grid_of, voxels_by_frame
from rectal_radiomics.imaging.volume import Frames, Volume


def frames_from_sitk(image: sitk.Image, name: str) -> Frames:
    """The volumes of a 3D, 4D or vector image. ``name`` stands for it in messages."""
    if not isinstance(image, sitk.Image):
        raise InputError(f"{name} is of the type {type(image).__name__}", "give a SimpleITK image.", kind="unreadable")
    grid = grid_of(image, name)
    voxels = np.reshape(voxels_by_frame(image), (-1, *grid.shape))
    return Frames(tuple(Volume(frame, grid) for frame in voxels))
