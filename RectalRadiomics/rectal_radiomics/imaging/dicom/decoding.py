"""The stored values in a DICOM file, whatever its transfer syntax."""

import tempfile
import warnings
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rectal_radiomics.imaging.dicom.files import DicomFile
from rectal_radiomics.imaging.dicom.headers import PixelFormat, pixel_format

_JPEG_EXTENDED = "1.2.840.10008.1.2.4.51"


def decode(file: DicomFile) -> NDArray[Any]:
    """By frame, row and column. Damage raises whatever the decoder does."""
    if file.pixels is None:
        raise EOFError
    stored = pixel_format(file.tags, floating=file.pixels.floating)
    shape = (int(file.tags.number("NumberOfFrames") or 1), stored.rows, stored.columns)
    content = file.content[file.pixels.start :]
    if file.pixels.encapsulated:
        if stored.bits_allocated == 1:  # compressed, a bit takes a byte
            stored = replace(stored, bits_allocated=8, bits_stored=8)
        with warnings.catch_warnings(action="ignore"):
            return _decompress(content, stored, shape[0], file.meta.text("TransferSyntaxUID")).reshape(shape)
    content = content[: file.pixels.length]
    count = shape[0] * shape[1] * shape[2]
    if len(content) - count * stored.bits_allocated / 8 > max(2, stored.frame_bytes / 2):
        raise EOFError
    if stored.bits_allocated == 1:
        return np.unpackbits(np.frombuffer(content, np.uint8), bitorder="little")[:count].reshape(shape)
    dtype = file.tags.encoding.order + stored.dtype[1:]
    values = np.frombuffer(content, dtype, count).reshape(shape).astype(stored.dtype)
    drop_unused_bits(values, stored)
    return values


def drop_unused_bits(values: NDArray[Any], stored: PixelFormat) -> None:
    """They may hold an overlay. A signed value takes its sign from its highest stored bit."""
    unused = stored.bits_allocated - stored.bits_stored
    if unused and stored.kind == "u":
        values &= (1 << stored.bits_stored) - 1
    elif unused and stored.kind == "i":
        values <<= unused
        values >>= unused


def _decompress(content: bytes, stored: PixelFormat, frames: int, syntax: str) -> NDArray[Any]:
    from pydicom.encaps import encapsulate, generate_frames
    from pydicom.pixels import get_decoder
    from pydicom.uid import UID

    parts = list(generate_frames(content, number_of_frames=frames))
    if len(parts) != frames:
        raise EOFError
    decoder = get_decoder(UID(syntax))
    # Pillow offers to decode extended JPEG, but has no 12 bits.
    if not decoder.is_available or syntax == _JPEG_EXTENDED:
        return _decompress_with_itk(encapsulate(parts), stored, frames, syntax)
    layout: dict[str, Any] = {
        "rows": stored.rows,
        "columns": stored.columns,
        "number_of_frames": frames,
        "samples_per_pixel": 1,
        "photometric_interpretation": "MONOCHROME2",
        "bits_allocated": stored.bits_allocated,
        "bits_stored": stored.bits_stored,
        "pixel_representation": int(stored.kind == "i"),
    }
    return decoder.as_array(encapsulate(parts), raw=True, **layout)[0]


def _decompress_with_itk(content: bytes, stored: PixelFormat, frames: int, syntax: str) -> NDArray[Any]:
    """Lossless JPEG, which archives often use, needs ITK. It gets the pixels alone, so that it rescales nothing."""
    import SimpleITK as sitk
    from pydicom import uid
    from pydicom.dataset import Dataset, FileMetaDataset

    from rectal_radiomics.imaging.formats.itk import quiet_itk

    bare = Dataset()
    bare.SOPClassUID = uid.MultiFrameGrayscaleWordSecondaryCaptureImageStorage
    bare.SOPInstanceUID = uid.generate_uid()
    bare.SamplesPerPixel = 1
    bare.PhotometricInterpretation = "MONOCHROME2"
    bare.NumberOfFrames = frames
    bare.Rows, bare.Columns = stored.rows, stored.columns
    bare.BitsAllocated, bare.BitsStored = stored.bits_allocated, stored.bits_stored
    bare.HighBit = stored.bits_stored - 1
    bare.PixelRepresentation = int(stored.kind == "i")
    bare.add_new("PixelData", "OB", content)
    bare.file_meta = FileMetaDataset()
    bare.file_meta.TransferSyntaxUID = uid.UID(syntax)
    with tempfile.TemporaryDirectory() as folder, quiet_itk():
        path = Path(folder, "pixels.dcm")
        bare.save_as(path, enforce_file_format=True)
        return sitk.GetArrayFromImage(sitk.ReadImage(str(path), imageIO="GDCMImageIO"))
