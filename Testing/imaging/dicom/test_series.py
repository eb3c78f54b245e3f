import shutil

import numpy as np
import pydicom
import pytest
import SimpleITK as sitk
from pydicom import uid

from rectal_radiomics import InputError
from rectal_radiomics.imaging.grids import carry_mask, same_grid
from rectal_radiomics.imaging.reading import read_frames, read_volume
from rectal_radiomics.imaging.sequences import Sequences
from support.dicom import EPI, GRADIENT, GRID, T2W, Study, enhanced, item, texture
from support.volumes import grid


def arrays(frames):
    return [volume.array for volume in frames.volumes]


@pytest.mark.parametrize(
    "syntax", [uid.ExplicitVRLittleEndian, uid.ImplicitVRLittleEndian, uid.DeflatedExplicitVRLittleEndian]
)
def test_a_series_by_folder_or_by_one_file(tmp_path, syntax):
    study, on = Study(tmp_path / "直肠 01"), grid((4, 10, 16), (3, 0.8, 0.5), (20, 5, 0))
    folder = study.save(study.images("t2", on=on, **T2W), syntax)
    for path in (folder, next(folder.iterdir())):
        volume = read_volume(path)
        assert np.array_equal(volume.array, texture(100, on)) and np.allclose(volume.grid.affine, on.affine, atol=1e-4)


def test_big_endian(tmp_path):
    for image in Study(tmp_path).images("t2", **T2W):
        image.PixelData = image.pixel_array.byteswap().tobytes()
        image.file_meta.TransferSyntaxUID = uid.ExplicitVRBigEndian
        image.save_as(tmp_path / f"{image.InstanceNumber}.dcm", enforce_file_format=True)
    assert np.array_equal(read_volume(tmp_path).array, texture(100))


@pytest.mark.parametrize("syntax", [uid.RLELossless, uid.JPEGLosslessSV1])
def test_compressed_pixels_are_rescaled_once(tmp_path, syntax):
    study = Study(tmp_path)
    images = study.images("t2", **T2W, RescaleSlope=2, RescaleIntercept=-5)
    for image in images:
        if syntax == uid.RLELossless:
            image.compress(syntax)
            continue
        writer = sitk.ImageFileWriter()
        writer.SetCompressor("JPEG")
        writer.Execute(sitk.GetImageFromArray(image.pixel_array), str(tmp_path / "jpeg.dcm"), True, -1)
        packed = pydicom.dcmread(tmp_path / "jpeg.dcm")
        assert packed.file_meta.TransferSyntaxUID == syntax
        image["PixelData"] = packed["PixelData"]
    assert np.array_equal(read_volume(study.save(images, syntax)).array, 2 * texture(100) - 5)


def test_unused_bits_are_dropped(tmp_path):
    folder = Study(tmp_path).series("t2", [texture(0xF000)], **T2W, BitsStored=12, HighBit=11)
    assert np.array_equal(read_volume(folder).array, texture(0))


@pytest.mark.parametrize("syntax", [uid.ExplicitVRLittleEndian, uid.ImplicitVRLittleEndian])
@pytest.mark.parametrize("vendor", ["siemens", "ge", "philips"])
def test_dwi_is_split_by_each_vendors_b_values(tmp_path, vendor, syntax):
    study, volumes = Study(tmp_path, vendor=vendor), [np.full(GRID.shape, signal) for signal in (368, 1000)]
    folder = study.save(study.images("dwi", volumes, b_values=[1000, 0], **EPI), syntax)
    assert read_frames(folder).b_values == (0, 1000)
    assert Sequences({"dwi": folder}).image("adc").array == pytest.approx(999.67)


def test_stripped_b_values_can_be_typed(tmp_path):
    folder = Study(tmp_path).series("dwi", [np.full(GRID.shape, signal) for signal in (1000, 368)], **EPI)
    with pytest.raises(InputError, match="column b_values"):
        Sequences({"dwi": folder}).image("adc")
    assert Sequences({"dwi": folder}, b_values=(0, 1000)).image("adc").array == pytest.approx(999.67)


@pytest.mark.parametrize(
    ("each", "times"),
    [
        ([{"AcquisitionTime": time} for time in ("000030", "235930", "000000.5")], (0, 30.5, 60)),
        ([{"AcquisitionTime": "101010", "TriggerTime": ms} for ms in (60_000, 0, 30_000)], (0, 30, 60)),
        ([{"TemporalPositionIdentifier": n, "TemporalResolution": 8000} for n in (3, 1, 2)], (0, 8, 16)),
        ([{"TemporalPositionIdentifier": n} for n in (3, 1, 2)], ()),
    ],
    ids=["through midnight", "trigger", "resolution", "order only"],
)
def test_dce_in_one_series_is_put_in_time_order(tmp_path, each, times):
    frames = read_frames(Study(tmp_path).series("dyn", [texture(n) for n in (300, 100, 200)], each=each, **GRADIENT))
    assert frames.times == times and np.array_equal(arrays(frames), [texture(n) for n in (100, 200, 300)])


