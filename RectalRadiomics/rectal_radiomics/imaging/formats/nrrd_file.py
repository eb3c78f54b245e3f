"""NRRD files. ITK would skip gzip's checksum and misplace a left-anterior-superior space; pynrrd drops names that are
not ASCII. So pynrrd parses the standard fields, and the rest is done here.
"""

import bz2
import math
import re
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

import nrrd
import numpy as np
from isal import igzip
from numpy.typing import NDArray

from rectal_radiomics.files import replacing
from rectal_radiomics.imaging.formats.header import (
    Header,
    complex_valued,
    damaged,
    is_garbled,
    picture,
    recorded_source,
)
from rectal_radiomics.imaging.formats.payload import read_array, refusing_damage
from rectal_radiomics.imaging.limits import require_size, squared
from rectal_radiomics.imaging.volume import Grid

_MAX_HEADER_BYTES = 2**22
_TYPES = {
    "i1": "int8|int8_t|signed char",
    "u1": "uint8|uint8_t|uchar|unsigned char",
    "i2": "int16|int16_t|short|short int|signed short|signed short int",
    "u2": "uint16|uint16_t|ushort|unsigned short|unsigned short int",
    "i4": "int32|int32_t|int|signed int",
    "u4": "uint32|uint32_t|uint|unsigned int",
    "i8": "int64|int64_t|longlong|long long|long long int|signed long long|signed long long int",
    "u8": "uint64|uint64_t|ulonglong|unsigned long long|unsigned long long int",
    "f4": "float",
    "f8": "double",
}
_SIGNS_TO_LPS = {
    "left-posterior-superior|lps|scanner-xyz|3d-right-handed|3d-left-handed|": (1, 1, 1),
    "right-anterior-superior|ras": (-1, -1, 1),
    "left-anterior-superior|las": (1, -1, 1),
}
_MILLIMETRES = {"m": 1000, "cm": 10, "um": 0.001, "microns": 0.001}
_FIELD_NAMES = (
    "type|dimension|sizes|endian|encoding|content|kinds|labels|units|spacings|thicknesses|center(ing)?s|number|"
    "space( dimension| directions| origin| units)?|measurement frame|axis ?(mins|maxs)|(old ?)?(min|max)|"
    "(line|byte) ?skip|data ?file|block ?size|sample ?units"
)


@dataclass(frozen=True)
class _Parsed:
    header: Header
    standard: dict[str, Any]
    order: list[int]
    """The file's axes, fastest first, as: the three of space, then those that list volumes."""


def read_header(path: Path) -> Header:
    with refusing_damage(path), path.open("rb") as file:
        return _parse(file, path).header


def read_voxels(path: Path) -> tuple[NDArray[Any], Header]:
    with refusing_damage(path), path.open("rb") as file:
        parsed = _parse(file, path)
        detached = parsed.standard.get("datafile")
        if detached:
            with (path.parent / detached).open("rb") as data_file:
                voxels = _decode(data_file, parsed.standard)
        else:
            voxels = _decode(file, parsed.standard)
    by_axis = voxels.reshape(parsed.standard["sizes"], order="F").transpose(parsed.order)
    return np.ascontiguousarray(by_axis.T), parsed.header


def write(
    path: Path,
    arrays: Sequence[NDArray[Any]],
    grid: Grid,
    fields: Mapping[str, str],
    *,
    compress: bool,
    interleave: bool = False,
) -> None:
    """Write volumes one after the other, or voxel by voxel as Slicer does the layers of a segmentation.

    The same voxels always give the same bytes.
    """
    dtype = np.result_type(*{array.dtype for array in arrays})
    if dtype.kind == "b":
        dtype = np.dtype(np.uint8)
    sizes = list(grid.shape[::-1])
    directions = [_vector(axis) for axis in grid.affine[:3, 2::-1].T]
    kinds = ["domain", "domain", "domain"]
    if len(arrays) > 1:  # Slicer opens an axis of the kind "list" as a sequence, and a "vector" as a colour.
        axis = 0 if interleave else 3
        sizes.insert(axis, len(arrays))
        directions.insert(axis, "none")
        kinds.insert(axis, "list")
    if interleave:
        arrays = [np.stack(arrays, axis=-1)]
    lines = [
        "NRRD0005",
        f"type: {_TYPES[dtype.str[1:]].partition('|')[0]}",
        f"dimension: {len(sizes)}",
        "space: left-posterior-superior",
        f"sizes: {' '.join(map(str, sizes))}",
        f"space directions: {' '.join(directions)}",
        f"kinds: {' '.join(kinds)}",
        "endian: little",
        f"encoding: {'gzip' if compress else 'raw'}",
        f"space origin: {_vector(grid.affine[:3, 3])}",
    ]
    for key, value in fields.items():
        escaped = value.replace("\\", "\\\\").replace("\n", "\\n")
        lines.append(f"{key}:={escaped}")
    with replacing(path) as scratch, scratch.open("wb") as file:
        file.write("\n".join([*lines, "\n"]).encode())
        stream: Any = file
        if compress:
            stream = igzip.IGzipFile("", "wb", compresslevel=2, fileobj=file, mtime=0)
        with stream:
            for array in arrays:
                stream.write(np.ascontiguousarray(array, dtype.newbyteorder("<")).reshape(-1).view(np.uint8).data)


def _vector(numbers: NDArray[np.float64]) -> str:
    return f"({','.join(map(repr, numbers.tolist()))})"


