"""What scanners and archives do to a series."""

import copy
import shutil
import struct

import numpy as np
import pytest
from pydicom import encaps, uid

from rectal_radiomics import InputError
from rectal_radiomics.imaging.acquisition import Acquisition
from rectal_radiomics.imaging.dicom.describing import describe_series
from rectal_radiomics.imaging.reading import read_frames, read_volume
from rectal_radiomics.imaging.sequences import Sequences
from support.dicom import EPI, GRADIENT, GRID, T2W, Study, enhanced, exported_again, item, texture

PHASES = [texture(level) for level in (100, 200, 300)]
TIMES = [{"AcquisitionTime": time} for time in ("100000", "100030", "100100")]


def arrays(path):
    return [volume.array for volume in read_frames(path).volumes]


def with_private(dataset, tag, creator, representation, value, *, block_taken=False):
    if block_taken:
        dataset.private_block(tag >> 16, "Someone else", create=True).add_new(tag & 0xFF, "FL", 77.0)
    dataset.private_block(tag >> 16, creator, create=True).add_new(tag & 0xFF, representation, value)
    return dataset


@pytest.mark.parametrize("each", [TIMES, None], ids=["timed", "untimed"])
@pytest.mark.parametrize("renewed", [(), ("SOPInstanceUID",), ("SOPInstanceUID", "SeriesInstanceUID")])
@pytest.mark.parametrize("kept", [None, 5], ids=["whole", "part"])
def test_a_run_that_was_exported_twice_has_each_phase_once(tmp_path, each, renewed, kept):
    images = Study(tmp_path).images("dyn", PHASES, each=each, **GRADIENT)
    Study(tmp_path / "a").save(exported_again(images[:kept], *renewed))
    Study(tmp_path / "b").save(images)
    assert np.array_equal(arrays(tmp_path), PHASES)


@pytest.mark.parametrize("each", [TIMES * 2, None], ids=["timed", "untimed"])
def test_a_copy_that_was_numbered_on_within_its_series(tmp_path, each):
    assert np.array_equal(arrays(Study(tmp_path).series("dyn", PHASES * 2, each=each)), PHASES)


def test_a_copy_that_an_archive_rounded_renamed_and_compressed(tmp_path):
    images = Study(tmp_path).images("dyn", PHASES, each=[{"AcquisitionTime": f"10000{n}.25"} for n in range(3)])
    Study(tmp_path / "a").save(images)
    copies = exported_again(images, "SOPInstanceUID", "SeriesInstanceUID")
    for image in copies:
        image.ImagePositionPatient = np.round(image.ImagePositionPatient, 2).tolist()
        image.update({"AcquisitionTime": image.AcquisitionTime[:6], "SeriesDescription": "EXT dyn"})
        image.compress(uid.RLELossless)
    Study(tmp_path / "b").save(copies, uid.RLELossless)
    assert np.array_equal(arrays(tmp_path), PHASES)


def test_phases_with_equal_headers_and_a_blank_slice_are_no_copies(tmp_path):
    phases = np.array(PHASES)
    phases[:, 0] = 0
    study = Study(tmp_path)
    for phase in phases:
        study.series("dyn", [phase], **GRADIENT)
    assert np.array_equal(arrays(tmp_path), phases)


def test_two_versions_under_the_same_uids_are_refused(tmp_path):
    study = Study(tmp_path / "export")
    shutil.copytree(study.series("t2", [texture(1)], **T2W), tmp_path / "old")
    study.count = 0
    study.series("t2", [texture(2)], **T2W)
    with pytest.raises(InputError, match="same UIDs and different pixels"):
        read_volume(tmp_path)


