"""Contours as slices across the rectum, and their outlines to a fraction of a pixel."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from rectal_radiomics.imaging.grids import (
    bounding_box,
    carry_mask,
    enclosing,
    head_foot_axis,
    indices_of,
    occupied_slices,
    slice_axis,
    window,
)
from rectal_radiomics.imaging.morphology import Mask
from rectal_radiomics.imaging.volume import Grid, Volume
from rectal_radiomics.measurements.measurement import Point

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
        return occupied_slices(self.tumour)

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

    drawn = occupied_slices(arrays["tumour"])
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


def least(distances: Floats, pixel_mm: float) -> float:
    """The least of many distances is short by their noise, so those that pixels cannot tell from it are averaged."""
    return float(distances[distances <= distances.min() + 0.7 * pixel_mm].mean())


def outlines_of(mask: Mask) -> dict[int, Floats]:
    """Points on each slice's edge, in pixels and in no order, without the steps that would shorten least distances."""
    flat, width = mask.ravel(), mask.shape[2]
    down, right = (np.flatnonzero(flat[:-stride] != flat[stride:]) for stride in (width, 1))
    before = np.concatenate([down, right])
    is_down = np.arange(before.size) < down.size
    start, end = _smoothed_at(mask, before), _smoothed_at(mask, before + np.where(is_down, width, 1))
    shares = (0.5 - start) / (end - start)
    slices, rows, columns = indices_of(before, mask.shape)
    points = np.column_stack([rows + shares * is_down, columns + shares * ~is_down])
    return {k: points.compress(slices == k, axis=0) for k in occupied_slices(mask)}


def _smoothed_at(mask: Mask, places: NDArray[np.intp]) -> Floats:
    """Blurred by a Gaussian of one pixel. Each stays on its side, so that a thin spicule is not smoothed away."""
    steps = np.arange(-_BORDER, _BORDER + 1)
    kernel = np.exp(-0.5 * steps**2, dtype=np.float32)
    kernel /= kernel.sum()
    around = (steps[:, None] * mask.shape[2] + steps).reshape(-1, 1) + places
    smooth = np.outer(kernel, kernel).ravel() @ mask.take(around).astype(np.float32)
    return np.where(mask.take(places), np.maximum(smooth, 0.52), np.minimum(smooth, 0.48))


def as_line(points: NDArray | list) -> tuple[Point, ...]:
    return tuple((x, y, z) for x, y, z in np.asarray(points).tolist())
