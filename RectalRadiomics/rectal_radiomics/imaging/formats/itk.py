"""Calling ITK safely: quietly, and on paths that it can open."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import SimpleITK as sitk
from numpy.typing import NDArray

from rectal_radiomics.errors import InputError
from rectal_radiomics.imaging.formats.header import complex_valued, picture
from rectal_radiomics.imaging.limits import squared
from rectal_radiomics.imaging.volume import Frames, Grid, Volume


@contextmanager
def quiet_itk() -> Iterator[None]:
    """Keep ITK's C libraries, which print straight to the process's streams, off the console."""
    try:
        console = os.dup(2)
    except OSError:  # a windowed program may have no console
        yield
        return
    try:
        with Path(os.devnull).open("wb") as nowhere:
            os.dup2(nowhere.fileno(), 2)
        yield
    finally:
        os.dup2(console, 2)
        os.close(console)


@contextmanager
def within_reach(path: Path) -> Iterator[Path]:
    """The path itself, or a name for a copy: ITK opens only ASCII paths on Windows, and only UTF-8 ones elsewhere."""
    if str(path).isascii() or (os.name != "nt" and str(path).isprintable()):
        yield path
        return
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder, "image" + path.suffix.replace(".gz", ".nii.gz"))


def write_with_itk(image: sitk.Image, path: Path, compress: bool) -> None:
    with within_reach(path) as writable, quiet_itk():
        path.touch()  # ITK says only "failed" of a folder that is read-only
        sitk.WriteImage(image, str(writable), compress)
        if writable != path:
            shutil.copyfile(writable, path)


def voxels_by_frame(image: sitk.Image) -> NDArray[Any]:
    """A copy of the voxels, with any components as the first axis."""
    voxels = sitk.GetArrayViewFromImage(image)
    if image.GetNumberOfComponentsPerPixel() > 1:
        voxels = np.moveaxis(voxels, -1, 0)
    return np.array(voxels, order="C")


def grid_of(image: sitk.Image | sitk.ImageFileReader, name: str) -> Grid:
    """The grid of the first three axes. All but a volume of real numbers is refused."""
    dimensions = image.GetDimension()
    if "complex" in sitk.GetPixelIDValueAsString(image.GetPixelID()):
        raise complex_valued(name)
    if dimensions < 3:
        raise picture(name)
    direction = np.reshape(image.GetDirection(), (dimensions, dimensions))[:3, :3]
    return squared(
        Grid.from_itk(image.GetSize()[2::-1], image.GetOrigin()[:3], image.GetSpacing()[:3], direction), name
    )


def frames_from_sitk(image: sitk.Image, name: str) -> Frames:
    """The volumes of a 3D, 4D or vector image. ``name`` stands for it in messages."""
    if not isinstance(image, sitk.Image):
        raise InputError(f"{name} is of the type {type(image).__name__}", "give a SimpleITK image.", kind="unreadable")
    grid = grid_of(image, name)
    voxels = np.reshape(voxels_by_frame(image), (-1, *grid.shape))
    return Frames(tuple(Volume(frame, grid) for frame in voxels))
