"""The mesh that runs halfway between a mask's voxels and their outside neighbours. Masks come padded."""

from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rectal_radiomics.features.distributions import Floats


def _patterns(mask: NDArray[np.bool_]) -> NDArray[np.uint8]:
    """For each square or cube of neighbouring voxels, a bit per corner in row-major order."""
    patterns = mask.view(np.uint8)
    for bits, axis in zip((1, 2, 4), reversed(range(mask.ndim)), strict=False):
        turned = np.moveaxis(patterns, axis, 0)
        patterns = np.moveaxis(turned[:-1] + turned[1:] * np.uint8(1 << bits), 0, axis)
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


@cache
def _triangles() -> tuple[NDArray[np.intp], Floats]:
    """The triangles of all 256 cubes, facing outwards, and the pattern that each belongs to."""
    from skimage.measure import marching_cubes

    corners = (np.arange(256)[:, None] >> np.arange(8) & 1).astype(bool)
    # pyradiomics meshes a cube whose corner (1, 1, 0) is inside as its complement, which settles the ambiguous faces.
    inverted = corners[:, 6]
    row = (corners ^ inverted[:, None]).reshape(512, 2, 2)
    points, faces, _, _ = marching_cubes(row.astype(np.float32), 0.5, method="lorensen")
    triangles = points[faces].astype(float)
    pattern, place = np.divmod(triangles[..., 0].mean(axis=1), 2)
    own = place < 1  # the others lie between two cubes of the row
    pattern, triangles = pattern[own].astype(np.intp), triangles[own]
    triangles[..., 0] -= 2 * pattern[:, None]
    return pattern, np.where(inverted[pattern, None, None], triangles, triangles[:, ::-1])


def cubes(mask: NDArray[np.bool_], spacing: Floats) -> tuple[float, float]:
    """Volume and surface area by marching cubes, from how often and where each kind of cube occurs."""
    patterns = _patterns(mask)
    crossed = np.flatnonzero((patterns != 0) & (patterns != 255))
    found = patterns.ravel()[crossed]
    places = np.transpose([np.bincount(found, index, 256) for index in np.unravel_index(crossed, patterns.shape)])
    pattern, triangles = _triangles()
    count = np.bincount(found, minlength=256)[pattern]
    a, b, c = (triangles * spacing).transpose(1, 0, 2)
    normals = np.cross(b - a, c - a) / 2
    volume = np.vecdot(count[:, None] * a + places[pattern] * spacing, normals).sum() / 3
    return float(volume), float(count @ np.linalg.norm(normals, axis=1))


class Vertices:
    """The mesh's vertices. One that lies between two others on a grid line cannot end a diameter."""

    def __init__(self, mask: NDArray[np.bool_], spacing: Floats) -> None:
        parts = []
        for axis in range(mask.ndim):
            changes = np.diff(mask, axis=axis)
            half_steps = 2 * np.array(np.unravel_index(np.flatnonzero(changes), changes.shape))
            half_steps[axis] += 1
            parts.append(half_steps)
        self._half_steps = np.concatenate(parts, axis=1)
        self._points = self._half_steps.T * spacing / 2
        self._ends = np.array([self._ends_of_lines(axis, 2 * max(mask.shape)) for axis in range(mask.ndim)])

    def _ends_of_lines(self, axis: int, size: int) -> NDArray[np.bool_]:
        others = np.delete(self._half_steps, axis, axis=0)
        line, place = np.ravel_multi_index(tuple(others), (size,) * len(others)), self._half_steps[axis]
        first, last = np.full(line.max() + 1, size), np.zeros(line.max() + 1, int)
        np.minimum.at(first, line, place)
        np.maximum.at(last, line, place)
        return np.asarray((place == first[line]) | (place == last[line]))

    def outermost(self) -> Floats:
        """A few of the vertices, which include all of their convex hull's."""
        return self._points[self._ends.all(axis=0)]

    def diameter(self) -> float:
        return _diameter(self.outermost())

    def diameter_within_planes(self, axis: int) -> float:
        """The longest distance between two vertices that lie in one plane across this axis."""
        chosen = np.flatnonzero(np.delete(self._ends, axis, axis=0).all(axis=0))
        chosen = chosen[np.argsort(self._half_steps[axis, chosen])]
        points = self._points[chosen]
        starts = np.flatnonzero(np.diff(self._half_steps[axis, chosen], prepend=-1))
        diagonals = np.linalg.norm(np.maximum.reduceat(points, starts) - np.minimum.reduceat(points, starts), axis=1)
        stops, longest = [*starts[1:], len(points)], 0.0
        for plane in np.argsort(-diagonals):
            if diagonals[plane] <= longest:
                break
            longest = max(longest, _diameter(points[starts[plane] : stops[plane]]))
        return longest


def _diameter(points: NDArray[Any]) -> float:
    points = points - (points.max(axis=0) + points.min(axis=0)) / 2
    squares = np.vecdot(points, points)
    order = np.argsort(-squares)
    points, squares = points[order], squares[order]
    radii, longest = np.sqrt(squares), 0.0
    for start in range(0, len(points), 128):
        # Two points are no further apart than their radii together, so those near the centre drop out.
        rows, partners = slice(start, start + 128), slice(start, np.count_nonzero(radii + radii[start] > longest))
        if partners.stop <= start:
            break
        distances = squares[rows] + (squares[partners] - 2 * points[rows] @ points[partners].T).max(axis=1)
        longest = max(longest, float(np.sqrt(max(distances.max(), 0))))
    return longest
