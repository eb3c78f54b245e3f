"""Reading an image, whatever its format."""

import math
from importlib import import_module
from pathlib import Path
from types import ModuleType

from rectal_radiomics.errors import InputError
from rectal_radiomics.files import StrPath
from rectal_radiomics.imaging.formats.header import B_VALUES_KEY, TIMES_KEY, Header
from rectal_radiomics.imaging.volume import Frames, Volume

_READERS = {".nrrd": "nrrd_file", ".nhdr": "nrrd_file", ".mha": "metaimage", ".mhd": "metaimage", ".nii": "nifti"}


def existing(path: StrPath) -> Path:
    """The path, refused if nothing is there."""
    if not Path(path).exists():
        raise InputError(f"{path} does not exist", "correct the path.", kind="unreadable", file=Path(path))
    return Path(path)


def is_volume_file(path: Path) -> bool:
    """Whether the name is that of a NRRD, NIfTI or MetaImage file. Anything else is taken for DICOM."""
    return _suffix(path) in _READERS and not path.is_dir()


def read_volume(path: StrPath) -> Volume:
    """A 3D image from NRRD, NIfTI or MetaImage, or from a DICOM series given as its folder or one of its files."""
    volumes = read_frames(path).volumes
    if len(volumes) > 1:
        cause = f"{path} holds {len(volumes)} volumes where one is expected"
        raise InputError(cause, "give phases as dce and b-values as dwi.", kind="unreadable", file=Path(path))
    return volumes[0]


def read_frames(path: StrPath) -> Frames:
    """All volumes of a 3D or 4D image, with their b-values and times where these are recorded."""
    path = existing(path)
    if not is_volume_file(path):
        from rectal_radiomics.imaging.dicom.series import read_series

        return read_series(path)
    volumes, fields = read_file(path)
    b_values = _numbers(fields.get(B_VALUES_KEY) or _bval_text(path), len(volumes), path, "b-values")
    times = _numbers(fields.get(TIMES_KEY, ""), len(volumes), path, "times")
    return Frames(volumes, b_values, times)


def read_header(path: Path) -> Header:
    """The geometry and header fields of a NRRD, NIfTI or MetaImage file, without reading its voxels."""
    header: Header = _reader(path).read_header(path)
    return header


def read_file(path: Path) -> tuple[tuple[Volume, ...], dict[str, str]]:
    """The 3D volumes in a NRRD, NIfTI or MetaImage file, and its header fields."""
    voxels, header = _reader(path).read_voxels(path)
    frames = voxels.reshape(header.frames, *header.grid.shape)
    return tuple(Volume(frame, header.grid, header.synthetic, header.source) for frame in frames), header.fields


def is_synthetic(path: Path) -> bool:
    """Whether an image's header marks it as synthetic."""
    return is_volume_file(existing(path)) and read_header(path).synthetic


def _suffix(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def _reader(path: Path) -> ModuleType:
    """Imported on first use, since only MetaImage needs ITK."""
    return import_module(f"rectal_radiomics.imaging.formats.{_READERS[_suffix(path)]}")


def _bval_text(path: Path) -> str:
    """The b-values that dcm2niix writes beside a NIfTI file."""
    beside = path.with_name(path.name.removesuffix(".gz")).with_suffix(".bval")
    if not beside.is_file():
        return ""
    return beside.read_text(encoding="utf-8-sig", errors="replace")


def _numbers(text: str, count: int, path: Path, what: str) -> tuple[float, ...]:
    try:
        numbers = tuple(map(float, text.split()))
    except ValueError:
        numbers = (math.nan,)
    if not math.isfinite(sum(numbers)):
        cause = f"The {what} recorded for {path} are not numbers"
    elif numbers and len(numbers) != count:
        cause = f"{path} holds {count} volumes but {len(numbers)} {what} are recorded for it"
    else:
        return numbers
    raise InputError(cause, "export it again.", kind="damaged", file=path)
