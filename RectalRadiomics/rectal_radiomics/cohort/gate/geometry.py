"""Whether the headers put a contour and its image in the same place."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import product

import numpy as np
from numpy.typing import NDArray

from rectal_radiomics.cohort.gate.contents import (
    Contour,
    columns_behind,
    file_behind,
    first_volume,
    image_name,
    place_in,
)
from rectal_radiomics.cohort.gate.kinds import doubt
from rectal_radiomics.findings import Finding
from rectal_radiomics.imaging.grids import same_lattice
from rectal_radiomics.imaging.scan import Scan
from rectal_radiomics.imaging.volume import Grid, Volume

_COPY_HEADER = "save it again with the geometry of the image that it was drawn on."
_ROUNDING_MM = 0.75
"""How far a corner of the field moves when a header's directions are rounded to three decimals, and a little more."""
WELL_COVERED = 0.95
"""Less is missing from such a tumour than two readers differ by."""
_PARALLEL = np.cos(np.radians(0.5))


def judge_contour_grid(scan: Scan, contour: Contour) -> Iterator[Finding]:
    if not contour.voxels or not contour.drawn_on:
        return
    image = first_volume(scan, columns_behind(scan, contour.drawn_on)[0])
    if image is None or _fits(contour.stored_on, image.grid):
        return
    grids = []
    for column in scan.image_columns:
        other = first_volume(scan, column)
        if other is not None:
            grids.append(other.grid)
    if any(_fits(contour.stored_on, grid) for grid in grids):
        return
    cause = _why_apart(contour, image, grids)
    if cause:
        yield doubt("geometry", cause, _COPY_HEADER, place=contour.centre, **contour.about)


def _fits(contour: Grid, image: Grid) -> bool:
    """The image's grid, or a part of it."""
    if sorted(contour.shape) == sorted(image.shape):
        return _fields_apart_mm(contour, image) < _ROUNDING_MM
    return same_lattice(contour, image)


def _why_apart(contour: Contour, image: Volume, grids: list[Grid]) -> str:
    """Empty for a contour that may well have been drawn on a resampled copy, or on a series that is not given."""
    grid, on = contour.stored_on, contour.drawn_on
    if grid.is_default:
        return f"The {contour.title} was saved without its geometry: its header has 1 mm voxels and no origin"
    if contour.mask.source.rival_affine or image.source.rival_affine:
        return f"The {contour.title} is not on the grid of the {on} image, and a NIfTI qform and sform disagree"
    if sorted(grid.shape) == sorted(image.grid.shape):
        apart = _fields_apart_mm(grid, image.grid)
        return f"The {contour.title} has the size of the {on} image, but its header puts it up to {apart:.0f} mm away"
    expected_here = on == "t2w" or bool(contour.sequence)
    known_axes = [np.eye(3), *(each.directions for each in grids)]
    tilted = not any(_are_parallel(grid.directions, axes) for axes in known_axes)
    if expected_here and tilted and not contour.mask.source.frame_uid:
        return f"The {contour.title} is on an oblique grid that no image of this visit has, as if from another scan"
    return ""


def judge_image_grid(scan: Scan, name: str, contours: Mapping[str, Contour]) -> Iterator[Finding]:
    for column in columns_behind(scan, name):
        image, file = first_volume(scan, column), scan.files.images.get(column)
        if image is None:
            continue
        shape = image.grid.shape
        if image.grid.is_default and max(shape) >= max(64, 4 * min(shape)):
            cause = f"The {column} image was saved without its geometry: its header has 1 mm voxels and no origin"
            yield doubt("geometry", cause, "convert it again from DICOM.", sequence=name, file=file)
        elif image.source.rival_affine and _rival_matters(image, name, contours):
            cause = f"The qform and the sform of the {column} image disagree, so its place is uncertain"
            yield doubt("geometry", cause, "save it again with the right one in both.", sequence=name, file=file)


def _rival_matters(image: Volume, name: str, contours: Mapping[str, Contour]) -> bool:
    """Contours that were drawn on the image are judged against it themselves, so only the voxel size is left."""
    rival = Grid(image.grid.shape, np.reshape(image.source.rival_affine, (4, 4)))
    if not np.allclose(rival.spacing, image.grid.spacing, rtol=0.01):
        return True
    return all(image_name(contour.drawn_on) != name for contour in contours.values())


def judge_coverage(scan: Scan, sequence: str, phase_times: Sequence[float] = ()) -> Iterator[Finding]:
    """For the tumour, which is measured whole. The mesorectum ends wherever the reader stopped drawing."""
    share, name = scan.coverage("tumour", sequence, phase_times), image_name(sequence)
    if share < WELL_COVERED:
        cause = f"The {name} image covers only {int(100 * share)}% of the tumour"
        remedy = "give a series that covers all of it, or leave the image out."
        place = place_in(scan.mask("tumour", sequence, phase_times))
        yield doubt(
            "coverage", cause, remedy, region="tumour", sequence=name, file=file_behind(scan, name), place=place
        )


def _fields_apart_mm(first: Grid, second: Grid) -> float:
    """How far a corner of one field of view is from the nearest corner of the other, at most."""
    distances = np.linalg.norm(_corners(first)[:, None] - _corners(second), axis=-1)
    return float(distances.min(axis=1).max())


def _corners(grid: Grid) -> NDArray[np.float64]:
    return grid.to_patient(list(product(*((-0.5, size - 0.5) for size in grid.shape))))


def _are_parallel(first: NDArray[np.float64], second: NDArray[np.float64]) -> bool:
    return bool((np.abs(first.T @ second).max(axis=1) > _PARALLEL).all())
