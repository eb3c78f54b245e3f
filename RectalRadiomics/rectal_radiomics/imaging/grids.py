"""Moving images and masks between grids. Everything meets in patient space; no header is ever copied onto another."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import permutations, product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rectal_radiomics.imaging.volume import Grid, Volume

Box = tuple[slice, ...]

_SAME_VOXEL = 0.05
"""Voxel centres closer than this share of a voxel differ only by how their headers were rounded."""

_UNIT_CUBE = np.array(list(product((0, 1), repeat=3)))

_ASKEW = np.array([1.0, np.e, np.pi**2])
"""A direction that no scanner axis is perpendicular to, for breaking ties."""


def head_foot_axis(grid: Grid) -> int:
    """The array axis that runs nearest to head-foot."""
    return _patient_axes(grid).index(2)


@lru_cache(maxsize=64)
def slice_axis(grid: Grid) -> int:
    """The array axis across the acquired slices: the one whose spacing stands apart, or head-foot for cubic voxels."""
    spacing = grid.spacing
    square = [axis for axis in range(3) if abs(spacing[axis - 1] - spacing[axis - 2]) <= 0.01 * spacing[axis - 2]]
    if len(square) > 1:
        if grid.shape.count(1) == 1:
            return grid.shape.index(1)
        return head_foot_axis(grid)
    if square:
        return square[0]
    return int(spacing.argmax())


def voxel_size(grid: Grid) -> tuple[float, float]:
    """The side of a pixel within a slice, as the geometric mean of its two sides, and the distance between slices."""
    across = slice_axis(grid)
    pixel_mm = np.sqrt(np.delete(grid.spacing, across).prod())
    return float(pixel_mm), float(grid.spacing[across])


def canonical(volume: Volume) -> Volume:
    """The same voxels, slice axis first and every axis running towards left, posterior or head."""
    order, flipped = _canonical_axes(volume.grid)
    array = np.flip(volume.array, flipped).transpose(order)
    return replace(volume, array=np.ascontiguousarray(array), grid=_turned(volume.grid, order, flipped))


def same_grid(first: Grid, second: Grid) -> bool:
    """Whether the same index is the same place on both."""
    if tuple(first.shape) != tuple(second.shape):
        return False
    if first is second or np.array_equal(first.affine, second.affine):
        return True
    steps = _whole_steps(first, second)
    return steps is not None and np.array_equal(steps, np.eye(4))


def same_lattice(first: Grid, second: Grid) -> bool:
    """Whether one grid is the other but for cropping, flips and the order of its axes."""
    return np.array_equal(first.affine, second.affine) or _whole_steps(first, second) is not None


def furthest_apart_mm(first: Grid, second: Grid) -> float:
    """The greatest distance between the places that two grids give to one index."""
    corners = _corners(first)
    return float(np.linalg.norm(first.to_patient(corners) - second.to_patient(corners), axis=1).max())


def bounding_box(mask: NDArray[Any]) -> Box | None:
    """The smallest box around a mask; None when it is empty."""
    slices = np.flatnonzero(mask.any(axis=(1, 2)))
    if not slices.size:
        return None
    shadow = np.asarray(mask[slices[0] : slices[-1] + 1].any(axis=0))
    spans = slices, np.flatnonzero(shadow.any(axis=1)), np.flatnonzero(shadow.any(axis=0))
    return tuple(slice(int(span[0]), int(span[-1]) + 1) for span in spans)


def widened(box: Box, margins: NDArray[Any] | int, shape: tuple[int, ...]) -> Box:
    """A box with some more voxels on every side, as far as the array reaches."""
    return tuple(
        slice(max(span.start - int(margin), 0), min(span.stop + int(margin), size))
        for span, margin, size in zip(box, np.broadcast_to(margins, 3), shape, strict=True)
    )


def occupied_slices(mask: NDArray[np.bool_]) -> list[int]:
    """The slices that hold any of a mask."""
    return np.flatnonzero(mask.any(axis=(1, 2))).tolist()


def indices_of(flat: NDArray[np.intp], shape: tuple[int, ...]) -> NDArray[np.intp]:
    """As ``np.unravel_index``, in a third of its time."""
    indices = np.empty((len(shape), flat.size), np.intp)
    for axis in range(len(shape) - 1, 0, -1):
        outer = flat // shape[axis]
        indices[axis] = flat - outer * shape[axis]
        flat = outer
    indices[0] = flat
    return indices


def crop(volume: Volume, box: Box) -> Volume:
    """Part of a volume, in its own place."""
    return replace(volume, array=volume.array[box], grid=window(volume.grid, box))


def enclosing(grids: Sequence[Grid]) -> Grid:
    """The first grid, extended to hold the others."""
    places = np.concatenate([grid.to_patient(_corners(grid)) for grid in grids])
    corners = np.rint(grids[0].to_index(places)).astype(int)
    return window(grids[0], tuple(map(slice, corners.min(axis=0).tolist(), (corners.max(axis=0) + 1).tolist())))


def covered_share(mask: Volume, grid: Grid) -> float:
    """The share of a mask's voxels that lie inside a grid's field of view; 1 for an empty mask."""
    box = None if same_grid(mask.grid, grid) else bounding_box(mask.array)
    if box is None:
        return 1.0
    mask = crop(mask, box)

    def inside(indices: NDArray[Any]) -> NDArray[np.bool_]:
        there = grid.to_index(mask.grid.to_patient(indices))
        return np.asarray(((there >= -0.5) & (there <= np.array(grid.shape) - 0.5)).all(axis=1))

    # Usually only the outermost slices reach beyond the field of view, and only their voxels need be placed.
    count, rows, columns = mask.grid.shape
    corners = np.array(list(product(range(count), (0, rows - 1), (0, columns - 1))))
    doubtful = np.flatnonzero(~inside(corners).reshape(count, 4).all(axis=1))
    voxels = np.argwhere(mask.array[doubtful])
    voxels[:, 0] = doubtful[voxels[:, 0]]
    total = np.count_nonzero(mask.array)
    return float((total - np.count_nonzero(~inside(voxels))) / total)


def carry_mask(mask: Volume, grid: Grid) -> Volume:
    """A mask on another grid, with the volume that it has inside that grid's field of view.

    The voxels that the mask fills most are taken until they add up to that volume. Nearest-neighbour sampling or a
    fixed threshold would shrink or swell small and thin regions on a coarse grid.
    """
    if same_grid(mask.grid, grid):
        return replace(mask, array=mask.array.astype(bool, copy=False), grid=grid)
    carried = np.zeros(grid.shape, bool)
    box = bounding_box(mask.array)
    if box is not None:
        mask = crop(mask, box)
        mask = mask.with_array(mask.array.astype(bool, copy=False))
        steps = _whole_steps(mask.grid, grid)
        if steps is not None:
            _paste(mask.array, steps, carried)
        else:
            # Equally filled voxels are taken in canonical order, so that storage order cannot change the result.
            order, flipped = _canonical_axes(grid)
            _fill(canonical(mask), _turned(grid, order, flipped), np.flip(carried, flipped).transpose(order))
    return replace(mask, array=carried, grid=grid)


def resample(volume: Volume, grid: Grid) -> Volume:
    """An image on another grid, by linear interpolation; 0 outside its field of view."""
    if same_grid(volume.grid, grid):
        return replace(volume, grid=grid)
    import SimpleITK as sitk

    image = sitk.Resample(
        volume.to_sitk(),
        size=[int(size) for size in grid.shape[::-1]],
        interpolator=sitk.sitkLinear,
        outputOrigin=grid.affine[:3, 3].tolist(),
        outputSpacing=grid.spacing[::-1].tolist(),
        outputDirection=grid.directions[:, ::-1].ravel().tolist(),
        outputPixelType=sitk.sitkFloat32,
    )
    return replace(volume, array=sitk.GetArrayFromImage(image), grid=grid)


@lru_cache(maxsize=64)
def _patient_axes(grid: Grid) -> tuple[int, ...]:
    """For each array axis, the patient axis (0 left, 1 posterior, 2 head) that it runs nearest to."""
    nearness = np.abs(grid.directions)
    # The small second term decides a tilt of exactly 45 degrees by the geometry, not by the storage order.
    nearness = nearness + 1e-4 * np.outer(range(3), np.abs(_ASKEW @ grid.directions))
    first, second, third = nearness.T.tolist()
    return max(permutations(range(3)), key=lambda axes: first[axes[0]] + second[axes[1]] + third[axes[2]])


@lru_cache(maxsize=64)
def _canonical_axes(grid: Grid) -> tuple[list[int], tuple[int, ...]]:
    """The order of the array axes, and those to flip."""
    across, patient = slice_axis(grid), _patient_axes(grid)
    order = sorted(range(3), key=lambda axis: (axis != across, -patient[axis]))
    return order, tuple(axis for axis in range(3) if grid.directions[patient[axis], axis] < 0)


def _turned(grid: Grid, order: list[int], flipped: tuple[int, ...]) -> Grid:
    affine = grid.affine.copy()
    for axis in flipped:
        affine[:, 3] += affine[:, axis] * (grid.shape[axis] - 1)
        affine[:, axis] *= -1
    return Grid(tuple(grid.shape[axis] for axis in order), affine[:, [*order, 3]])


def window(grid: Grid, box: Box) -> Grid:
    """The grid of a box of indices, which may reach beyond the grid itself."""
    affine = grid.affine.copy()
    affine[:3, 3] = grid.to_patient([span.start for span in box])
    return Grid(tuple(span.stop - span.start for span in box), affine)


def _corners(grid: Grid) -> NDArray[np.int64]:
    return _UNIT_CUBE * (np.array(grid.shape) - 1)


def _whole_steps(source: Grid, target: Grid) -> NDArray[np.int64] | None:
    """The integer matrix from source to target indices, if the two grids have the same voxels."""
    exact = np.linalg.solve(target.affine, source.affine)
    steps = np.rint(exact.clip(-1e9, 1e9)).astype(np.int64)
    error = (exact - steps)[:3]
    drift = np.abs(_corners(source) @ error[:, :3].T + error[:, 3]).max()
    permutes = np.array_equal(steps[:3, :3] @ steps[:3, :3].T, np.eye(3))
    if permutes and max(drift, np.abs(error).max()) < _SAME_VOXEL:
        return steps
    return None


def _paste(source: NDArray[np.bool_], steps: NDArray[np.int64], target: NDArray[np.bool_]) -> None:
    order = np.abs(steps[:3, :3]).argmax(axis=1)
    backwards = steps[range(3), order] < 0
    source = np.flip(source.transpose(order), tuple(np.flatnonzero(backwards).tolist()))
    start = steps[:3, 3] - backwards * (np.array(source.shape) - 1)
    low, high = np.maximum(start, 0), np.minimum(start + source.shape, target.shape)
    if (low < high).all():
        target[tuple(map(slice, low, high))] = source[tuple(map(slice, low - start, high - start))]


def _fill(mask: Volume, grid: Grid, target: NDArray[np.bool_]) -> None:
    wanted = np.count_nonzero(mask.array) * covered_share(mask, grid) * mask.grid.voxel_ml / grid.voxel_ml
    if not wanted:
        return
    widths = np.linalg.norm(np.linalg.solve(mask.grid.affine, grid.affine)[:3, :3], axis=1)
    blurred = _box_blur(mask, np.minimum(widths, 2 * np.array(mask.grid.shape) + 64))
    reach = grid.to_index(blurred.grid.to_patient(_corners(blurred.grid)))
    low = np.maximum(np.floor(reach.min(axis=0)), 0).astype(int)
    high = np.minimum(np.ceil(reach.max(axis=0)) + 1, grid.shape).astype(int)
    box = tuple(map(slice, low, high))
    filled = np.round(resample(blurred, window(grid, box)).array, 5).ravel()
    touched = np.flatnonzero(filled > 0)
    fullest = touched[np.argsort(-filled[touched], kind="stable")[: max(round(wanted), 1)]]
    target[box][np.unravel_index(fullest, high - low)] = True


def _box_blur(mask: Volume, widths: NDArray[np.float64]) -> Volume:
    """The share of a box of these widths (in voxels) that the mask fills, with a margin of zeros."""
    margins = np.ceil(np.maximum(widths - 1, 0) / 2).astype(int)
    filled = mask.array.astype(np.float32)
    for axis, (width, margin) in enumerate(zip(widths, margins, strict=True)):
        weights = np.clip((max(width, 1) + 1) / 2 - np.abs(np.arange(-margin, margin + 1)), 0, 1)
        size = filled.shape[axis]
        wider = np.zeros((*filled.shape[:axis], size + 2 * margin + 2, *filled.shape[axis + 1 :]), np.float32)
        for offset, weight in enumerate(weights / weights.sum(), start=1):
            wider[(slice(None),) * axis + (slice(offset, offset + size),)] += np.float32(weight) * filled
        filled = wider
    start = -margins - 1
    return Volume(filled, window(mask.grid, tuple(map(slice, start, start + filled.shape))))
