"""MetaImage files, read by ITK once they are known to be whole: it crashes on a bad header, and skips the checksum."""

import math
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import SimpleITK as sitk
from isal import isal_zlib
from numpy.typing import NDArray

from rectal_radiomics.imaging.formats.header import Header, damaged, is_garbled, picture, recorded_source
from rectal_radiomics.imaging.formats.itk import grid_of, quiet_itk, voxels_by_frame, within_reach
from rectal_radiomics.imaging.formats.payload import refusing_damage
from rectal_radiomics.imaging.limits import require_size

_MAX_HEADER_BYTES = 2**20
_ONE_FOR_EACH_AXIS = ("DimSize", "ElementSpacing", "ElementSize", "Offset", "Origin", "Position", "CenterOfRotation")
_MATRICES = ("TransformMatrix", "Rotation", "Orientation")
_TYPE_BYTES = {"CHAR": 1, "SHORT": 2, "INT": 4, "LONG": 4, "LONG_LONG": 8, "FLOAT": 4, "DOUBLE": 8}
_ZLIB_OR_GZIP = 47


def read_header(path: Path) -> Header:
    with refusing_damage(path):
        _checked_fields(path)
        with _opened(path) as reader:
            return _header(reader, path)


def read_voxels(path: Path) -> tuple[NDArray[Any], Header]:
    with refusing_damage(path):
        _require_whole(path, *_checked_fields(path))
        with _opened(path) as reader:
            header = _header(reader, path)
            return voxels_by_frame(reader.Execute()), header


@contextmanager
def _opened(path: Path) -> Iterator[sitk.ImageFileReader]:
    with within_reach(path) as readable, quiet_itk():
        if path.suffix.lower() == ".mhd":  # it names a second file beside it
            readable = path
        if readable != path:
            shutil.copyfile(path, readable)
        reader = sitk.ImageFileReader()
        reader.SetImageIO("MetaImageIO")
        reader.SetFileName(str(readable))
        reader.ReadImageInformation()
        yield reader


def _header(reader: sitk.ImageFileReader, path: Path) -> Header:
    grid = grid_of(reader, str(path))
    components = reader.GetNumberOfComponents()
    if reader.GetPixelID() == sitk.sitkVectorUInt8 and components in (3, 4):
        raise picture(path)
    fields = {key: reader.GetMetaData(key) for key in reader.GetMetaDataKeys() if key.isascii()}
    return Header(grid, components * math.prod(reader.GetSize()[3:]), fields, recorded_source(fields))


def _checked_fields(path: Path) -> tuple[dict[str, str], int]:
    """The header's fields, and its length."""
    fields: dict[str, str] = {}
    with path.open("rb") as file:
        while "ElementDataFile" not in fields:
            line = file.readline(_MAX_HEADER_BYTES).decode(errors="replace")
            if not line or file.tell() > _MAX_HEADER_BYTES or is_garbled(line):
                raise damaged(path)
            if line.strip():
                key, value = line.split("=", 1)
                fields[key.strip()] = value.strip()
        length = file.tell()
    for key in {"ElementSpacing", "Offset", "TransformMatrix"} - fields.keys():
        if get_close_matches(key, fields, cutoff=0.8):  # ITK would pass over the misspelt field, and use a default.
            raise damaged(path)
    dimensions = int(fields["NDims"])
    counts = dict.fromkeys(_ONE_FOR_EACH_AXIS, dimensions) | dict.fromkeys(_MATRICES, dimensions**2)
    for key in counts.keys() & fields.keys():
        numbers = [float(word) for word in fields[key].split()]
        if len(numbers) != counts[key] or not math.isfinite(sum(numbers)):
            raise damaged(path)
    if not 1 <= dimensions <= 5 or min(_sizes(fields)) < 1:
        raise damaged(path)
    require_size(_sizes(fields), str(path))
    return fields, length


def _sizes(fields: dict[str, str]) -> list[int]:
    return [*map(int, fields["DimSize"].split()), int(fields.get("ElementNumberOfChannels", 1))]


def _require_whole(path: Path, fields: dict[str, str], header_length: int) -> None:
    data_file = fields["ElementDataFile"]
    if re.search(r"^LIST|%", data_file) or fields.get("BinaryData", "True").lower() == "false":
        return  # a file for each slice, or numbers as text
    if data_file.upper() == "LOCAL":
        stored = path.read_bytes()[header_length:]
    else:
        stored = (path.parent / data_file).read_bytes()
    type_name = re.sub(r"^MET_U?|_ARRAY$", "", fields["ElementType"])
    expected = math.prod(_sizes(fields)) * _TYPE_BYTES[type_name]
    if fields.get("CompressedData", "").lower().startswith(("t", "1")):
        inflater = isal_zlib.decompressobj(_ZLIB_OR_GZIP)
        whole = len(inflater.decompress(stored, expected + 1)) == expected and inflater.eof
        whole &= int(fields.get("CompressedDataSize", len(stored))) == len(stored) - len(inflater.unused_data)
    else:
        whole = len(stored) == expected or ("HeaderSize" in fields and len(stored) > expected)
    if not whole:
        raise damaged(path)
