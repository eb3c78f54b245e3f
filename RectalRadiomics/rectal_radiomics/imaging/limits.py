"""What every image must satisfy before its voxels are read."""

import math
from collections.abc import Iterable

import numpy as np

from rectal_radiomics.errors import InputError
from rectal_radiomics.imaging.volume import Grid

MAX_VOXELS = 1_000_000_000
"""In one file or series, all phases together. A hundred DCE phases of 320 x 320 x 80 fit."""

MAX_SHEAR = 0.005
"""The cosine between two axes. Rounding a header to three decimals stays below it."""


def require_size(sizes: Iterable[int], name: str) -> None:
    """Refuse, from the header alone, an image that would exhaust the memory."""
    voxels = math.prod(sizes)
    if voxels > MAX_VOXELS:
        raise InputError(f"{name} has {voxels:,} voxels and the limit is {MAX_VOXELS:,}; crop it or keep fewer phases.")


def squared(grid: Grid, name: str) -> Grid:
    """The grid with exactly perpendicular axes. Rounding is mended, and true shear is refused."""
    if not np.isfinite(grid.affine).all() or grid.spacing.min() <= 0:
        raise InputError(f"{name} has no valid voxel size or position in its header; export it again.")
    shear = float(np.abs(grid.directions.T @ grid.directions - np.eye(3)).max())
    if shear > MAX_SHEAR:
        raise InputError(
            f"The axes of {name} are {math.degrees(math.asin(min(shear, 1))):.1f} degrees from perpendicular; "
            "resample it to a rectangular grid (in Slicer, Crop Volume)."
        )
    if shear < 1e-5:
        return grid
    left, _, right = np.linalg.svd(grid.directions)
    affine = grid.affine.copy()
    affine[:3, :3] = left @ right * grid.spacing
    return Grid(grid.shape, affine)
