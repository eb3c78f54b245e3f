"""Reading an image, whatever its format."""

from pathlib import Path
from types import ModuleType

from rectal_radiomics.errors import InputError
from rectal_radiomics.files import StrPath
from rectal_radiomics.imaging import itk_files
from rectal_radiomics.imaging.itk_files import B_VALUES_KEY, TIMES_KEY, Header, itk_reader
from rectal_radiomics.imaging.volume import Frames, Volume


def existing(path: StrPath) -> Path:
    """The path, refused if nothing is there."""
    if not Path(path).exists():
        raise InputError(f"{path} does not exist; correct the path.")
    return Path(path)


def read_volume(path: StrPath) -> Volume:
    """A 3D image from NRRD, NIfTI or MetaImage, or from a DICOM series given as its folder or one of its files."""
    volumes = read_frames(path).volumes
    if len(volumes) > 1:
        raise InputError(
            f"{path} holds {len(volumes)} volumes where one is expected; give phases as dce and b-values as dwi."
        )
    return volumes[0]


def read_frames(path: StrPath) -> Frames:
    """All volumes of a 3D or 4D image, with their b-values and times where these are recorded."""
    path = existing(path)
    if not itk_reader(path):
        from rectal_radiomics.imaging.dicom.series import read_series

        return read_series(path)
    volumes, fields = read_file(path)
    b_values = _numbers(fields.get(B_VALUES_KEY) or _bval_text(path), len(volumes), path, "b-values")
    return Frames(volumes, b_values, _numbers(fields.get(TIMES_KEY, ""), len(volumes), path, "times"))


def read_header(path: Path) -> Header:
    """The geometry and header fields of a NRRD, NIfTI or MetaImage file, without reading its voxels."""
    header: Header = _reader(path).read_header(path)
    return header


def read_file(path: Path) -> tuple[tuple[Volume, ...], dict[str, str]]:
    """The 3D volumes in a NRRD, NIfTI or MetaImage file, and its header fields."""
    voxels, header = _reader(path).read_voxels(path)
    frames = voxels.reshape(header.frames, *header.grid.shape)
    return tuple(Volume(frame, header.grid, header.synthetic) for frame in frames), header.fields


def is_synthetic(path: Path) -> bool:
    """Whether an image's header marks it as synthetic."""
    return bool(itk_reader(existing(path))) and read_header(path).synthetic


def _reader(path: Path) -> ModuleType:
    if itk_reader(path) != "NiftiImageIO":
        return itk_files
    from rectal_radiomics.imaging import nifti

    return nifti


def _bval_text(path: Path) -> str:
    """The b-values that dcm2niix writes beside a NIfTI file."""
    beside = path.with_name(path.name.removesuffix(".gz")).with_suffix(".bval")
    return beside.read_text(encoding="ascii", errors="replace") if beside.is_file() else ""


def _numbers(text: str, count: int, path: Path, what: str) -> tuple[float, ...]:
    try:
        numbers = tuple(float(word) for word in text.split())
    except ValueError:
        raise InputError(f"The {what} recorded for {path} are not numbers; export it again.") from None
    if numbers and len(numbers) != count:
        raise InputError(
            f"{path} holds {count} volumes but {len(numbers)} {what} are recorded for it; export it again."
        )
    return numbers