@pytest.mark.parametrize("other", ["R", "I", "P", 1, 2, 3])
def test_only_the_magnitudes_of_a_series_are_read(tmp_path, other):
    study = Study(tmp_path, vendor="philips" if isinstance(other, str) else "ge")
    images = study.images("dyn", [*PHASES, *(phase + 2048 for phase in PHASES)], each=TIMES * 2, **GRADIENT)
    for image in images[len(images) // 2 :]:
        if isinstance(other, str):
            image.ImageType = ["ORIGINAL", "PRIMARY", f"{other}_FFE", other, "FFE"]
        else:
            with_private(image, 0x0043102F, "GEMS_PARM_01", "SS", other)
    assert np.array_equal(arrays(study.save(images)), PHASES)


def scale_slope(dataset, slope, **options):
    return with_private(dataset, 0x2005100E, "Philips MR Imaging DD 001", "FL", slope, **options)


@pytest.mark.parametrize("syntax", [uid.ExplicitVRLittleEndian, uid.ImplicitVRLittleEndian])
def test_philips_scaling_inside_each_frame_of_an_enhanced_file(tmp_path, syntax):
    study = Study(tmp_path, vendor="philips")
    groups = [{"FrameContentSequence": [item(TemporalPositionIndex=n)]} for n in (1, 2)]
    file = enhanced(study.images("dyn", [np.full(GRID.shape, 800), np.full(GRID.shape, 700)], **GRADIENT), groups)
    for frame in file.PerFrameFunctionalGroupsSequence:
        slope = 2.0 / frame.FrameContentSequence[0].TemporalPositionIndex
        with_private(frame, 0x2005140F, "Philips MR Imaging DD 005", "SQ", [scale_slope(item(), slope)])
    assert [array.mean() for array in arrays(study.save([file], syntax))] == [800, 1400]


@pytest.mark.parametrize("block_taken", [False, True])
def test_philips_scaling_between_the_columns_of_a_table(tmp_path, block_taken):
    study, cells = Study(tmp_path, vendor="philips"), {}
    for column, stored, slope in (("dce1", 800, 2.0), ("dce2", 700, 1.0)):
        images = study.images("dyn", [np.full(GRID.shape, stored)], **GRADIENT)
        cells[column] = study.save([scale_slope(image, slope, block_taken=block_taken) for image in images])
    assert Sequences(cells).image("sub2").array == pytest.approx(600)


def test_united_imaging_b_values(tmp_path):
    study = Study(tmp_path, Manufacturer="UIH")
    images = study.images("dwi", [texture(300), texture(900)], **EPI)
    for number, image in enumerate(images):
        with_private(image, 0x00651009, "Image Private Header", "FD", 800.0 * (number < len(images) / 2))
    assert read_frames(study.save(images)).b_values == (0, 800)


@pytest.mark.parametrize("floating", [True, False])
def test_a_parametric_map_has_its_real_world_values(tmp_path, floating):
    study = Study(tmp_path)
    file = enhanced(study.images("map", [texture(1000)], **EPI), [{}])
    file.SOPClassUID = uid.ParametricMapStorage
    shared = file.SharedFunctionalGroupsSequence[0]
    shared.PixelValueTransformationSequence = [item(RescaleSlope=1, RescaleIntercept=0)]
    mapping = item(LUTLabel="ADC", RealWorldValueSlope=1e-6, RealWorldValueIntercept=0.0)
    shared.RealWorldValueMappingSequence = [mapping]
    if floating:
        file.Modality = "OT"
        file.FloatPixelData = (file.pixel_array * 1e-6).astype("<f4").tobytes()
        file.BitsAllocated, mapping.RealWorldValueSlope = 32, 1.0
        del file.PixelData, file.BitsStored, file.HighBit, file.PixelRepresentation
    adc = Sequences({"adc": study.save([file])}).image("adc")
    assert np.array_equal(adc.array, texture(1000)) and adc.source.sequence == "adc"


def test_twelve_bit_jpeg(tmp_path):
    """Each slice is four blocks without any change from the middle grey, 2048."""
    segments = {
        0xDB: bytes([0] + [1] * 64),
        0xC1: struct.pack(">BHH4B", 12, 16, 16, 1, 1, 0x11, 0),
        0xC4: bytes([0x00, 1, *[0] * 16, 0x10, 1, *[0] * 16]),
        0xDA: bytes([1, 1, 0, 0, 63, 0]),
    }
    header = b"".join(struct.pack(">BBH", 0xFF, marker, len(body) + 2) + body for marker, body in segments.items())
    study = Study(tmp_path)
    images = study.images("t2", **T2W, BitsStored=12, HighBit=11)
    for image in images:
        image.add_new("PixelData", "OB", encaps.encapsulate([b"\xff\xd8" + header + b"\0\xff\xd9"]))
    assert (read_volume(study.save(images, uid.JPEGExtended12Bit)).array == 2048).all()


def test_signed_values_take_their_sign_from_the_highest_stored_bit(tmp_path):
    folder = Study(tmp_path).series("t2", [np.full(GRID.shape, 0xFFB)], BitsStored=12, PixelRepresentation=1)
    assert (read_volume(folder).array == -5).all()


@pytest.mark.parametrize(
    "edit",
    [{"Columns": 15}, {"BitsAllocated": 8}, {"PixelSpacing": [-1, 1]}, {"ImageOrientationPatient": [2, 0, 0, 0, 2, 0]}],
)
def test_a_header_that_contradicts_itself_is_refused(tmp_path, edit):
    with pytest.raises(InputError) as refusal:
        read_volume(Study(tmp_path).series("t2", **T2W | edit))
    assert refusal.value.kind == "damaged"


@pytest.mark.parametrize(("stated", "field"), [(1.494, 1.5), (15000, 1.5), (2.89362, 3), (0.55, 0.55)])
def test_the_source_and_acquisition_of_a_series(tmp_path, stated, field):
    study = Study(tmp_path, "P7", vendor="ge", ManufacturerModelName="SIGNA  Artist", MagneticFieldStrength=stated)
    images = study.images("dwi", [texture(300), texture(900)], b_values=[800, 0], **EPI)
    folder = study.save(copy.deepcopy(images))
    described, source = describe_series(folder.iterdir()), read_frames(folder).volumes[1].source
    assert (described.source, described.b_values) == (source, (0, 800))
    assert described.instances[1] == {image.SOPInstanceUID for image in images[:4]}
    assert source.acquisition == Acquisition("GE", "SIGNA Artist", field, 4500, 70, (0, 800), 1, pytest.approx(3, 1e-4))
    assert (source.patient_id, source.study_date, source.modality, source.sequence) == ("P7", "2020-01-10", "MR", "dwi")
    assert Sequences({"dwi": folder}).acquisition("adc").columns("pre", "adc") == {
        "pre_adc_acquisition_vendor": "GE",
        "pre_adc_acquisition_model": "SIGNA Artist",
        "pre_adc_acquisition_field_t": str(field),
        "pre_adc_acquisition_tr_ms": "4500",
        "pre_adc_acquisition_te_ms": "70",
        "pre_adc_acquisition_b_values": "0 800",
        "pre_adc_acquisition_pixel_mm": "1",
        "pre_adc_acquisition_slice_mm": "3",
    }


def test_a_header_that_says_too_little_contradicts_nobody(tmp_path):
    study = Study(tmp_path)
    folders = [study.series("Becken"), study.series("b0", b_values=[0], **EPI), study.series("Ax T2 FS", **T2W)]
    assert [read_volume(folder).source.unlike for folder in folders] == ["", "", "fat-suppressed T2w"]
