import struct

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydicom import encaps, uid
from skimage.draw import polygon2mask

from rectal_radiomics import InputError
from rectal_radiomics.imaging.dicom.outlines import fill_slices
from rectal_radiomics.imaging.grids import carry_mask
from rectal_radiomics.imaging.measures import volume_ml
from rectal_radiomics.imaging.reading import read_volume
from rectal_radiomics.imaging.regions import read_regions
from rectal_radiomics.imaging.scan import Scan
from rectal_radiomics.imaging.scan_files import ScanFiles
from rectal_radiomics.imaging.segments import read_segments
from rectal_radiomics.imaging.volume import Grid
from rectal_radiomics.imaging.writing import write_volume
from support.dicom import GRID, T2W, Study, segmentation, square, structure_set
from support.volumes import ball, grid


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


def filled(tmp_path, *outlines, kind="CLOSED_PLANAR"):
    study = Study(tmp_path)
    structures = structure_set(study.images("t2"), {"GTV": outlines})
    for contour in structures.ROIContourSequence[0].ContourSequence:
        contour.ContourGeometricType = kind
    return read_regions(study.save([structures]), GRID)["tumour"].array


@pytest.mark.parametrize(("first", "last"), [(2.5, 11.5), (2.501, 11.499), (2.45, 11.55), (2.6, 11.4), (2.2, 11.2)])
def test_outlines_near_voxel_centres_keep_their_area(tmp_path, first, last):
    inside = filled(tmp_path, square(1, first, last))
    assert inside.sum() == pytest.approx((last - first + 1) ** 2, abs=2) and inside[1, 3:11, 3:11].all()


@pytest.mark.parametrize(
    ("squares", "kind", "pixels"),
    [
        ([(1, 8), (5, 12)], "CLOSED_PLANAR", 2 * 64 - 16),
        ([(1, 8), (1, 8)], "CLOSED_PLANAR", 64),
        ([(6, 7), (1, 12), (4, 9)], "CLOSED_PLANAR", 144 - 36 + 4),
        ([(1, 8), (5, 12), (6, 7)], "CLOSED_PLANAR", 2 * 64 - 16 - 4),
        ([(1, 8), (5, 12)], "CLOSEDPLANAR_XOR", 2 * 64 - 2 * 16),
    ],
    ids=["overlapping", "twice", "island in a hole", "hole in the overlap", "exclusive"],
)
def test_several_outlines_on_one_slice(tmp_path, squares, kind, pixels):
    assert filled(tmp_path, *(square(1, *each) for each in squares), kind=kind).sum() == pixels


def test_an_outline_smaller_than_a_voxel_or_left_open_is_no_complete_response(tmp_path):
    assert filled(tmp_path / "a", square(1, 2.6, 1.9)).sum() == 1
    with pytest.raises(InputError, match="open lines"):
        filled(tmp_path / "b", square(1, 2, 9), kind="OPEN_PLANAR")


@given(seed=st.integers(0, 10**6))
def test_any_outline_keeps_its_area_and_its_place(seed):
    random = np.random.default_rng(seed)
    angles, centre = np.linspace(0, 2 * np.pi, random.integers(4, 40), endpoint=False), random.uniform(20, 30, 2)
    corners = centre + random.uniform(3, 15, (len(angles), 1)) * np.transpose([np.sin(angles), np.cos(angles)])
    rows, columns = corners.T
    area = abs(rows @ np.roll(columns, 1) - columns @ np.roll(rows, 1)) / 2
    planes = np.zeros((1, 50, 50), bool)
    fill_slices(planes, {0: [corners]}, exclusive=False)
    by_centres = polygon2mask((50, 50), corners)
    assert abs(planes.sum() - area) <= 0.02 * area + 1
    assert np.array_equal(planes[0], by_centres) or abs(by_centres.sum() - area) > 0.02 * area
    assert (planes[0] & by_centres).sum() > 0.75 * by_centres.sum()


@pytest.mark.parametrize("as_files", [False, True])
def test_a_structure_set_is_filled_on_the_series_that_it_was_drawn_on(tmp_path, as_files):
    study, thick = Study(tmp_path), Grid((2, 16, 16), GRID.affine * [2, 1, 1, 1])
    t1w = study.images("t1", on=thick)
    images = {"t2w": study.series("t2", **T2W), "t1w": study.save(t1w)}
    drawn = [0]
    if as_files:  # which have no UIDs, so that only the skipped slices tell
        drawn = [0, 1]
        for column, folder in images.items():
            images[column] = tmp_path / f"{column}.nii"
            write_volume(read_volume(folder), images[column])
    path = study.save([structure_set(t1w, {"GTV": [square(index, 2, 9, thick) for index in drawn]})])
    tumour = Scan(ScanFiles(images, {"tumour": path})).region("tumour")
    assert volume_ml(tumour) == pytest.approx(len(drawn) * 64 * 6 / 1000, rel=1e-4)
    assert (tumour.source.patient_id, tumour.source.series_uids) == ("P1", (t1w[0].SeriesInstanceUID,))


@pytest.mark.parametrize("kind", ["BINARY", "FRACTIONAL", "LABELMAP"])
def test_a_compressed_seg_of_one_unnamed_segment(tmp_path, kind):
    study, tumour = Study(tmp_path), ball(GRID, 5).array
    seg = segmentation(study.images("t2", **T2W), {"Segment_1": tumour}, kind)
    header = struct.pack("<16I", 1, 64, *[0] * 14)
    frames = [header + b"".join(bytes([len(row) - 1, *row]) for row in plane) for plane in seg.pixel_array]
    seg.add_new("PixelData", "OB", encaps.encapsulate(frames))
    scan = Scan(ScanFiles({}, {"tumour": study.save([seg], uid.RLELossless)}))
    assert np.array_equal(carry_mask(scan.region("tumour"), GRID).array, tumour)
