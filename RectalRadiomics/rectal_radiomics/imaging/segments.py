"""The segments in a mask file, before anyone has said which region each of them is."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from itertools import count, takewhile
from pathlib import Path

import numpy as np

from rectal_radiomics.errors import InputError
from rectal_radiomics.imaging.itk_files import itk_reader
from rectal_radiomics.imaging.reading import existing, read_file
from rectal_radiomics.imaging.volume import Grid, Volume

MAX_LABELS = 255

References = Callable[[], Iterable[Grid]]
"""Gives the grids that contours may have been drawn on, reading images only if they are needed."""


@dataclass(frozen=True)
class Segment:
    """One contour. Its voxels are made on request, since a file may hold a hundred organs."""

    name: str | None
    """None in a plain label map."""
    value: int | None
    mask: Callable[[], Volume]


def read_segments(path: Path, references: References) -> list[Segment]:
    """A file's segments; a label map's first is its background. RT structures are drawn on one of ``references``."""
    if not itk_reader(existing(path)):
        from rectal_radiomics.imaging.dicom.contours import read_contours

        return read_contours(path, references)
    layers, fields = read_file(path)
    numbers = list(
        takewhile(lambda number: f"Segment{number}_ID" in fields or f"Segment{number}_Name" in fields, count())
    )
    if numbers:
        return [_slicer_segment(number, layers, fields, path) for number in numbers]
    if len(layers) > 1:
        raise InputError(f"{path} holds {len(layers)} volumes and no segment names; save it from Slicer as .seg.nrrd.")
    return label_segments(layers[0], path)


def _slicer_segment(number: int, layers: tuple[Volume, ...], fields: dict[str, str], path: Path) -> Segment:
    name = fields.get(f"Segment{number}_Name", "")
    try:
        # Before Slicer 4.11 each segment had a layer to itself, and the header gave neither field.
        layer = layers[int(fields.get(f"Segment{number}_Layer", number if len(layers) > 1 else 0))]
        value = int(fields.get(f"Segment{number}_LabelValue", 1 if len(layers) > 1 else number + 1))
    except (IndexError, ValueError):
        if not any(layer.array.any() for layer in layers):  # Slicer writes one voxel, whatever layers it names
            return Segment(name, None, partial(_equal, layers[0], 1))
        raise InputError(f'{path} has no layer for its segment "{name}"; save it again from Slicer.') from None
    return Segment(name, value, partial(_equal, layer, value))


def label_segments(volume: Volume, path: Path | str) -> list[Segment]:
    """The labels of a plain label map, the background first."""
    if volume.array.dtype.kind == "f":
        stored = np.nan_to_num(volume.array, nan=0, posinf=0.5, neginf=0.5)
        volume = volume.with_array(np.rint(stored))
        if np.abs(stored - volume.array).max() > 0.01:
            raise InputError(f"{path} holds fractions, not labels; threshold it, or give the mask as it was drawn.")
    values = np.unique(volume.array[volume.array != 0])
    if len(values) > MAX_LABELS:
        raise InputError(f"{path} holds {len(values):,} different values, like an image; give the mask in its place.")
    return [Segment(None, int(value), partial(_equal, volume, value)) for value in (0, *values)]


def _equal(volume: Volume, value: float) -> Volume:
    return volume.with_array(volume.array == value)