def _parse(file: BinaryIO, path: Path) -> _Parsed:
    standard, fields = _read_fields(file, path)
    sizes = standard["sizes"].tolist()
    if len(sizes) != standard["dimension"] or min(sizes) < 1:
        raise damaged(path)
    require_size(sizes, str(path))
    spatial = _spatial_axes(standard, path)
    listed = [axis for axis in range(len(sizes)) if axis not in spatial]
    frames = math.prod(sizes[axis] for axis in listed)
    _refuse_colour(standard, fields, frames, path)
    shape = [sizes[axis] for axis in reversed(spatial)]
    grid = squared(_grid(shape, spatial, standard), str(path))
    return _Parsed(Header(grid, frames, fields, recorded_source(fields)), standard, spatial + listed)


def _read_fields(file: BinaryIO, path: Path) -> tuple[dict[str, Any], dict[str, str]]:
    """The standard fields, their names without spaces; and the free ones."""
    lines = [file.readline(16).decode()]
    fields = {}
    data_file = None
    while True:
        line = file.readline(_MAX_HEADER_BYTES).decode(errors="replace").rstrip("\r\n")
        if not line:
            break
        if file.tell() > _MAX_HEADER_BYTES or is_garbled(line):
            raise damaged(path)
        name, _, value = line.partition(": ")
        if line.startswith("#"):
            continue
        if re.fullmatch("data ?file", name):
            data_file = value.strip()
        elif re.fullmatch(_FIELD_NAMES, name.lower()):
            lines.append(f"{name.lower()}: {value}")
        else:
            key, value = line.split(":=", 1)  # A misspelt "space origin" fails here, and is not passed over.
            if key in fields and key.startswith("Segment"):
                raise damaged(path)
            fields[key] = re.sub(r"\\([\\n])", _unescaped, value)
    try:
        with warnings.catch_warnings(action="ignore"):
            parsed = nrrd.read_header(lines)
    except nrrd.NRRDError as error:
        raise damaged(path) from error
    standard = {name.replace(" ", ""): value for name, value in parsed.items()}
    return standard | {"datafile": data_file}, fields


def _unescaped(match: re.Match[str]) -> str:
    return match[1].replace("n", "\n")


def _spatial_axes(standard: dict[str, Any], path: Path) -> list[int]:
    axes = range(standard["dimension"])
    if "spacedirections" in standard:
        spatial = [axis for axis in axes if not np.isnan(standard["spacedirections"][axis]).all()]
    elif "kinds" in standard:
        spatial = [axis for axis in axes if standard["kinds"][axis] in ("domain", "space", "none", "???")]
    else:
        spatial = list(axes)
    if len(spatial) < 3:
        raise picture(path)
    return spatial[:3]


def _refuse_colour(standard: dict[str, Any], fields: dict[str, str], frames: int, path: Path) -> None:
    """Three or four bytes to a voxel are a colour, unless the header says that they are layers or frames."""
    kinds = " ".join(standard.get("kinds", ())).lower()
    if "complex" in kinds:
        raise complex_valued(path)
    layered = any(key.startswith(("Segment", "org.mitk.")) for key in fields)
    in_bytes = "vector" in kinds and frames in (3, 4) and _dtype(standard) == np.uint8
    if "color" in kinds or (in_bytes and not layered):
        raise picture(path)


def _grid(shape: list[int], spatial: list[int], standard: dict[str, Any]) -> Grid:
    """ITK's arithmetic, step for step, so that the spacing and direction are those that pyradiomics would have."""
    if "spacedirections" in standard:
        space = standard.get("space", "").lower().removesuffix("-time")
        signs = np.array(_looked_up(space, _SIGNS_TO_LPS))
        scale = signs * _MILLIMETRES.get(standard.get("spaceunits", ["mm"])[0], 1)
        steps = np.array([standard["spacedirections"][axis][:3] for axis in spatial]) * scale
        origin = standard.get("spaceorigin", np.zeros(3))[:3] * scale
    else:
        unknown = np.full(standard["dimension"], np.nan)
        steps = np.diag(np.nan_to_num(standard.get("spacings", unknown)[spatial], nan=1))
        origin = np.nan_to_num(standard.get("axismins", unknown)[spatial] + steps.diagonal() / 2)
    spacing = np.sqrt((steps * steps).sum(axis=1))
    return Grid.from_itk(shape, origin, spacing, steps.T * (1 / spacing))


def _looked_up(name: str, by_names: Mapping[str, Any]) -> Any:
    for names, value in by_names.items():
        if name in names.split("|"):
            return value
    raise KeyError(name)


def _dtype(standard: dict[str, Any]) -> np.dtype[Any]:
    codes = {names: code for code, names in _TYPES.items()}
    return np.dtype(_looked_up(standard["type"].lower(), codes))


def _decode(file: BinaryIO, standard: dict[str, Any]) -> NDArray[Any]:
    dtype, count = _dtype(standard), int(standard["sizes"].prod())
    for _ in range(min(standard.get("lineskip", 0), _MAX_HEADER_BYTES)):
        file.readline()
    encoding = standard["encoding"].lower()
    if encoding in ("ascii", "text", "txt"):
        return np.array(file.read().split(), float).astype(dtype)
    if dtype.itemsize > 1:
        dtype = dtype.newbyteorder({"little": "<", "big": ">"}[standard["endian"].lower()])  # type: ignore[arg-type]
    stream: Any = file
    if encoding != "raw":
        stream = {"gzip": igzip, "gz": igzip, "bzip2": bz2, "bz2": bz2}[encoding].open(file)
    skip = standard.get("byteskip", 0)
    if skip == -1:
        stream.seek(-count * dtype.itemsize, 2)
    elif skip:
        stream.seek(skip, 1)
    return read_array(stream, dtype, count)
