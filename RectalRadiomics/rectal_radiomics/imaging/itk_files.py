"""NRRD and MetaImage files, and the geometry of NIfTI files, by way of ITK."""

import os
import shutil
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import SimpleITK as sitk
from numpy.typing import NDArray

from rectal_radiomics.errors import InputError
from rectal_radiomics.files import replacing
from rectal_radiomics.imaging.limits import require_size, squared
from rectal_radiomics.imaging.volume import Grid

SYNTHETIC_KEY = "RectalRadiomics_synthetic"
B_VALUES_KEY = "RectalRadiomics_b_values"
TIMES_KEY = "RectalRadiomics_times"

_READERS = {
    ".nrrd": "NrrdImageIO", ".nhdr": "NrrdImageIO", ".mha": "MetaImageIO", ".mhd": "MetaImageIO",
    ".nii": "NiftiImageIO",
}  # fmt: skip


@dataclass(frozen=True)
class Header:
    """What a file says of itself."""

    grid: Grid
    frames: int
    fields: dict[str, str]

    @property
    def synthetic(self) -> bool:
        return SYNTHETIC_KEY in self.fields or SYNTHETIC_KEY in self.fields.get("descrip", "")


def itk_reader(path: Path) -> str | None:
    """ITK's name for the format that the file's suffix stands for."""
    return None if path.is_dir() else _READERS.get(Path(path.name.lower().removesuffix(".gz")).suffix)


@contextmanager
def quiet_itk() -> Iterator[None]:
    """Keep ITK's C libraries, which print straight to the process's error stream, off the console."""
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


def itk_can_open(path: Path) -> bool:
    """ITK opens only ASCII paths on Windows, and only UTF-8 ones elsewhere."""
    return str(path).isascii() or (os.name != "nt" and str(path).isprintable())


def damaged(path: Path) -> InputError:
    return InputError(f"{path} is cut short, damaged or not in the format of its name; copy or export it again.")


def read_header(path: Path) -> Header:
    """Geometry and header fields, without reading the voxels."""
    with _lent(path) as readable:
        return open_with_itk(readable, path)[1]


def read_voxels(path: Path) -> tuple[NDArray[Any], Header]:
    with _lent(path) as readable, _reading(path):
        reader, header = open_with_itk(readable, path)
        if path.suffix.lower() == ".mha":
            _require_checksum(path)
        image = reader.Execute()
    return voxels_by_frame(image), header


def voxels_by_frame(image: sitk.Image) -> NDArray[Any]:
    """A copy of the voxels, with any components as the first axis."""
    voxels = sitk.GetArrayViewFromImage(image)
    if image.GetNumberOfComponentsPerPixel() > 1:
        voxels = np.moveaxis(voxels, -1, 0)
    return np.array(voxels, order="C")


def write_with_itk(image: sitk.Image, path: Path, compress: bool) -> None:
    with replacing(path) as scratch, _within_reach(scratch) as writable:
        scratch.touch()  # ITK says only "failed" of a folder that is read-only
        sitk.WriteImage(image, str(writable), compress)
        if writable != scratch:
            shutil.copyfile(writable, scratch)


def _require_checksum(path: Path) -> None:
    """ITK returns whatever it could uncompress from a damaged MetaImage file."""
    header, _, voxels = path.read_bytes().partition(b"ElementDataFile = LOCAL")
    if voxels and b"CompressedData = True" in header:
        zlib.decompress(voxels.partition(b"\n")[2], wbits=47)


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        with quiet_itk():
            yield
    except (RuntimeError, zlib.error) as error:
        raise damaged(path) from error


@contextmanager
def _within_reach(path: Path) -> Iterator[Path]:
    """The path itself, or a plain name for a copy where ITK cannot open it."""
    if itk_can_open(path) or path.suffix.lower() in (".nhdr", ".mhd"):  # these name a second file beside them
        yield path
        return
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder, "image" + (".nii.gz" if path.suffix.lower() == ".gz" else path.suffix))


@contextmanager
def _lent(path: Path) -> Iterator[Path]:
    with _within_reach(path) as readable:
        yield path if readable == path else shutil.copyfile(path, readable)


def open_with_itk(readable: Path, path: Path) -> tuple[sitk.ImageFileReader, Header]:
    """Read the header at ``readable``, which is ``path`` or stands for it, and refuse all but a volume."""
    reader = sitk.ImageFileReader()
    reader.SetImageIO(itk_reader(path))
    reader.SetFileName(str(readable))
    with _reading(path):
        reader.ReadImageInformation()
    fields = {key: reader.GetMetaData(key) for key in reader.GetMetaDataKeys() if key.isascii()}
    grid = grid_of(reader, str(path))
    components = reader.GetNumberOfComponents()
    require_size((*reader.GetSize(), components), str(path))
    if _is_colour(path, reader, fields):
        raise _picture(str(path))
    return reader, Header(grid, components * int(np.prod(reader.GetSize()[3:])), fields)


def grid_of(image: sitk.Image | sitk.ImageFileReader, name: str) -> Grid:
    """The grid of the first three axes. All but a volume of real numbers is refused."""
    dimensions = image.GetDimension()
    if "complex" in sitk.GetPixelIDValueAsString(image.GetPixelID()):
        raise InputError(f"{name} holds complex numbers; export the magnitude image.")
    if dimensions < 3:
        raise _picture(name)
    axes = np.reshape(image.GetDirection(), (dimensions, dimensions)) * image.GetSpacing()
    affine = np.eye(4)
    affine[:3, :3] = axes[:3, 2::-1]
    affine[:3, 3] = image.GetOrigin()[:3]
    stored = (image.GetSpacing(), image.GetDirection()) if dimensions == 3 else None
    return squared(Grid(image.GetSize()[2::-1], affine, stored), name)


def _picture(name: str) -> InputError:
    return InputError(f"{name} is a flat or colour picture, not an MR volume; export the series itself.")


def _is_colour(path: Path, reader: sitk.ImageFileReader, fields: dict[str, str]) -> bool:
    """Three or four bytes to a voxel are a colour, unless the header says that they are layers or frames."""
    if reader.GetPixelID() != sitk.sitkVectorUInt8 or reader.GetNumberOfComponents() not in (3, 4):
        return False
    if itk_reader(path) != "NrrdImageIO":
        return True
    import nrrd

    # ITK does not pass on the kind of the axis that holds the components.
    return "Segment0_ID" not in fields and "list" not in nrrd.read_header(str(path)).get("kinds", ())
