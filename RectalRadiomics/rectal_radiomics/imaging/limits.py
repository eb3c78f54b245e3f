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

_FINEST_MM, _FURTHEST_MM = 1e-4, 1e6
"""Numbers beyond these come from a damaged header, and would overflow what is computed from them."""


def require_size(sizes: Iterable[int], name: str) -> None:
    """Refuse, from the header alone, an image that would exhaust the memory."""
    voxels = math.prod(sizes)
    if voxels > MAX_VOXELS:
        cause = f"{name} has {voxels:,} voxels and the limit is {MAX_VOXELS:,}"
        raise InputError(cause, "crop it or keep fewer phases.", kind="unreadable")


def squared(grid: Grid, name: str) -> Grid:
    """The grid with exactly perpendicular axes. Rounding is mended, and true shear is refused."""
    if not (np.abs(grid.affine) < _FURTHEST_MM).all() or grid.spacing.min() < _FINEST_MM:
        cause = f"{name} has no valid voxel size or position in its header"
        raise InputError(cause, "export it again.", kind="damaged")
    shear = float(np.abs(grid.directions.T @ grid.directions - np.eye(3)).max())
    if shear > MAX_SHEAR:
        raise InputError(
            f"The axes of {name} are {math.degrees(math.asin(min(shear, 1))):.1f} degrees from perpendicular",
            "resample it to a rectangular grid (in Slicer, Crop Volume).",
            kind="unreadable",
        )
    if shear < 1e-5:
        return grid
    left, _, right = np.linalg.svd(grid.directions)
    affine = grid.affine.copy()
    affine[:3, :3] = left @ right * grid.spacing
    return Grid(grid.shape, affine)
