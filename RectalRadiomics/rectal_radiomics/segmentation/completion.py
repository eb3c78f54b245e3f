"""From marks to regions: the tumour first, then the rectum around it, then the mesorectum around both."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from rectal_radiomics.findings import Place
from rectal_radiomics.imaging.grids import head_foot_axis, occupied_slices
from rectal_radiomics.imaging.volume import Grid, Volume
from rectal_radiomics.names import REGIONS
from rectal_radiomics.segmentation.arrays import Floats, Mask, box_around
from rectal_radiomics.segmentation.compartment import Compartment
from rectal_radiomics.segmentation.fascia import fascia_outlines
from rectal_radiomics.segmentation.marks import Marks
from rectal_radiomics.segmentation.nearby import Nearby, extent_mm
from rectal_radiomics.segmentation.outlines import Misreading
from rectal_radiomics.segmentation.settings import DEFAULT, Settings
from rectal_radiomics.segmentation.tumour import REACH_MM, complete_tumour
from rectal_radiomics.segmentation.wall import RADII

Axis = Literal["i", "j", "k"]
_AXES: tuple[Axis, ...] = ("k", "j", "i")


@dataclass(frozen=True)
class NextOutline:
    """The slice on which one more outline of the tumour would help most.

    Attributes:
        place: A point of the tumour on it, in LPS millimetres.
        axis: The image's axis across it, as ITK and Slicer name them.
        index: Its number along that axis, from 0.
    """

    place: Place
    axis: Axis
    index: int


@dataclass(frozen=True)
class Completion:
    """What a set of marks gave.

    Attributes:
        regions: Each one that was asked for, on the image's grid.
        next_outline: None unless the tumour has a slice left between two outlines.
        misreading: What else the tumour's outlines may have been meant as.
    """

    regions: dict[str, Volume]
    next_outline: NextOutline | None = None
    misreading: Misreading | None = None


def complete_regions(
    image: Volume,
    marks: Marks,
    regions: Collection[str],
    other_images: Mapping[str, Volume],
    settings: Settings = DEFAULT,
) -> Completion:
    """Each of ``regions``, completed from its marks. ``other_images`` help with the tumour."""
    included = marks.included
    near = Nearby(image, included, RADII[-1] + 7)
    marked = {region: near.mask(included.get(region)) for region in REGIONS}
    barred = {region: near.mask(marks.excluded.get(region)) for region in REGIONS}

    across = _Turned(_axis_across_rectum(near.grid, marked), near.grid.spacing)
    outlines = fascia_outlines(across(marked["mesorectum"]), across(marked["tumour"]), across.spacing[1:])
    # A filled disc only says where the fascia is. Every other mark is final.
    fat = marked["mesorectum"].copy()
    across(fat)[[k for k, outline in outlines.items() if outline.kind == "disc"]] = False

    found = dict(marked)
    next_outline = misreading = None
    if "tumour" in regions:
        drawing = _Turned(_drawing_axis(marked["tumour"]), near.grid.spacing)
        box = box_around(marked["tumour"], REACH_MM / near.grid.spacing)
        tumour = complete_tumour(
            images=[drawing(each) for each in near.images(other_images, marked["tumour"], box)],
            spacing=drawing.spacing,
            drawn=drawing(near.mask(marks.drawn.get("tumour"))[box]),
            seeds=drawing(near.mask(marks.seeds)[box]),
            excluded=drawing(((barred["tumour"] | fat) & ~marked["tumour"])[box]),
            settings=settings,
        )
        whole = np.zeros_like(fat)
        whole[box] = drawing.back(tumour.mask)
        found["tumour"] = whole & ~_apart(marked["rectum"], whole) | marked["tumour"]
        misreading = tumour.misreading
        if tumour.next_slice is not None:
            index = tumour.next_slice + box[drawing.axis].start
            next_outline = _next_outline(found["tumour"], drawing.axis, index, near.grid, image.grid)
    if {"rectum", "mesorectum"} & set(regions):
        compartment = Compartment(
            image=across(near.signal),
            spacing=across.spacing,
            tumour=across(found["tumour"]),
            rectum_marks=across(marked["rectum"]),
            not_rectum=across(barred["rectum"] | fat),
            fascia_marks=across(marked["mesorectum"]),
            not_mesorectum=across(barred["mesorectum"]),
            outlines=outlines,
        )
        if "rectum" in regions:
            found["rectum"] = across.back(compartment.rectum()) | marked["rectum"]
        if "mesorectum" in regions:
            found["mesorectum"] = across.back(compartment.mesorectum()) & ~found["rectum"] | fat
    return Completion({region: near.restored(found[region]) for region in regions}, next_outline, misreading)


class _Turned:
    """Views of arrays with another axis first."""

    def __init__(self, axis: int, spacing: Floats) -> None:
        self.axis = axis
        self.spacing = np.array([spacing[axis], *np.delete(spacing, axis)])

    def __call__(self, array: NDArray) -> NDArray:
        return np.moveaxis(array, self.axis, 0)

    def back(self, array: NDArray) -> NDArray:
        return np.moveaxis(array, 0, self.axis)


def _axis_across_rectum(grid: Grid, marks: Mapping[str, Mask]) -> int:
    """The slice axis, unless this is a sagittal or coronal stack with the marks running along its slices."""
    if head_foot_axis(grid) == 0 or fascia_outlines(marks["mesorectum"], marks["tumour"], grid.spacing[1:]):
        return 0
    extent = extent_mm(marks["rectum"] | marks["mesorectum"], grid.spacing)
    if extent.max() > 2 * extent[0]:
        return int(extent.argmax())
    return 0


def _drawing_axis(marks: Mask) -> int:
    """The slice axis, unless the marks lie on separate planes of another view."""
    for axis in (1, 2):
        planes = occupied_slices(np.moveaxis(marks, axis, 0))
        if len(occupied_slices(marks)) > 2 and 1 not in np.diff(planes):
            return axis
    return 0


def _apart(rectum: Mask, tumour: Mask) -> Mask:
    """The rectum's marks that the tumour keeps out of. One filled in over most of it is meant to hold it."""
    if not rectum.any():
        return rectum
    holds = 2 * (rectum & tumour).sum(axis=(1, 2), keepdims=True) > tumour.sum(axis=(1, 2), keepdims=True)
    return np.asarray(rectum & ~holds)


def _next_outline(tumour: Mask, axis: int, index: int, own: Grid, image: Grid) -> NextOutline:
    """A slice of the tumour's own grid, in the terms of the image as it is stored."""
    box = box_around(tumour, 0)
    voxels = np.argwhere(tumour[box]) + [span.start for span in box]
    distances = np.abs(voxels[:, axis] - index)
    nearest = voxels[distances == distances.min()]
    voxel = nearest[np.linalg.norm(nearest - nearest.mean(axis=0), axis=1).argmin()]
    voxel[axis] = index
    place = own.to_patient(voxel)
    stored_axis = int(np.abs(image.directions.T @ own.directions[:, axis]).argmax())
    left, posterior, head = place.round(2).tolist()
    return NextOutline((left, posterior, head), _AXES[stored_axis], round(image.to_index(place)[stored_axis]))