def test_a_series_for_each_phase_with_a_slope_for_each_slice(tmp_path):
    study = Study(tmp_path)
    study.series("dyn", [np.full(GRID.shape, 100)], **GRADIENT, AcquisitionTime="100000", RescaleSlope=2)
    late = study.images("dyn", [np.full(GRID.shape, 100)], **GRADIENT, AcquisitionTime="100100", RescaleIntercept=7)
    for slope, image in enumerate(late, start=3):
        image.RescaleSlope = slope
    study.save(late)
    assert Sequences({"dce": tmp_path}).image("sub2").array[:, 0, 0].tolist() == [107, 207, 307, 407]


def test_philips_display_scaling_is_undone_between_phases(tmp_path):
    study = Study(tmp_path, vendor="philips")
    for stored, scale, time in ((1000, 0.02, "100000"), (1000, 0.01, "100100")):  # the signal doubles
        images = study.images("dyn", [np.full(GRID.shape, stored)], **GRADIENT, AcquisitionTime=time, RescaleSlope=1.5)
        for image in images:
            image.private_block(0x2005, "Philips MR Imaging DD 001", create=True).add_new(0x0E, "FL", scale)
        study.save(images)
    assert [array.mean() for array in arrays(read_frames(tmp_path))] == pytest.approx([1500, 3000])


def test_enhanced_multi_frame(tmp_path):
    study, volumes = Study(tmp_path, vendor="philips"), [texture(900), texture(300)]
    b_values = [{"MRDiffusionSequence": [item(DiffusionBValue=b)]} for b in (0.0, 800.0)]
    dwi = read_frames(study.save([enhanced(study.images("dwi", volumes, **EPI), b_values)]))
    assert dwi.b_values == (0, 800) and np.array_equal(arrays(dwi), volumes) and same_grid(dwi.volumes[0].grid, GRID)
    phases = [
        {
            "FrameContentSequence": [item(FrameAcquisitionDateTime=f"20200110{time}")],
            "PixelValueTransformationSequence": [item(RescaleSlope=slope, RescaleIntercept=0)],
        }
        for time, slope in (("100000", 1), ("100045", 4))
    ]
    dce = read_frames(study.save([enhanced(study.images("dyn", volumes, **GRADIENT), phases)]))
    assert dce.times == (0, 45) and np.array_equal(arrays(dce), [volumes[0], 4 * volumes[1]])


def test_a_missing_slice_or_uneven_spacing_is_refused_naming_the_gap(tmp_path):
    study = Study(tmp_path)
    images = study.images("t2", **T2W)
    with pytest.raises(InputError, match=r"gap of 6\.0 mm between slices 2 and 3, where others are 3\.0"):
        read_volume(study.save(images[:2] + images[3:]))
    images = study.images("t2", **T2W)
    images[3].ImagePositionPatient = GRID.to_patient((3.3, 0, 0)).round(4).tolist()
    with pytest.raises(InputError, match=r"gap of 3\.9 mm between slices 3 and 4"):
        read_volume(study.save(images))
    with pytest.raises(InputError, match="1 images at slice 4 and 2 at others"):
        read_frames(study.save(study.images("dwi", [texture(9), texture(1)], b_values=[0, 800], **EPI)[:-1]))


@pytest.mark.parametrize("kept", [0, 300, -10])
def test_a_truncated_last_slice_is_not_left_out_quietly(tmp_path, kept):
    folder = Study(tmp_path).series("t2", **T2W)
    last = min(folder.iterdir())
    last.write_bytes(last.read_bytes()[:kept])
    with pytest.raises(InputError, match="1 damaged or truncated file;"):
        read_volume(folder)


def test_a_mixed_folder_needs_a_file_and_copies_count_once(tmp_path):
    study, flat = Study(tmp_path / "sorted"), tmp_path / "flat"
    flat.mkdir()
    first, second = study.series("t2", **T2W), study.series("adc", **EPI)
    for number, path in enumerate([*second.iterdir(), *second.iterdir(), *first.iterdir()]):
        shutil.copy(path, flat / f"IM{number}")
    with pytest.raises(InputError, match="2 different series"):
        read_volume(flat)
    assert np.array_equal(read_volume(flat / "IM0").array, texture(200))


def test_real_series_equal_their_conversion_by_simpleitk(shared_data):
    ours = read_volume(shared_data / "prostatex/dicom/ProstateX-0000/4.000000-t2tsetra-00702")
    theirs = read_volume(shared_data / "prostatex/nifti/ProstateX-0000/t2w.nii.gz")
    assert np.array_equal(ours.array, theirs.array) and np.allclose(ours.grid.affine, theirs.grid.affine, atol=1e-3)
    assert read_frames(shared_data / "dwi-headers/ge/01_Ax_DWI_TENSOR_R2").b_values == (0, *[1000] * 6)


def test_computed_adc_agrees_with_the_scanners_map_in_the_prostate(shared_data):
    patient = shared_data / "prostatex/dicom/ProstateX-0000"
    ours = Sequences({"dwi": next(patient.glob("6.*"))}).image("adc")
    scanners = Sequences({"adc": next(patient.glob("7.*"))}).image("adc")
    gland = carry_mask(read_volume(shared_data / "prostatex/masks/ProstateX-0000-gland.nii.gz"), ours.grid).array
    a, b = (volume.array[gland & (scanners.array > 0)] for volume in (ours, scanners))
    assert np.median(np.abs(a - b) / b) == pytest.approx(0.035, abs=0.001) and np.corrcoef(a, b)[0, 1] > 0.998
