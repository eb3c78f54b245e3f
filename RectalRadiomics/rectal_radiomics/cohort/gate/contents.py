"""What a visit holds, in the terms that every test of the gate uses."""

import math
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import count, takewhile
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rectal_radiomics.errors import InputError
from rectal_radiomics.findings import Place
from rectal_radiomics.imaging.grids import bounding_box, crop, slice_axis
from rectal_radiomics.imaging.scan import DRAWN_ON, Scan
from rectal_radiomics.imaging.sequences import family
from rectal_radiomics.imaging.volume import Grid, Volume

ANATOMICAL = ("t2w", "image", "t1w")
"""The images on which all of the body has signal, and air has none."""

_SAMPLED_VOXELS = 8000
_SAMPLES: WeakKeyDictionary[Volume, NDArray[np.float64]] = WeakKeyDictionary()


def shown_sequences(scan: Scan) -> dict[str, str]:
    """One sequence for each image, by the image's name; for DCE the last phase."""
    shown = {name: name for name in (*ANATOMICAL, "adc", "dwi") if scan.has_image(name)}
    phases = list(takewhile(scan.has_image, (f"dce{number}" for number in count(1))))
    if not phases:
        phases = sorted(column for column in scan.image_columns if family(column) == "dce" and column != "dce")
    if phases:
        shown["dce"] = phases[-1]
    return shown


def image_name(sequence: str) -> str:
    """The image that a sequence or a column belongs to: ``dce`` for ``sub2``, and ``dwi`` for ``dwi1``."""
    if sequence.startswith("dwi"):
        return "dwi"
    return family(sequence)


def columns_behind(scan: Scan, sequence: str) -> list[str]:
    """The cohort table's columns that a sequence's image is read or computed from."""
    name = image_name(sequence)
    if name == "adc" and "adc" not in scan.image_columns:
        name = "dwi"
    return [column for column in scan.image_columns if image_name(column) == name]


def first_volume(scan: Scan, column: str) -> Volume | None:
    """A column's first volume as it was read. None if it is unreadable, which is a finding of its own."""
    with suppress(InputError):
        return scan.given(column).volumes[0]
    return None


def file_behind(scan: Scan, name: str) -> Path | None:
    return next(map(scan.files.images.get, columns_behind(scan, name)), None)


@dataclass(frozen=True, eq=False)
class Contour:
    """One contour as it was drawn.

    Attributes:
        key: Its region, with the image that it alone is for, if any: ``tumour`` or ``tumour_adc``.
        mask: Its voxels, on the whole grid.
        stored_on: The grid that its file gives.
        drawn_on: The image that it is likeliest to have been drawn on; empty where the visit has none.
        file: Where it was read from.
    """

    key: str
    mask: Volume
    stored_on: Grid
    drawn_on: str
    file: Path | None

    @property
    def region(self) -> str:
        return self.key.partition("_")[0]

    @property
    def sequence(self) -> str:
        return self.key.partition("_")[2]

    @property
    def title(self) -> str:
        if self.sequence:
            return f"{self.region} on {self.sequence}"
        return self.region

    @cached_property
    def cropped(self) -> Volume:
        """The smallest box around it, which has no voxels if it is empty."""
        return crop(self.mask, bounding_box(self.mask.array) or (slice(0, 0),) * 3)

    @cached_property
    def voxels(self) -> int:
        return int(np.count_nonzero(self.cropped.array))

    @cached_property
    def proportions(self) -> tuple[list[int], list[int]]:
        """The voxels on each slice, and the sides of its box: the same in any format and order of axes."""
        slices = np.moveaxis(self.cropped.array, slice_axis(self.mask.grid), 0)
        return sorted(int(np.count_nonzero(plane)) for plane in slices), sorted(slices.shape)

    @cached_property
    def centre(self) -> Place | None:
        """The middle of its box."""
        if not self.voxels:
            return None
        return place_at(self.cropped.grid, (np.array(self.cropped.grid.shape) - 1) / 2)

    @property
    def about(self) -> dict[str, Any]:
        """The fields that make a finding this contour's."""
        return {"region": self.region, "sequence": self.sequence, "file": self.file}


def contours_of(scan: Scan) -> dict[str, Contour]:
    contours = {}
    for key, mask in scan.contours.items():
        drawn_on = _drawn_on(scan, key.partition("_")[2])
        contours[key] = Contour(key, mask, scan.stored_grid(key), drawn_on, scan.contour_file(key))
    return contours


def _drawn_on(scan: Scan, sequence: str) -> str:
    for name in (sequence, *DRAWN_ON):
        if (not sequence or family(name) == family(sequence)) and scan.has_image(name):
            return name
    return ""


def in_view(grid: Grid, points: NDArray[np.float64]) -> NDArray[np.bool_]:
    """Which points lie within a grid's field of view."""
    first, second, third = (np.abs(grid.to_index(points) - (np.array(grid.shape) - 1) / 2) * 2 < grid.shape).T
    return np.asarray(first & second & third)


def place_at(grid: Grid, index: ArrayLike) -> Place:
    left, posterior, head = grid.to_patient(index).round(2).tolist()
    return left, posterior, head


def place_in(mask: Volume) -> Place:
    """The place of a mask's middle voxel, which lies in the mask whatever its shape."""
    indices = np.argwhere(mask.array)
    return place_at(mask.grid, indices[len(indices) // 2])


def sample_of(values: NDArray[Any]) -> NDArray[np.float64]:
    """A few thousand finite values from all over an array, sorted, so that a percentile is an index."""
    step = max(values.size // _SAMPLED_VOXELS, 1)
    while math.gcd(step, values.size) > 1:  # A step that divides the rows would see a few columns alone.
        step += 1
    sample = np.sort(values.reshape(-1)[::step]).astype(np.float64)
    return np.asarray(sample[np.isfinite(sample)])


def sample_of_image(image: Volume) -> NDArray[np.float64]:
    """Several tests ask for it."""
    if image not in _SAMPLES:
        _SAMPLES[image] = sample_of(image.array)
    return _SAMPLES[image]


def percentile(ordered: NDArray[np.float64], percent: float) -> float:
    """Of sorted values; NaN if there are none."""
    if not ordered.size:
        return float("nan")
    return float(ordered[round(percent / 100 * (ordered.size - 1))])


def values_in(image: Volume, mask: Volume) -> NDArray[Any]:
    """An image's values within a mask on its grid."""
    box = bounding_box(mask.array) or (slice(0, 0),) * 3
    return image.array[box][mask.array[box]]


def enclosed_by(planes: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Within each plane, the places that have part of the mask at or beyond them in all four directions."""
    enclosed = np.ones(planes.shape, bool)
    for axis in (-1, -2):
        enclosed &= np.logical_or.accumulate(planes, axis)
        enclosed &= np.flip(np.logical_or.accumulate(np.flip(planes, axis), axis), axis)
    return enclosed
