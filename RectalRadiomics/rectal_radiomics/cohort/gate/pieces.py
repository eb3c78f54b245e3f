"""The parts of a contour that lie apart from each other."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from rectal_radiomics.imaging.morphology import Parts
from rectal_radiomics.imaging.volume import Volume

_CELL_MM = 2.5
"""Parts are told apart on cells of about this size, which is many times quicker than on pixels."""
_MOST_POINTS = 600
_MOST_PIECES = 30
"""The smallest parts of a contour that is mostly specks add nothing to the verdict."""


@dataclass(frozen=True, eq=False)
class Piece:
    """A part of a contour other than its largest.

    Attributes:
        mask: Its voxels.
        share: Its share of the whole contour.
        gap_mm: The widest gap that must be crossed to reach it from the largest part, by way of the others.
    """

    mask: Volume
    share: float
    gap_mm: float


def distant_pieces(mask: Volume, gap_mm: float) -> list[Piece]:
    """The parts that lie more than this far off, the farthest first. ``mask`` is cropped to its contour."""
    cell = np.maximum(_CELL_MM // mask.grid.spacing, 1).astype(int)
    found = Parts(_occupied_cells(mask.array, cell), by_corners=True)
    if found.sizes.size < 2:
        return []

    indices = np.argwhere(mask.array)
    numbers = found.numbers()[tuple((indices // cell).T)]
    parts = [indices[numbers == position + 1] for position in np.argsort(-found.sizes, kind="stable")[:_MOST_PIECES]]
    pieces = []
    for part, gap in zip(parts, _gaps([part * mask.grid.spacing for part in parts]), strict=True):
        if gap > gap_mm:
            own = np.zeros_like(mask.array)
            own[tuple(part.T)] = True
            pieces.append(Piece(mask.with_array(own), len(part) / len(indices), gap))
    return sorted(pieces, key=lambda piece: -piece.gap_mm)


def _occupied_cells(mask: NDArray[np.bool_], cell: NDArray[np.int64]) -> NDArray[np.bool_]:
    for axis, width in enumerate(cell.tolist()):
        turned = mask.swapaxes(0, axis)
        merged = turned[::width].copy(order="K")
        for offset in range(1, width):
            part = turned[offset::width]
            merged[: len(part)] |= part
        mask = merged.swapaxes(0, axis)
    return mask


def _gaps(parts: list[NDArray[np.float64]]) -> list[float]:
    """Prim's tree from the first part, noting for each other part the longest link on the way to it."""
    gaps, joined = [0.0] * len(parts), 0
    reach = dict.fromkeys(range(1, len(parts)), np.inf)
    while reach:
        for other in reach:
            reach[other] = min(reach[other], max(gaps[joined], _distance(parts[joined], parts[other])))
        joined = min(reach, key=reach.__getitem__)
        gaps[joined] = reach.pop(joined)
    return gaps


def _distance(first: NDArray[np.float64], second: NDArray[np.float64]) -> float:
    """The least distance between two clouds, from the points of each that face the other."""
    first, second = _facing(first, second), _facing(second, first)
    squares = (first**2).sum(axis=1)[:, None] + (second**2).sum(axis=1) - 2 * first @ second.T
    return float(np.sqrt(max(squares.min(), 0)))


def _facing(points: NDArray[np.float64], other: NDArray[np.float64]) -> NDArray[np.float64]:
    """Those nearest to the other's box, and some from all over, in case the other curves round them."""
    if len(points) <= _MOST_POINTS:
        return points
    beyond_box = points - np.clip(points, other.min(axis=0), other.max(axis=0))
    nearest = np.argpartition((beyond_box**2).sum(axis=1), _MOST_POINTS)[:_MOST_POINTS]
    return np.concatenate([points[nearest], points[:: len(points) // _MOST_POINTS]])
