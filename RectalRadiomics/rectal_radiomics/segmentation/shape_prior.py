"""The shape that outlines on a few slices suggest, before the image is consulted."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

from rectal_radiomics.segmentation.arrays import Field, Floats, Mask, along_axes, linear_weights, signed_depth

_PULL_POWER = 0.3
"""How much more a large outline says of the body's position than a small one."""


def spline_weights(targets: ArrayLike, knots: ArrayLike) -> Floats:
    """A row for each target, which follows a natural cubic spline through values at the knots.

    Knots much closer than the widest gap are smoothed over, since their difference is mostly the drawing hand's.
    """
    knots = np.asarray(knots, float)
    if len(knots) == 1:
        return np.ones((np.size(targets), 1))
    scale = np.diff(knots).max()

    def basis(at: ArrayLike) -> Floats:
        offsets = np.subtract.outer(at, knots) / scale
        return np.column_stack([np.abs(offsets) ** 3, np.ones(len(offsets)), offsets[:, 0]])

    count = len(knots)
    system = np.zeros((count + 2, count + 2))
    system[:count] = basis(knots) + 0.03 * np.eye(count, count + 2)
    system[count:, :count] = system[:count, count:].T
    return np.asarray(basis(targets) @ np.linalg.inv(system)[:, :count])


def expected_depth(outlines: Mapping[int, Mask], slices: int, pixel_mm: float, roundness: float) -> Field:
    """The depth inside a rounded body through the outlines, for every slice.

    Area, position and form are interpolated separately. Blending the outlines directly would give cones.
    """
    knots = sorted(outlines)
    depths = [signed_depth(outlines[k], pixel_mm) for k in knots]
    areas = np.array([outlines[k].sum() for k in knots], float)
    centres = np.array([np.argwhere(outlines[k]).mean(axis=0) for k in knots])
    every = np.arange(slices)
    nearness = linear_weights(np.interp(every, knots, range(len(knots))), len(knots))
    between = nearness @ areas
    bulge = spline_weights(every, knots) @ areas - between
    rounded = np.clip(between + roundness * bulge, 0, 2 * between + areas.max() / 2)
    inner = (every >= knots[0]) & (every <= knots[-1])
    wanted = np.where(inner, np.maximum(rounded, 0.8 * between), np.minimum(rounded, between))

    shape = depths[0].shape
    expected = np.empty((slices, *shape), np.float32)
    for k in np.setdiff1d(every, knots):
        if not inner[k] and k and not inner[k - 1] and wanted[k] == wanted[k - 1]:
            expected[k] = expected[k - 1]
            continue
        # A small outline at a tip says little about the body's form, and its position is mostly chance.
        shares, pull = nearness[k] * areas, nearness[k] * areas**_PULL_POWER
        centre = pull @ centres / pull.sum()
        blend = sum(shares[n] * _shifted(depths[n], centre - centres[n]) for n in np.flatnonzero(shares))
        rank = int(np.clip(expected[k].size - max(wanted[k], 1), 0, expected[k].size - 1))
        expected[k] = signed_depth(blend >= np.partition(np.ravel(blend), rank)[rank], pixel_mm)
    expected[knots] = depths
    return expected


def _shifted(plane: Field, steps: Floats) -> Field:
    return along_axes(
        plane, [linear_weights(np.arange(n) - step, n) for n, step in zip(plane.shape, steps, strict=True)]
    )
