"""NRRD, NIfTI and MetaImage files, read by ITK."""

import gzip
import math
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
from rectal_radiomics.imaging.limits import require_size, squared
from rectal_radiomics.imaging.volume import Grid, Volume

SYNTHETIC_KEY = "RectalRadiomics_synthetic"
B_VALUES_KEY = "RectalRadiomics_b_values"
TIMES_KEY = "RectalRadiomics_times"

_READERS = {
    ".nrrd": "NrrdImageIO", ".nhdr": "NrrdImageIO", ".mha": "MetaImageIO", ".mhd": "MetaImageIO",
    ".nii": "NiftiImageIO",
}  # fmt: skip
_NIFTI_TYPES = {
    "2": "u1", "4": "i2", "8": "i4", "16": "f4", "64": "f8", "256": "i1", "512": "u2", "768": "u4",
    "1024": "i8", "1280": "u8",
}  # fmt: skip
_NIFTI_LITTLE_ENDIAN = (348).to_bytes(4, "little")
_NIFTI_HEADER_BYTES = 352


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


def read_header(path: Path) -> Header:
    """Geometry and header fields, without reading the voxels."""
    with _within_itks_reach(path) as readable:
        return _open(readable, path)[1]


def read_file(path: Path) -> tuple[tuple[Volume, ...], dict[str, str]]:
    """The 3D volumes in a file, and its header fields."""
    with _within_itks_reach(path) as readable, _reading(path):
        reader, header = _open(readable, path)
        if path.suffix.lower() == ".mha":
            _require_checksum(path)
        voxels = _nifti_voxels(path, header) if itk_reader(path) == "NiftiImageIO" else _itk_voxels(reader)
    frames = voxels.reshape(header.frames, *header.grid.shape)
    return tuple(Volume(frame, header.grid, header.synthetic) for frame in frames), header.fields


def _itk_voxels(reader: sitk.ImageFileReader) -> NDArray[Any]:
    image = reader.Execute()
    voxels = sitk.GetArrayViewFromImage(image)
    return np.array(np.moveaxis(voxels, -1, 0) if image.GetNumberOfComponentsPerPixel() > 1 else voxels, order="C")


def _require_checksum(path: Path) -> None:
    """ITK returns whatever it could uncompress from a damaged MetaImage file."""
    header, _, voxels = path.read_bytes().partition(b"ElementDataFile = LOCAL")
    if voxels and b"CompressedData = True" in header:
        zlib.decompress(voxels.partition(b"\n")[2], wbits=47)


def _nifti_voxels(path: Path, header: Header) -> NDArray[Any]:
    """ITK would fill a truncated NIfTI file with zeros, and turn NaN into 0, without a word."""
    fields = header.fields
    with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
        order = "<" if file.read(4) == _NIFTI_LITTLE_ENDIAN else ">"
        file.seek(max(int(float(fields["vox_offset"])), _NIFTI_HEADER_BYTES))
        voxels = np.empty(header.frames * math.prod(header.grid.shape), order + _NIFTI_TYPES[fields["datatype"]])
        if file.readinto(voxels.view(np.uint8).data) < voxels.nbytes:
            raise EOFError
        file.read(1)  # reaches gzip's checksum
        file.seek(0)
        slope, intercept = np.frombuffer(file.read(120), f"{order}f4", offset=112)
    voxels = voxels.astype(voxels.dtype.newbyteorder("="), copy=False)
    if not np.isfinite(slope) or slope == 0 or (slope, intercept) == (1, 0):
        return voxels
    return (voxels * np.float64(slope) + np.nan_to_num(intercept)).astype(np.float32)


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        with quiet_itk():
            yield
    except (RuntimeError, EOFError, KeyError, gzip.BadGzipFile, zlib.error) as error:
        raise InputError(
            f"{path} is cut short, damaged or not in the format of its name; copy or export it again."
        ) from error


@contextmanager
def _within_itks_reach(path: Path) -> Iterator[Path]:
    """ITK opens only ASCII paths on Windows, and only UTF-8 ones elsewhere; any other file is lent to it as a copy."""
    if str(path).isascii() or (os.name != "nt" and str(path).isprintable()) or path.suffix.lower() in (".nhdr", ".mhd"):
        yield path
        return
    with tempfile.TemporaryDirectory() as folder:
        yield shutil.copyfile(
            path, Path(folder, "image" + (".nii.gz" if path.suffix.lower() == ".gz" else path.suffix))
        )


def _open(readable: Path, path: Path) -> tuple[sitk.ImageFileReader, Header]:
    # Without this ITK refuses axes that were rounded to a few decimals. They are mended, or refused as shear, below.
    os.environ["ITK_NIFTI_SFORM_PERMISSIVE"] = "ON"
    reader = sitk.ImageFileReader()
    reader.SetImageIO(itk_reader(path))
    reader.SetFileName(str(readable))
    with _reading(path):
        reader.ReadImageInformation()
    fields = {key: reader.GetMetaData(key) for key in reader.GetMetaDataKeys() if key.isascii()}
    size, dimensions, components = reader.GetSize(), reader.GetDimension(), reader.GetNumberOfComponents()
    require_size((*size, components), str(path))
    if "complex" in sitk.GetPixelIDValueAsString(reader.GetPixelID()):
        raise InputError(f"{path} holds complex numbers; export the magnitude image.")
    if dimensions < 3 or (components > 1 and _is_colour(path, reader, fields)):
        raise InputError(f"{path} is a flat or colour picture, not an MR volume; export the series itself.")
    affine = np.eye(4)
    axes = np.reshape(reader.GetDirection(), (dimensions, dimensions)) * reader.GetSpacing()
    affine[:3, :3], affine[:3, 3] = axes[:3, 2::-1], reader.GetOrigin()[:3]
    exact = (reader.GetSpacing(), reader.GetDirection()) if dimensions == 3 else None
    grid = squared(Grid(size[2::-1], affine, exact), str(path))
    if int(fields.get("sform_code", 0)) > 0:
        grid = _mended(grid, fields, path)
    return reader, Header(grid, components * int(np.prod(size[3:])), fields)


def _mended(grid: Grid, fields: dict[str, str], path: Path) -> Grid:
    """Take NIfTI axes that are not quite perpendicular from the file: ITK's repair can turn them by degrees."""
    ras = np.array([fields[f"srow_{axis}"].split() for axis in "xyz"], dtype=float)
    affine = grid.affine.copy()
    affine[:3, :3] = ras[:, 2::-1] * [[-1], [-1], [1]]
    stored = Grid(grid.shape, affine)
    square = squared(stored, str(path))
    if square is stored and fields.get("ITK_sform_corrected") != "YES":
        return grid
    affine[:3, :3] = square.directions * grid.spacing
    return Grid(grid.shape, affine)


def _is_colour(path: Path, reader: sitk.ImageFileReader, fields: dict[str, str]) -> bool:
    """Three or four bytes to a voxel are a colour, unless the header says that they are layers or frames."""
    if reader.GetPixelID() != sitk.sitkVectorUInt8 or reader.GetNumberOfComponents() not in (3, 4):
        return False
    # ITK does not pass on the kind of the axis that holds the components.
    with path.open("rb") as file:
        listed = any(line.startswith(b"kinds:") and b"list" in line for line in file.read(4096).splitlines())
    return not listed and "Segment0_ID" not in fields
