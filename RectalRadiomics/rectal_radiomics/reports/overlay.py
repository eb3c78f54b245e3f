"""One slice of an image with its contours, as SVG."""

from __future__ import annotations

import base64
import io
from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from rectal_radiomics.errors import InputError
from rectal_radiomics.names import REGION_COLOURS, REGIONS

if TYPE_CHECKING:
    from rectal_radiomics.imaging.scan import Scan
    from rectal_radiomics.imaging.volume import Volume

COLOURS = {name: "#" + bytes(round(255 * part) for part in rgb).hex() for name, rgb in REGION_COLOURS.items()}
_MARGIN_MM = 15
_SMALLEST_VIEW_MM = 80


def overlay_svg(image: Volume, masks: Mapping[str, Volume]) -> str | None:
    """The slice with most tumour (or most of the next region), seen as radiologists do. None if all masks are empty."""
    from PIL import Image

    from rectal_radiomics.imaging.grids import canonical

    drawn = {name: canonical(masks[name]).array for name in COLOURS if name in masks and masks[name].array.any()}
    if not drawn:
        return None
    image = canonical(image)
    index = int(next(iter(drawn.values())).sum(axis=(1, 2)).argmax())
    # Rows run to the back or the feet, and columns to the patient's left or back.
    leading = image.grid.directions[np.abs(image.grid.directions).argmax(axis=0), range(3)]
    towards_head = np.abs(image.grid.directions).argmax(axis=0) == 2
    flipped = tuple(axis - 1 for axis in (1, 2) if (leading[axis] < 0) != towards_head[axis])
    planes = {name: np.flip(mask[index], flipped) for name, mask in drawn.items()}
    spacing = image.grid.spacing[1:]
    view = _view(np.logical_or.reduce(list(planes.values())), spacing)
    pixels = np.nan_to_num(np.flip(image.array[index], flipped)[view].astype(float), posinf=0, neginf=0)
    low, high = np.percentile(pixels, (0.5, 99.5))
    encoded = io.BytesIO()
    Image.fromarray(np.clip(255 * (pixels - low) / ((high - low) or 1), 0, 255).astype(np.uint8)).save(
        encoded, "JPEG", quality=90
    )
    rows, columns = pixels.shape
    height, width = pixels.shape * spacing
    side = max(height, width)
    outlines = "".join(
        f'<path d="{_outline(plane[view])}" stroke="{COLOURS[name]}" stroke-width="1.5" stroke-linecap="square" '
        'fill="none" vector-effect="non-scaling-stroke"/>'
        for name, plane in sorted(planes.items())  # The mesorectum first, as its inner edge is the others' outline.
    )
    return (
        '<svg xmlns="http://www.w3.org/2000/svg" '
        f'viewBox="{(width - side) / 2:.2f} {(height - side) / 2:.2f} {side:.2f} {side:.2f}" '
        f'style="background:#000"><g transform="scale({spacing[1]:.4f} {spacing[0]:.4f})">'
        f'<image width="{columns}" height="{rows}" '
        f'href="data:image/jpeg;base64,{base64.b64encode(encoded.getvalue()).decode()}"/>'
        f"{outlines}</g></svg>"
    )


def scan_overlay(scan: Scan, sequence: str) -> str | None:
    """The contours that this image covers; one that it does not is left out."""
    masks = {}
    for region in filter(scan.has_region, REGIONS):
        try:
            masks[region] = scan.mask(region, sequence)
        except InputError:
            continue
    return overlay_svg(scan.image(sequence), masks) if masks else None


def _view(inside: NDArray[np.bool_], spacing: NDArray[np.float64]) -> tuple[slice, ...]:
    """A square around the contours."""
    found = np.argwhere(inside)
    first, last = found.min(axis=0), found.max(axis=0) + 1
    half = max(((last - first) * spacing).max() + 2 * _MARGIN_MM, _SMALLEST_VIEW_MM) / 2 / spacing
    centre = (first + last) / 2
    return tuple(slice(max(round(c - h), 0), round(c + h)) for c, h in zip(centre, half, strict=True))


def _outline(plane: NDArray[np.bool_]) -> str:
    """The voxels' own edges, unsmoothed: this is exactly what was measured."""
    padded = np.pad(plane, 1)
    across = np.argwhere(padded[1:, 1:-1] != padded[:-1, 1:-1])
    down = np.argwhere(padded[1:-1, 1:] != padded[1:-1, :-1])
    return "".join([*(f"M{x} {y}h1" for y, x in across.tolist()), *(f"M{x} {y}v1" for y, x in down.tolist())])
