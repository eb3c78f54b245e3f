"""Contours as slices across the rectum, and their outlines to a fraction of a pixel."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage
from scipy.spatial import KDTree

from rectal_radiomics.imaging.grids import bounding_box, carry_mask, enclosing, head_foot_axis, slice_axis, window
from rectal_radiomics.imaging.volume import Grid, Volume
from rectal_radiomics.measurements.measurement import Point

Mask = NDArray[np.bool_]
Floats = NDArray[np.float64]

_BEYOND_TUMOUR_MM = 15.0
_BORDER = 3


@dataclass(frozen=True)
class Slices:
    """The three regions near the tumour. The first axis runs along the body, and the arrays have an empty border."""

    tumour: Mask
    mesorectum: Mask
    rectum: Mask
    grid: Grid

    @property
    def pixel_mm(self) -> float:
        return float(self.grid.spacing[1:].max())

    @cached_property
    def with_tumour(self) -> list[int]:
        return occupied(self.tumour)

    def place(self, k: int, pixels: NDArray) -> Floats:
        """The patient positions of a slice's pixels."""
        return self.grid.to_patient(np.column_stack([np.full(len(pixels), k), pixels]))


def slices_of(regions: Mapping[str, Volume]) -> Slices:
    whole = enclosing([regions["tumour"].grid, *(mask.grid for mask in regions.values())])
    axis = slice_axis(whole)
    if abs(whole.directions[2, axis]) < np.cos(np.radians(70)):  # Sagittal or coronal slices run along the rectum.
        axis = head_foot_axis(whole)
    order = [axis, *(other for other in range(3) if other != axis)]
    arrays = {name: carry_mask(mask, whole).array.transpose(order) for name, mask in regions.items()}
    turned = Grid(arrays["tumour"].shape, whole.affine[:, [*order, 3]])

    drawn = occupied(arrays["tumour"])
    beyond = int(np.ceil(_BEYOND_TUMOUR_MM / turned.spacing[0]))
    along = slice(max(drawn[0] - beyond, 0), drawn[-1] + beyond + 1)
    anything = np.zeros((1, *turned.shape[1:]), bool)
    for array in arrays.values():
        anything |= array[along].any(axis=0)
    across = bounding_box(anything)
    assert across is not None

    box = (along, across[1], across[2])
    masks = {name: np.pad(array[box], _BORDER) for name, array in arrays.items()}
    empty = np.zeros_like(masks["tumour"])
    starts = [span.start - _BORDER for span in box]
    grid = window(turned, tuple(slice(start, start + size) for start, size in zip(starts, empty.shape, strict=True)))
    return Slices(masks["tumour"], masks.get("mesorectum", empty), masks.get("rectum", empty), grid)


def occupied(mask: Mask) -> list[int]:
    """The slices that hold any of a mask."""
    return np.flatnonzero(mask.any(axis=(1, 2))).tolist()


def filled(mask: Mask) -> Mask:
    """Each slice without its holes."""
    in_plane = np.zeros((3, 3, 3), bool)
    in_plane[1] = ndimage.generate_binary_structure(2, 1)
    background, count = ndimage.label(~mask, in_plane)
    outside = np.zeros(count + 1, bool)
    outside[background[:, 0, 0]] = True
    return np.asarray(~outside[background])


def largest_part(plane: Mask) -> Mask:
    parts, count = ndimage.label(plane)
    if count == 1:
        return plane
    return np.asarray(parts == 1 + np.argmax(np.bincount(parts.ravel())[1:]))


def least(distances: Floats, pixel_mm: float) -> float:
    """The least of many distances is short by their noise, so those that pixels cannot tell from it are averaged."""
    return float(distances[distances <= distances.min() + 0.7 * pixel_mm].mean())


def outline(plane: Mask) -> Floats:
    """Points on a mask's edge, in pixels and in no order, without the steps that would shorten every least distance."""
    smooth = ndimage.gaussian_filter(plane.astype(np.float32), 1.0, truncate=3)
    # Every pixel stays on its side, so that a thin spicule is not smoothed away.
    level = np.where(plane, np.maximum(smooth, 0.52), np.minimum(smooth, 0.48))
    crossings = []
    for axis, step in enumerate(np.eye(2, dtype=int)):
        before = np.argwhere(np.diff(plane, axis=axis))
        start, end = level[tuple(before.T)], level[tuple((before + step).T)]
        crossings.append(before + step * ((0.5 - start) / (end - start))[:, None])
    return np.concatenate(crossings)


def surface(slices: Slices, outlines: Mapping[int, Floats]) -> Floats:
    """Points on the outlines and between those of neighbouring slices. Where the outlines stop, it is open."""
    placed = {k: slices.place(k, points) for k, points in outlines.items()}
    steps = int(np.ceil(slices.grid.spacing[0] / slices.pixel_mm))
    shares = np.arange(1, steps)[:, None, None] / steps
    found = list(placed.values())
    for k, points in placed.items():
        if k + 1 in placed:
            _, nearest = KDTree(placed[k + 1]).query(points)
            found.append((points + shares * (placed[k + 1][nearest] - points)).reshape(-1, 3))
    return np.concatenate(found)


def as_line(points: NDArray | list) -> tuple[Point, ...]:
    return tuple((x, y, z) for x, y, z in np.asarray(points).tolist())
