"""One slice of an image with its contours, as SVG."""

from __future__ import annotations

import base64
import io
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from rectal_radiomics.errors import InputError
from rectal_radiomics.findings import Place
from rectal_radiomics.names import REGION_COLOURS, REGIONS

if TYPE_CHECKING:
    from rectal_radiomics.imaging.scan import Scan
    from rectal_radiomics.imaging.volume import Grid, Volume


def _hex(rgb: Sequence[float]) -> str:
    return "#" + bytes(round(255 * part) for part in rgb).hex()


COLOURS = {name: _hex(rgb) for name, rgb in REGION_COLOURS.items()}
MARK_COLOUR = "#3dff8a"

_MARGIN_MM = 15
_SMALLEST_VIEW_MM = 80
_RING_MM = 6
_THIN = 'fill="none" vector-effect="non-scaling-stroke"'


@dataclass(frozen=True)
class _Plane:
    """A slice as radiologists see it: rows run to the back or the feet, and columns to the patient's left or back."""

    grid: Grid
    across: int
    index: int

    @cached_property
    def axes(self) -> list[int]:
        """The array's axes along which rows and columns are counted."""
        along = np.abs(self.grid.directions)
        return sorted({0, 1, 2} - {self.across}, key=lambda axis: along[0, axis] - along[2, axis])

    @cached_property
    def backwards(self) -> list[bool]:
        on_screen = self.grid.directions[:, self.axes] * [[1], [1], [-1]]
        return (on_screen[np.abs(on_screen).argmax(axis=0), [0, 1]] < 0).tolist()

    def cut(self, array: NDArray[Any]) -> NDArray[Any]:
        plane = array.transpose(self.across, *self.axes)[self.index]
        return np.flip(plane, tuple(np.flatnonzero(self.backwards).tolist()))

    def meet(self, mask: Volume) -> NDArray[np.bool_]:
        """A mask on any grid, at the centres of this slice's pixels."""
        if np.array_equal(mask.grid.affine, self.grid.affine) and mask.grid.shape == self.grid.shape:
            return self.cut(mask.array)
        to_mask = np.linalg.solve(mask.grid.affine, self.grid.affine)
        own = [self.cut(np.broadcast_to(index, self.grid.shape)) for index in np.indices(self.grid.shape, sparse=True)]
        flat, inside = np.zeros(own[0].shape, np.intp), np.ones(own[0].shape, bool)
        for steps, size in zip(to_mask, mask.grid.shape, strict=False):
            there = np.rint(steps[0] * own[0] + steps[1] * own[1] + steps[2] * own[2] + steps[3]).astype(np.intp)
            inside &= (there >= 0) & (there < size)
            flat = flat * size + there
        return inside & mask.array.take(flat, mode="clip")

    def locate(self, points: Sequence[Place]) -> NDArray[np.float64]:
        """Row and column of each point, from the slice's top left corner."""
        indices = self.grid.to_index(np.reshape(points, (-1, 3)))[:, self.axes] + 0.5
        return np.where(self.backwards, np.take(self.grid.shape, self.axes) - indices, indices)


def scan_overlay(scan: Scan, sequence: str, *, line: Sequence[Place] = (), ring: Place | None = None) -> str | None:
    """The contours on an image. The tumour, or else the first contour, is exactly the voxels that are measured."""
    masks: dict[str, Volume] = {}
    for region in filter(scan.has_region, REGIONS):
        drawn_once = [key for key in scan.contours if key.startswith(region)] == [region]
        with suppress(InputError):  # The image does not cover it.
            if drawn_once and any(mask.array.any() for mask in masks.values()):
                masks[region] = scan.region(region)
            else:
                masks[region] = scan.mask(region, sequence)
    return overlay_svg(scan.image(sequence), masks, line=line, ring=ring)


def overlay_svg(
    image: Volume, masks: Mapping[str, Volume], *, line: Sequence[Place] = (), ring: Place | None = None
) -> str | None:
    """A slice with its contours; None if that slice has none.

    Args:
        image: The image.
        masks: The regions. The first that is not empty is on the image's grid.
        line: Points to join, on the slice that shows them best.
        ring: A place to ring, on its slice. Without it or a line, the slice is that with most of the first region.
    """
    marked = [*line, *filter(None, [ring])]
    plane = _plane_of(image.grid, masks, marked)
    if plane is None:
        return None
    outlines = {name: plane.meet(masks[name]) for name in sorted(masks)}  # The mesorectum first, so beneath.
    spacing, points = image.grid.spacing[plane.axes], plane.locate(marked)
    pixels = plane.cut(image.array)
    view = _view(list(outlines.values()), points, spacing, pixels.shape)
    if not pixels[view].size:
        return None
    points -= [span.start for span in view]

    rows, columns = pixels[view].shape
    drawing = f'<image width="{columns}" height="{rows}" href="data:image/jpeg;base64,{_jpeg(pixels[view])}"/>'
    for name, inside in outlines.items():
        style = f'stroke="{COLOURS[name]}" stroke-width="1.5" stroke-linecap="square" {_THIN}'
        drawing += f'<path d="{_outline(inside[view])}" {style}/>'
    height, width = pixels[view].shape * spacing
    side = max(height, width)
    return (
        '<svg xmlns="http://www.w3.org/2000/svg" '
        f'viewBox="{(width - side) / 2:.2f} {(height - side) / 2:.2f} {side:.2f} {side:.2f}" style="background:#000">'
        f'<g transform="scale({spacing[1]:.4f} {spacing[0]:.4f})">{drawing}</g>'
        f"{_marks(points * spacing, bool(ring))}</svg>"
    )


