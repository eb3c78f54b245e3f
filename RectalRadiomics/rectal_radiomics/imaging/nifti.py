"""NIfTI files, read by nibabel: ITK would fill a truncated file with zeros, and turn NaN into 0, without a word."""

import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from nibabel import Nifti1Header
from nibabel.arrayproxy import ArrayProxy
from nibabel.openers import ImageOpener
from nibabel.spatialimages import HeaderDataError
from nibabel.wrapstruct import WrapStructError
from numpy.typing import NDArray

from rectal_radiomics.imaging.itk_files import Header, damaged, itk_can_open, open_with_itk
from rectal_radiomics.imaging.limits import squared
from rectal_radiomics.imaging.volume import Grid


def read_header(path: Path) -> Header:
    """The geometry is ITK's, which chooses between qform and sform as Slicer and pyradiomics do, to the last bit."""
    with _opened(path) as (_, header):
        stored = Grid(header.get_data_shape(), header.get_sform())
        square = squared(stored, str(path)) if header["sform_code"] > 0 else stored
    if square is stored and itk_can_open(path):
        return open_with_itk(path, path)[1]
    # ITK refuses axes that were rounded to a few decimals, and its own repair can turn them by degrees.
    header["srow_x"], header["srow_y"], header["srow_z"] = square.affine[:3]
    with tempfile.TemporaryDirectory() as folder:
        header_alone = Path(folder, "header.nii")
        header_alone.write_bytes(header.binaryblock)
        return open_with_itk(header_alone, path)[1]


def read_voxels(path: Path) -> tuple[NDArray[Any], Header]:
    described = read_header(path)
    with _opened(path) as (file, header):
        header["vox_offset"] = max(header["vox_offset"], header.single_vox_offset)  # some writers leave it at 0
        stored = ArrayProxy(file, header, mmap=False)
        voxels = np.asarray(stored).T
        file.read(1)  # reaches gzip's checksum
    scaled = (stored.slope, stored.inter) != (1, 0)
    return voxels.astype(np.float32 if scaled else voxels.dtype.name), described


@contextmanager
def _opened(path: Path) -> Iterator[tuple[Any, Any]]:
    try:
        with ImageOpener(str(path)) as file:
            header = Nifti1Header(file.read(Nifti1Header.sizeof_hdr), check=False)  # its checks print their findings
            if header["magic"] != header.single_magic:
                raise damaged(path)
            yield file, header
    except (OSError, EOFError, KeyError, zlib.error, HeaderDataError, WrapStructError) as error:
        raise damaged(path) from error
