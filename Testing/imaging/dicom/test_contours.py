import numpy as np
import pytest

from rectal_radiomics import InputError
from rectal_radiomics.imaging.grids import carry_mask
from rectal_radiomics.imaging.reading import read_volume
from rectal_radiomics.imaging.regions import read_regions
from rectal_radiomics.imaging.scan import Scan
from rectal_radiomics.imaging.scan_files import ScanFiles
from rectal_radiomics.imaging.segments import read_segments
from support.dicom import GRID, T2W, Study, segmentation, square, structure_set
from support.volumes import grid


def test_the_public_seg_has_its_published_voxel_counts(shared_data):
    adc = read_volume(shared_data / "qin-prostate/ADC")
    segments = read_segments(shared_data / "qin-prostate/seg", list)
    assert [carry_mask(segment.mask(), adc.grid).array.sum() for segment in segments] == [140, 2158, 118, 15306]


def test_the_public_rtstruct_is_exactly_its_mask(shared_data):
    folder = shared_data / "ibsi/sarcoma"
    files = folder / "dicom/STS_002/MR_T1"
    mask = Scan(ScanFiles({"t1w": files / "image"}, {"tumour": files / "mask/RS.dcm"})).mask("tumour", "t1w")
    expected = read_volume(folder / "nifti/STS_002/MR_T1_mask.nii.gz")
    assert mask.array.sum() == 17090 and np.array_equal(carry_mask(mask, expected.grid).array, expected.array > 0)


@pytest.mark.parametrize("kind", ["BINARY", "FRACTIONAL", "LABELMAP"])
@pytest.mark.parametrize("spacing_recorded", [True, False])
def test_a_seg_that_leaves_out_empty_slices(tmp_path, kind, spacing_recorded):
    masks = {"Mesorectum": np.zeros(GRID.shape, bool), "Tumor": np.zeros(GRID.shape, bool)}
    masks["Tumor"][[1, 3], 2:5, 3:9] = masks["Mesorectum"][3, 8:12, 1:4] = True
    study = Study(tmp_path)
    seg = segmentation(study.images("t2", **T2W), masks, kind)
    if not spacing_recorded:
        seg.SharedFunctionalGroupsSequence[0].PixelMeasuresSequence[0].pop(0x00180088, None)
    regions = read_regions(study.save([seg]), GRID)
    assert np.array_equal(regions["tumour"].array, masks["Tumor"])
    assert np.array_equal(regions["mesorectum"].array, masks["Mesorectum"])


def rounded_positions(seg):
    for frame in seg.PerFrameFunctionalGroupsSequence:
        place = frame.PlanePositionSequence[0]
        place.ImagePositionPatient = np.round(place.ImagePositionPatient, 1).tolist()


def rounded_axes(seg):
    plane = seg.SharedFunctionalGroupsSequence[0].PlaneOrientationSequence[0]
    plane.ImageOrientationPatient = np.round(plane.ImageOrientationPatient, 3).tolist()


def thickness_for_spacing(seg):
    seg.SharedFunctionalGroupsSequence[0].PixelMeasuresSequence[0].SpacingBetweenSlices = 3


def no_frame_of_reference(seg):
    del seg.FrameOfReferenceUID


OBLIQUE = grid((12, 16, 16), (10 / 3, 1, 1), (15, 7, 4), (100, -50, 30))


def oblique_seg(study):
    tumour = np.zeros(OBLIQUE.shape, bool)
    tumour[[1, 3, 10], 2:5, 3:9] = True
    masks = {"Rectum": np.zeros_like(tumour), "Tumor": tumour}
    return segmentation(study.images("t2", on=OBLIQUE, **T2W), masks), tumour


@pytest.mark.parametrize("blemish", [rounded_positions, rounded_axes, thickness_for_spacing, no_frame_of_reference])
def test_a_seg_with_an_empty_segment_and_an_inexact_header(tmp_path, blemish):
    seg, tumour = oblique_seg(study := Study(tmp_path))
    blemish(seg)
    empty, drawn = (segment.mask() for segment in read_segments(study.save([seg]), lambda: [OBLIQUE]))
    assert not empty.array.any() and np.array_equal(carry_mask(drawn, OBLIQUE).array, tumour)


@pytest.mark.parametrize(("index", "reason"), [((3, 0, 2), "shifted against"), ((3.37, 0, 0), "not evenly spaced")])
def test_a_seg_with_one_frame_out_of_place_is_refused(tmp_path, index, reason):
    seg, _ = oblique_seg(study := Study(tmp_path))
    middle = seg.PerFrameFunctionalGroupsSequence[1].PlanePositionSequence[0]
    middle.ImagePositionPatient = OBLIQUE.to_patient(index).round(4).tolist()
    with pytest.raises(InputError, match=reason):
        read_regions(study.save([seg]), OBLIQUE)


def test_rt_structures_with_a_hole_beyond_the_image_and_on_other_slices(tmp_path):
    study = Study(tmp_path)
    images = study.images("t2", **T2W)
    outlines = {"GTV": [square(1, 2, 9), square(1, 4, 5)], "Mesorectum": [square(3, 0, 3), square(4, 0, 3)]}
    path = study.save([structure_set(images, outlines)])
    scan = Scan(ScanFiles({"t2w": study.save(images)}, {"segmentation": path}))
    assert scan.mask("tumour", "t2w").array.sum(axis=(1, 2)).tolist() == [0, 64 - 4, 0, 0]
    with pytest.raises(InputError, match="only 50% inside"):
        scan.mask("mesorectum", "t2w")
    with pytest.raises(InputError, match="does not lie on the slices"):
        read_regions(path, grid(turn=(45, 0, 0)))


@pytest.mark.filterwarnings("ignore:The value for the data element")
def test_an_outline_too_long_for_its_value_representation(tmp_path):
    study = Study(tmp_path)
    outline = np.repeat(square(1, 2, 9), 1500, axis=0)
    path = study.save([structure_set(study.images("t2"), {"GTV": [outline]})])
    assert read_regions(path, GRID)["tumour"].array.sum() == 64


def test_a_truncated_structure_set_is_refused(tmp_path):
    study = Study(tmp_path)
    path = next(study.save([structure_set(study.images("t2"), {"GTV": [square(1, 2, 9), square(2, 2, 9)]})]).iterdir())
    path.write_bytes(path.read_bytes()[:-150])
    with pytest.raises(InputError, match="damaged"):
        read_regions(path, GRID)


@pytest.mark.parametrize("undefined_length", [True, False])
@pytest.mark.parametrize("zero_filled", [True, False])
def test_a_structure_set_cut_within_its_outlines_never_gives_part_of_them(tmp_path, undefined_length, zero_filled):
    study = Study(tmp_path)
    structures = structure_set(study.images("t2"), {"GTV": [square(1, 2, 9), square(2, 2, 9)]})
    structures["ROIContourSequence"].is_undefined_length = undefined_length
    path = next(study.save([structures]).iterdir())
    content = path.read_bytes()
    for lost in range(12, 330, 7):
        path.write_bytes(content[:-lost].ljust(len(content) * zero_filled, b"\0"))
        with pytest.raises(InputError):
            read_regions(path, GRID)
