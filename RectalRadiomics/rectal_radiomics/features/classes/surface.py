"""The mesh that runs halfway between a mask's voxels and their outside neighbours. Masks come padded."""

from functools import cache
from math import prod

import numpy as np
from numpy.typing import NDArray

from rectal_radiomics.features.classes.cubes import triangles
from rectal_radiomics.features.distributions import Floats
from rectal_radiomics.features.texture.counting import where_true
from rectal_radiomics.imaging.grids import indices_of

_ANGLES = 12
_DIRECTIONS = np.stack([np.cos(np.arange(_ANGLES) * np.pi / _ANGLES), np.sin(np.arange(_ANGLES) * np.pi / _ANGLES)], 1)
_ROWS = 128


def _patterns(mask: NDArray[np.bool_]) -> NDArray[np.uint8]:
    """For each square or cube of neighbouring voxels, a bit per corner in row-major order."""
    patterns = mask.view(np.uint8)
    for bits, axis in zip((1, 2, 4), reversed(range(mask.ndim)), strict=False):
        turned = patterns.swapaxes(axis, 0)
        patterns = (turned[:-1] + turned[1:] * np.uint8(1 << bits)).swapaxes(0, axis)
    return patterns


def squares(mask: NDArray[np.bool_], spacing: Floats) -> tuple[float, float]:
    """Area and perimeter by marching squares. Pixels that touch only at a corner stay apart."""
    count = np.bincount(_patterns(mask).ravel(), minlength=16)
    cut_off = count[[1, 2, 4, 8]].sum() + 2 * count[[6, 9]].sum()
    cut_out = count[[7, 11, 13, 14]].sum()
    along_rows, along_columns = count[[3, 12]].sum(), count[[5, 10]].sum()
    area = cut_off / 8 + (along_rows + along_columns) / 2 + cut_out * 7 / 8 + count[15]
    perimeter = (cut_off + cut_out) * np.hypot(*spacing) / 2 + along_rows * spacing[1] + along_columns * spacing[0]
    return float(area * spacing.prod()), float(perimeter)


def cubes(mask: NDArray[np.bool_], spacing: Floats) -> tuple[float, float]:
    """Volume and surface area by marching cubes, from how often and where each kind of cube occurs."""
    patterns = _patterns(mask)
    crossed = np.flatnonzero(patterns + np.uint8(1) > 1)  # neither all outside nor all inside
    found = patterns.ravel().take(crossed).astype(np.intp)
    places = np.transpose([np.bincount(found, index, 256) for index in indices_of(crossed, patterns.shape)])
    pattern, corners = triangles()
    count = np.bincount(found, minlength=256).take(pattern)
    normals = _unit_normals() * (spacing.prod() / spacing)
    volume = np.vecdot((count[:, None] * corners[:, 0] + places.take(pattern, axis=0)) * spacing, normals).sum() / 3
    return float(volume), float(count @ np.sqrt(normals**2 @ np.ones(3)))


@cache
def _unit_normals() -> Floats:
    """Of each triangle in a unit cube, as long as its area."""
    a, b, c = triangles()[1].transpose(1, 0, 2)
    return np.asarray(np.cross(b - a, c - a) / 2, float)


class Vertices:
    """The mesh's vertices. One that lies between two others on a grid line cannot end a diameter."""

    def __init__(self, mask: NDArray[np.bool_], spacing: Floats) -> None:
        flat, parts = mask.ravel(), []
        for axis in range(mask.ndim):
            stride = prod(mask.shape[axis + 1 :])
            half_steps = 2 * indices_of(where_true(flat[:-stride] != flat[stride:]), mask.shape)
            half_steps[axis] += 1
            parts.append(half_steps)
        self._half_steps = np.concatenate(parts, axis=1)
        self._scale = spacing[:, None] / 2
        self._ends = [self._ends_of_lines(axis, 2 * max(mask.shape)) for axis in range(mask.ndim)]

    def _ends_of_lines(self, axis: int, size: int) -> NDArray[np.bool_]:
        place = self._half_steps[axis].astype(np.int32)
        line = self._half_steps[axis - 1]
        if len(self._half_steps) == 3:
            line = line * size + self._half_steps[axis - 2]
        first, last = np.full(line.max() + 1, size, np.int32), np.zeros(line.max() + 1, np.int32)
        np.minimum.at(first, line, place)
        np.maximum.at(last, line, place)
        return np.asarray((place == first.take(line)) | (place == last.take(line)))

    def outermost(self) -> Floats:
        """A few of the vertices, which include all of their convex hull's."""
        chosen = np.flatnonzero(np.logical_and.reduce(self._ends))
        return np.asarray(self._half_steps.take(chosen, axis=1) * self._scale).T

    def diameter(self) -> float:
        points = self.outermost().T
        points = points - (points.max(axis=1) + points.min(axis=1))[:, None] / 2
        squares = (points * points).sum(axis=0)
        order = np.argsort(-squares)
        points, squares = points.take(order, axis=1), squares.take(order)
        # The product of a row and a column is a squared distance.
        ones = np.ones_like(squares)
        rows, columns = np.vstack([-2 * points, squares, ones]).T, np.vstack([points, ones, squares])
        radii, longest = np.sqrt(squares), 0.0
        for start in range(0, len(rows), _ROWS):
            # Two points are no further apart than their radii together, so those near the centre drop out.
            stop = np.count_nonzero(radii + radii[start] > longest)
            if stop <= start:
                break
            longest = max(longest, max((rows[start : start + _ROWS] @ columns[:, start:stop]).max(), 0) ** 0.5)
        return float(longest)

    def diameter_within_planes(self, axis: int) -> float:
        """The longest distance between two vertices that lie in one plane across this axis."""
        chosen = np.flatnonzero(self._ends[axis - 1] & self._ends[axis - 2])
        chosen = chosen.take(np.argsort(self._half_steps[axis].take(chosen).astype(np.uint16), kind="stable"))
        half_steps = self._half_steps.take(chosen, axis=1)
        planes, points = half_steps[axis], (half_steps * self._scale)[[axis - 1, axis - 2]]
        starts = np.flatnonzero(np.concatenate([[True], planes[1:] != planes[:-1]]))
        # A plane's diameter is hardly more than its greatest width in some directions, which rules out most planes.
        heights = _DIRECTIONS @ points
        widths = (np.maximum.reduceat(heights, starts, 1) - np.minimum.reduceat(heights, starts, 1)).max(axis=0)
        stops, longest = [*starts[1:], planes.size], 0.0
        for plane in np.flatnonzero(widths >= widths.max() * np.cos(np.pi / _ANGLES / 2) - 1e-9):
            y, x = points[:, starts[plane] : stops[plane]]
            longest = max(longest, ((y[:, None] - y) ** 2 + (x[:, None] - x) ** 2).max())
        return float(np.sqrt(longest))
