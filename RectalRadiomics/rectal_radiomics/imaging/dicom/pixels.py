"""The voxel values of a stack, each slice with its own rescaling."""

import tempfile
import warnings
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import pydicom
import SimpleITK as sitk
from numpy.typing import NDArray
from pydicom.pixels import get_decoder
from pydicom.pixels.decoders import ExplicitVRLittleEndianDecoder

from rectal_radiomics.errors import InputError
from rectal_radiomics.imaging.dicom.headers import Slice
from rectal_radiomics.imaging.dicom.stacks import Layout
from rectal_radiomics.imaging.formats.itk import quiet_itk
from rectal_radiomics.imaging.volume import Frames, Volume


def read_voxels(layout: Layout, name: str) -> Frames:
    """A stack's volumes. ``name`` stands for it in messages, since a path may hold a patient's name."""
    slices = [image for volume in layout.volumes for image in volume]
    try:
        with warnings.catch_warnings(action="ignore"):
            stored = _stored(slices)
    except MemoryError:
        raise
    except Exception as error:  # each decoder has its own kinds
        raise InputError(
            f"The pixels of {name} are damaged or cannot be decoded; export it again uncompressed."
        ) from error
    voxels = _rescaled(stored, slices).reshape(len(layout.volumes), *layout.grid.shape)
    return Frames(tuple(Volume(frame, layout.grid) for frame in voxels), layout.b_values, layout.times)


def _decode(path: str) -> NDArray[Any]:
    """A file's stored values, by frame, row and column."""
    dataset = pydicom.dcmread(path, force=True)
    if "TransferSyntaxUID" not in dataset.file_meta:
        dataset.file_meta.TransferSyntaxUID = pydicom.uid.ImplicitVRLittleEndian
    syntax = dataset.file_meta.TransferSyntaxUID
    values = dataset.pixel_array if get_decoder(syntax).is_available else _decode_with_itk(dataset)
    return values.reshape(-1, dataset.Rows, dataset.Columns)


def _stored(slices: list[Slice]) -> NDArray[Any]:
    series = slices[0].series
    stored = np.empty(
        (len(slices), series.rows, series.columns), np.result_type(*{s.series.stored_type for s in slices})
    )
    files: dict[str, list[tuple[NDArray[Any], Slice]]] = {}
    for plane, image in zip(stored, slices, strict=True):
        files.setdefault(image.path, []).append((plane, image))
    for path, planes in files.items():
        if planes[0][1].offset:
            with Path(path).open("rb") as file:
                for plane, image in planes:
                    plane[...] = _decode_plain(file, image)
        else:
            frames = _decode(path)
            for plane, image in planes:
                plane[...] = frames[image.frame]
    return stored


def _decode_plain(file: BinaryIO, image: Slice) -> NDArray[Any]:
    """Uncompressed pixels need no second reading of the header."""
    series, stored_type = image.series, np.dtype(image.series.stored_type)
    layout: dict[str, Any] = {
        "rows": series.rows,
        "columns": series.columns,
        "number_of_frames": 1,
        "samples_per_pixel": 1,
        "photometric_interpretation": "MONOCHROME2",
        "bits_allocated": 8 * stored_type.itemsize,
        "bits_stored": series.bits_stored,
        "pixel_representation": int(stored_type.kind == "i"),
        "pixel_keyword": "PixelData",
    }
    file.seek(image.offset or 0)
    return ExplicitVRLittleEndianDecoder.as_array(file, raw=True, **layout)[0]


def _decode_with_itk(dataset: pydicom.Dataset) -> NDArray[Any]:
    """Lossless JPEG, which archives often use, needs ITK. It gets the pixels alone, so that it rescales nothing."""
    bare = pydicom.Dataset()
    bare.SOPClassUID = pydicom.uid.MultiFrameGrayscaleWordSecondaryCaptureImageStorage
    bare.SOPInstanceUID = pydicom.uid.generate_uid()
    bare.update(dataset[0x00280002:0x00280012])
    bare.update(dataset[0x00280100:0x00280104])
    bare.PhotometricInterpretation = "MONOCHROME2"
    bare["PixelData"] = dataset["PixelData"]
    bare.file_meta = pydicom.dataset.FileMetaDataset()
    bare.file_meta.TransferSyntaxUID = dataset.file_meta.TransferSyntaxUID
    with tempfile.TemporaryDirectory() as folder, quiet_itk():
        path = Path(folder, "pixels.dcm")
        bare.save_as(path, enforce_file_format=True)
        return sitk.GetArrayFromImage(sitk.ReadImage(str(path), imageIO="GDCMImageIO"))


def _rescaled(stored: NDArray[Any], slices: list[Slice]) -> NDArray[Any]:
    slopes, intercepts, gains = np.array([(s.slope, s.intercept, s.gain or 0) for s in slices]).T
    if gains.all():
        slopes, intercepts = slopes * (gains[0] / gains), intercepts * (gains[0] / gains)
    if (slopes == 1).all() and not intercepts.any():
        return stored
    values = np.empty(stored.shape, np.float32)
    for plane, source, slope, intercept in zip(values, stored, slopes, intercepts, strict=True):
        plane[...] = source * slope + intercept
    return values
