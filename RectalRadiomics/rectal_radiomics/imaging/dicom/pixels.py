"""The voxel values of a stack, each slice with its own rescaling."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rectal_radiomics.errors import InputError
from rectal_radiomics.imaging.dicom.decoding import decode, drop_unused_bits
from rectal_radiomics.imaging.dicom.files import Reader
from rectal_radiomics.imaging.dicom.headers import Slice
from rectal_radiomics.imaging.dicom.layout import Layout
from rectal_radiomics.imaging.volume import Frames, Volume


def read_voxels(layout: Layout, name: str) -> Frames:
    """A stack's volumes. ``name`` stands for it in messages, since a path may hold a patient's name."""
    slices = layout.slices
    voxels = _rescaled(stored_values(slices, name), slices).reshape(len(layout.volumes), *layout.grid.shape)
    volumes = tuple(Volume(frame, layout.grid, source=layout.source) for frame in voxels)
    return Frames(volumes, layout.b_values, layout.times)


def stored_values(slices: Sequence[Slice], name: str) -> NDArray[Any]:
    """The values of slices of one size before rescaling, by slice, row and column."""
    with _decoding(name):
        return _stored(slices)


def decoded_file(path: str, name: str) -> NDArray[Any]:
    """The values of all of a file's frames before rescaling."""
    with _decoding(name):
        return decode(Reader().whole(path))


@contextmanager
def _decoding(name: str) -> Iterator[None]:
    try:
        yield
    except MemoryError:
        raise
    except Exception as error:  # each decoder has its own kinds
        cause = f"The pixels of {name} are damaged or cannot be decoded"
        raise InputError(cause, "export it again uncompressed.", kind="damaged") from error


def _stored(slices: Sequence[Slice]) -> NDArray[Any]:
    formats = {id(image.series): image.series.pixels for image in slices}.values()
    if len(set(formats)) > 1:
        return np.concatenate([_stored([image]) for image in slices])
    (stored,) = set(formats)
    values = np.empty((len(slices), stored.rows, stored.columns), stored.dtype)
    by_file: dict[str, list[int]] = defaultdict(list)
    for index, image in enumerate(slices):
        by_file[image.path].append(index)
    reader = Reader()
    for path, indices in by_file.items():
        if slices[indices[0]].offset is None:
            values[indices] = decode(reader.whole(path))[[slices[index].frame for index in indices]]
            continue
        with open(path, "rb", buffering=0) as file:  # noqa: PTH123
            for index in indices:
                file.seek(slices[index].offset or 0)
                if file.readinto(values[index].data) != stored.frame_bytes:
                    raise EOFError
    drop_unused_bits(values, stored)
    return values


def _rescaled(stored: NDArray[Any], slices: Sequence[Slice]) -> NDArray[Any]:
    slopes = np.array([image.slope for image in slices])
    intercepts = np.array([image.intercept for image in slices])
    gains = np.array([image.gain or 0 for image in slices])
    if not slopes.any():  # Some exports write 0 for no scaling.
        slopes[:] = 1
    if gains.all():
        slopes *= gains[0] / gains
        intercepts *= gains[0] / gains
    if (slopes == 1).all() and not intercepts.any():
        return stored
    values = np.empty(stored.shape, np.float32)
    for plane, source, slope, intercept in zip(values, stored, slopes, intercepts, strict=True):
        plane[...] = source * slope + intercept
    return values
