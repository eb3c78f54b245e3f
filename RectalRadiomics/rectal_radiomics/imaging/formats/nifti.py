"""NIfTI-1 and NIfTI-2 files, placed where ITK places them.

ITK itself fills a truncated file with zeros, turns NaN into 0, and reads no NIfTI-2; importing nibabel takes longer
than extracting a tumour's features.
"""

import math
from pathlib import Path
from typing import Any

import numpy as np
from isal import igzip
from numpy.typing import NDArray

from rectal_radiomics.imaging.formats.header import Header, complex_valued, damaged, picture
from rectal_radiomics.imaging.formats.payload import read_array, refusing_damage
from rectal_radiomics.imaging.grids import furthest_apart_mm
from rectal_radiomics.imaging.limits import require_size, squared
from rectal_radiomics.imaging.source import Source
from rectal_radiomics.imaging.volume import Grid

# The type and offset of each field that is used, from nifti1.h and nifti2.h, by the header's length.
_FIELDS = {
    348: {
        "dim": ("8i2", 40), "datatype": ("i2", 70), "pixdim": ("8f4", 76), "vox_offset": ("f4", 108),
        "scl_slope": ("f4", 112), "scl_inter": ("f4", 116), "xyzt_units": ("u1", 123), "descrip": ("S80", 148),
        "qform_code": ("i2", 252), "sform_code": ("i2", 254), "quatern": ("3f4", 256), "qoffset": ("3f4", 268),
        "srow": ("(3,4)f4", 280), "magic": ("S3", 344),
    },
    540: {
        "magic": ("S3", 4), "datatype": ("i2", 12), "dim": ("8i8", 16), "pixdim": ("8f8", 104),
        "vox_offset": ("i8", 168), "scl_slope": ("f8", 176), "scl_inter": ("f8", 184), "descrip": ("S80", 240),
        "qform_code": ("i4", 344), "sform_code": ("i4", 348), "quatern": ("3f8", 352), "qoffset": ("3f8", 376),
        "srow": ("(3,4)f8", 400), "xyzt_units": ("i4", 500),
    },
}  # fmt: skip
_TYPES = {2: "u1", 4: "i2", 8: "i4", 16: "f4", 64: "f8", 256: "i1", 512: "u2", 768: "u4", 1024: "i8", 1280: "u8"}
_BYTES, _COMPLEX, _COLOUR = 2, (32, 1792, 2048), (128, 2304)
_MILLIMETRES = {1: 1000.0, 3: 0.001}
_SCANNER_SPACE = 1
_RAS_TO_LPS = np.array([[-1], [-1], [1]])

_AGREEMENT_MM = 0.2
"""A qform is a rotation in single precision, which can put a corner this far from where the sform puts it."""


def read_header(path: Path) -> Header:
    with refusing_damage(path), _open(path) as stream:
        return _header(_read_fields(stream, path), path)


def read_voxels(path: Path) -> tuple[NDArray[Any], Header]:
    with refusing_damage(path), _open(path) as stream:
        fields = _read_fields(stream, path)
        header = _header(fields, path)
        stream.seek(max(int(fields["vox_offset"]), stream.tell() + 4))  # some writers leave the offset at 0
        dtype = np.dtype(_TYPES[int(fields["datatype"])]).newbyteorder(fields.dtype["datatype"].byteorder)
        voxels = read_array(stream, dtype, header.frames * math.prod(header.grid.shape))
        slope, intercept = float(fields["scl_slope"]), float(fields["scl_inter"])
        if slope and math.isfinite(slope + intercept) and (slope, intercept) != (1, 0):
            voxels = (voxels * np.float64(slope) + intercept).astype(np.float32)
    return voxels, header


def _open(path: Path) -> Any:
    if path.suffix.lower() == ".gz":
        return igzip.open(path)
    return path.open("rb")


