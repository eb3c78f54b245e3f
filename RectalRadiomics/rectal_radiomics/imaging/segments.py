"""The segments in a mask file, before anyone has said which region each of them is."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rectal_radiomics.errors import InputError
from rectal_radiomics.imaging.formats.header import damaged
from rectal_radiomics.imaging.label_names import Label, stored_labels
from rectal_radiomics.imaging.reading import existing, is_volume_file, read_file
from rectal_radiomics.imaging.volume import Grid, Volume

MAX_LABELS = 255

_ROUNDING_NOISE = 1e-6
_NOISE_BESIDE_LABELS = 0.003
"""Below 1/255, which is a label."""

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
    if not is_volume_file(existing(path)):
        from rectal_radiomics.imaging.dicom.contours import Contours

        return Contours.at(path).segments(references)
    layers, fields = read_file(path)
    try:
        labels = stored_labels(fields, len(layers))
    except ValueError:
        raise damaged(path) from None
    if labels:
        return [_named_segment(label, labels, layers, path) for label in labels]
    if len(layers) > 1:
        cause = f"{path} holds {len(layers)} volumes and no segment names"
        raise InputError(cause, "save it from Slicer as .seg.nrrd.", kind="labels", file=path)
    return label_segments(layers[0], path)


def _named_segment(label: Label, labels: list[Label], layers: tuple[Volume, ...], path: Path) -> Segment:
    if 0 <= label.layer < len(layers) and 0 < label.value < 2**31:
        return Segment(label.name, label.value, partial(_named_mask, label, labels, layers[label.layer], path))
    if not any(layer.array.any() for layer in layers):  # Slicer writes one voxel, whatever layers it names
        return Segment(label.name, None, partial(_equal, layers[0], 1))
    cause = f'{path} has no layer or label for its segment "{label.name}"'
    raise InputError(cause, "save it again from Slicer.", kind="damaged", file=path)


def _named_mask(label: Label, labels: list[Label], layer: Volume, path: Path) -> Volume:
    """An empty segment may be a complete response, so it is believed only if the names account for every voxel."""
    mask = _equal(layer, label.value)
    named = [0, *(other.value for other in labels if other.layer == label.layer)]
    if not mask.array.any() and not np.isin(layer.array, named).all():
        cause = (
            f'{path} has no voxels with the label of its segment "{label.name}", and has labels that it does not name'
        )
        raise InputError(cause, "save it again from the program that it was drawn in.", kind="labels", file=path)
    return mask


def label_segments(volume: Volume, path: Path | str) -> list[Segment]:
    """The labels of a plain label map, the background first."""
    if volume.array.dtype.kind == "f":
        volume = volume.with_array(_whole_labels(volume.array, path))
    values = np.unique(volume.array[volume.array != 0])
    if len(values) > MAX_LABELS:
        cause = f"{path} holds {len(values):,} different values, like an image"
        raise InputError(cause, "give the mask in its place.", kind="labels")
    return [Segment(None, int(value), partial(_equal, volume, value)) for value in (0, *values)]


def _whole_labels(stored: NDArray[Any], path: Path | str) -> NDArray[np.int32]:
    """The labels of a mask that was stored as floating point. No voxel that was drawn is rounded away."""
    drawn = np.abs(stored) > _ROUNDING_NOISE  # which NaN is not
    values = stored[drawn].astype(float)
    labels = np.zeros(stored.shape, np.int32)
    if not values.size:
        return labels
    if np.abs(values).max() < 2**23:
        # Scripts divide a mask by 255 as they would a picture.
        for scaled in (values, values * 255):
            whole = np.rint(scaled)
            lost = np.abs(scaled[whole == 0])
            if np.abs(scaled - whole).max() <= 0.01 and whole.any() and not (lost > _NOISE_BESIDE_LABELS).any():
                labels[drawn] = whole
                return labels
        if np.ptp(values) <= 0.01 * np.abs(values).max():
            return drawn.astype(np.int32)
    cause = f"{path} holds fractions, not labels"
    raise InputError(cause, "threshold it, or give the mask as it was drawn.", kind="labels")


def _equal(volume: Volume, value: float) -> Volume:
    return volume.with_array(volume.array == value)