def _plane_of(grid: Grid, masks: Mapping[str, Volume], marked: Sequence[Place]) -> _Plane | None:
    from rectal_radiomics.imaging.grids import bounding_box, slice_axis

    across = slice_axis(grid)
    if marked:
        indices = grid.to_index(marked)
        extents = np.ptp(indices, axis=0)
        if extents[across] > 1.5:  # A line through several slices is seen from the side.
            across = int(np.abs(grid.directions[0]).argmax())
        index = round(float(indices[:, across].mean()))
        return _Plane(grid, across, min(max(index, 0), grid.shape[across] - 1))
    for name in filter(masks.__contains__, COLOURS):
        box = bounding_box(masks[name].array)
        if box:
            areas = [np.count_nonzero(plane) for plane in np.moveaxis(masks[name].array[box], across, 0)]
            return _Plane(grid, across, box[across].start + int(np.argmax(areas)))
    return None


def _view(
    outlines: list[NDArray[np.bool_]], points: NDArray[np.float64], spacing: NDArray[np.float64], shape: tuple[int, ...]
) -> tuple[slice, ...]:
    """A square around the contours and the marks."""
    inside = np.logical_or.reduce([np.zeros(shape, bool), *outlines])
    rows = np.concatenate([np.flatnonzero(inside.any(axis=1)) + 0.5, points[:, 0]])
    columns = np.concatenate([np.flatnonzero(inside.any(axis=0)) + 0.5, points[:, 1]])
    first, last = np.array([rows.min(), columns.min()]), np.array([rows.max(), columns.max()])
    half = max(((last - first) * spacing).max() + 2 * _MARGIN_MM, _SMALLEST_VIEW_MM) / 2 / spacing
    low, high = (np.rint((first + last) / 2 + sign * half).clip(0).astype(int).tolist() for sign in (-1, 1))
    return tuple(map(slice, low, high))


def _jpeg(pixels: NDArray[Any]) -> str:
    from PIL import Image

    values = pixels.astype(np.float32)
    values[~np.isfinite(values)] = 0
    ordered = np.sort(values[::2, ::2], axis=None)
    low, high = ordered[ordered.size // 200], ordered[-1 - ordered.size // 200]
    grey = np.clip((values - low) * (255 / ((high - low) or 1)), 0, 255).astype(np.uint8)
    encoded = io.BytesIO()
    Image.fromarray(grey).save(encoded, "JPEG", quality=90)
    return base64.b64encode(encoded.getvalue()).decode()


def _outline(plane: NDArray[np.bool_]) -> str:
    """The voxels' own edges, unsmoothed: this is exactly what was measured."""
    padded = np.zeros(np.add(plane.shape, 2), bool)
    padded[1:-1, 1:-1] = plane
    across = _runs(padded[1:] != padded[:-1])
    down = _runs((padded[:, 1:] != padded[:, :-1]).T)[:, [1, 0, 2]]
    return ("M%d %dh%d" * len(across) + "M%d %dv%d" * len(down)) % (*across.ravel().tolist(), *down.ravel().tolist())


def _runs(edges: NDArray[np.bool_]) -> NDArray[np.intp]:
    """The start, row and length of each run in rows that begin and end without an edge."""
    changes = np.flatnonzero(edges[:, 1:] != edges[:, :-1])
    rows, starts = np.divmod(changes[::2], edges.shape[1] - 1)
    return np.stack([starts, rows, changes[1::2] - changes[::2]], axis=1)


def _marks(points_mm: NDArray[np.float64], ringed: bool) -> str:
    if not len(points_mm):
        return ""
    style = f'stroke="{MARK_COLOUR}" stroke-width="2" {_THIN}'
    if ringed:
        return f'<circle cx="{points_mm[-1, 1]:.1f}" cy="{points_mm[-1, 0]:.1f}" r="{_RING_MM}" {style}/>'
    joined = " ".join(f"{x:.1f},{y:.1f}" for y, x in points_mm.tolist())
    ends = [f'<circle cx="{x:.1f}" cy="{y:.1f}" r="0.7" fill="{MARK_COLOUR}"/>' for y, x in points_mm[[0, -1]].tolist()]
    return f'<polyline points="{joined}" {style}/>{"".join(ends)}'
