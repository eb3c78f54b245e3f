"""pyradiomics' image types that change each voxel by itself, and its gradient."""

from collections.abc import Callable

import numpy as np

from rectal_radiomics.features.patch import Array, Patch
from rectal_radiomics.imaging.grids import Box

_FUNCTIONS: dict[str, Callable[[Array, float], Array]] = {
    "Square": lambda x, top: (1 / np.sqrt(top) * x) ** 2,
    "SquareRoot": lambda x, top: np.sign(x) * np.sqrt(np.abs(x) * top),
    "Logarithm": lambda x, top: np.sign(x) * np.log(np.abs(x) + 1) * (top / np.log(top + 1)),
    "Exponential": lambda x, top: np.exp(np.log(top) / top * x),
}
"""Each keeps the size of the image's largest value, ``top``."""

POINT_FILTERS = tuple(_FUNCTIONS)


def point_filtered(patch: Patch, box: Box, kind: str) -> Array:
    top = float(np.abs(patch.rescale(np.array([patch.raw.min(), patch.raw.max()])).astype(float)).max())
    values = patch.intensities(box).astype(float)
    if not top:
        return values
    return _FUNCTIONS[kind](values, top)


def gradient(patch: Patch, box: Box, use_spacing: bool) -> Array:
    """ITK's: central differences with the edge voxels repeated, rounded to single precision."""
    lines = [
        np.arange(span.start - 1, span.stop + 1).clip(0, size - 1)
        for span, size in zip(box, patch.raw.shape, strict=True)
    ]
    padded = patch.rescale(patch.raw[np.ix_(*lines)]).astype(float)
    squares = np.zeros(np.subtract(padded.shape, 2))
    for axis in (2, 1, 0):
        ahead, behind = [slice(1, -1)] * 3, [slice(1, -1)] * 3
        ahead[axis], behind[axis] = slice(2, None), slice(None, -2)
        scale = 0.5 / patch.grid.spacing[axis] if use_spacing else 0.5
        squares += (scale * padded[tuple(ahead)] - scale * padded[tuple(behind)]) ** 2
    return np.sqrt(squares).astype(np.float32)