def _read_fields(stream: Any, path: Path) -> Any:
    start = stream.read(4)
    for order in ("little", "big"):
        length = int.from_bytes(start, order)
        if length in _FIELDS:
            formats, offsets = zip(*_FIELDS[length].values(), strict=True)
            layout: Any = {"names": list(_FIELDS[length]), "formats": formats, "offsets": offsets, "itemsize": length}
            fields = np.frombuffer(start + stream.read(length - 4), np.dtype(layout).newbyteorder(order))[0]
            if fields["magic"] in (b"n+1", b"n+2"):
                return fields
    raise damaged(path)


def _header(fields: Any, path: Path) -> Header:
    dimensions, *sizes = fields["dim"].tolist()
    sizes = sizes[:dimensions]
    if not 1 <= dimensions <= 7 or min(sizes) < 1:
        raise damaged(path)
    if fields["datatype"] in _COMPLEX:
        raise complex_valued(path)
    bytes_of_colour = fields["datatype"] == _BYTES and sizes[3:] in ([1, 3], [1, 4])
    if dimensions < 3 or fields["datatype"] in _COLOUR or bytes_of_colour:
        raise picture(path)
    require_size(sizes, str(path))
    grid, *others = _placements(fields, sizes[2::-1], str(path))
    rivals = [other for other in others if furthest_apart_mm(grid, other) > _AGREEMENT_MM]
    source = Source()
    if rivals:
        source = Source(rival_affine=tuple(rivals[0].affine.ravel().tolist()))
    return Header(grid, math.prod(sizes[3:]), {"descrip": fields["descrip"].decode(errors="replace")}, source)


def _placements(fields: Any, shape: list[int], name: str) -> list[Grid]:
    """Each place that the header gives the voxels. The first is the one that Slicer and pyradiomics would use."""
    unit = _MILLIMETRES.get(int(fields["xyzt_units"]) & 7, 1.0)
    pixdim = np.abs(fields["pixdim"][1:4].astype(float))
    pixdim[pixdim == 0] = 1

    def placed(matrix: NDArray[np.float64], spacing: NDArray[np.float64]) -> Grid:
        matrix = matrix * _RAS_TO_LPS
        direction = matrix[:, :3] / np.linalg.norm(matrix[:, :3], axis=0)
        return squared(Grid.from_itk(shape, matrix[:, 3] * unit, spacing * unit, direction), name)

    qform = []
    if fields["qform_code"] > 0:
        qform = [placed(_quaternion_matrix(fields, pixdim), pixdim)]
    if fields["sform_code"] <= 0:
        return qform or [placed(np.eye(3, 4) * _RAS_TO_LPS, pixdim)]
    matrix = fields["srow"].astype(float)
    sform = [placed(matrix, pixdim)]
    own_spacing = np.linalg.norm(matrix[:, :3], axis=0)
    if not np.allclose(own_spacing, pixdim, rtol=0.005):  # ITK would keep pixdim, which the sform overrides
        sform.insert(0, placed(matrix, own_spacing))
    if qform and fields["sform_code"] != _SCANNER_SPACE and np.abs(qform[0].affine - sform[0].affine).max() > 1e-4:
        return qform + sform
    return sform + qform


def _quaternion_matrix(fields: Any, pixdim: NDArray[np.float64]) -> NDArray[np.float64]:
    """Method 2 of nifti1.h, in the precision of the header."""
    b, c, d = fields["quatern"].tolist()
    length = b * b + c * c + d * d
    if 1 - length < 1e-7:  # half a turn
        a = 0.0
        b, c, d = np.array([b, c, d]) / math.sqrt(length)
    else:
        a = math.sqrt(1 - length)
    rotation = np.array(
        [
            [a * a + b * b - c * c - d * d, 2 * (b * c - a * d), 2 * (b * d + a * c)],
            [2 * (b * c + a * d), a * a + c * c - b * b - d * d, 2 * (c * d - a * b)],
            [2 * (b * d - a * c), 2 * (c * d + a * b), a * a + d * d - c * c - b * b],
        ]
    )
    if fields["pixdim"][0] < 0:
        rotation[:, 2] *= -1
    matrix = np.column_stack([rotation * pixdim, fields["qoffset"]])
    return matrix.astype(fields["qoffset"].dtype).astype(float)
