import numpy as np
import pytest
import SimpleITK as sitk

from rectal_radiomics import InputError
from rectal_radiomics.imaging.grids import bounding_box, crop
from rectal_radiomics.imaging.regions import read_regions, region_named
from rectal_radiomics.imaging.scan import Scan
from rectal_radiomics.imaging.scan_files import ScanFiles
from rectal_radiomics.imaging.segments import read_segments
from rectal_radiomics.imaging.writing import write_segmentation, write_volume
from support.volumes import ball, grid, noise

GRID = grid()
TUMOUR, MESORECTUM = ball(GRID, 6), ball(GRID, 14)


@pytest.mark.parametrize(
    ("region", "names"),
    [
        ("tumour", ["Tumor", "tumour", "GTV", "GTVp", "GTV1", "gtv_primary", "Rectal tumor", "RectalTumor", "肿瘤"]),
        ("mesorectum", ["Mesorectum", "mesorectal fat", "Mesorectal_compartment"]),
        ("rectum", ["Rectum", "Rektum"]),
        (None, ["GTVn", "GTV node", "CTV", "tumour deposit", "peritumoral", "GTV+5", "Segment_1", "rectal wall", ""]),
    ],
)
def test_segment_names(region, names):
    assert [region_named(name) for name in names] == [region] * len(names)


def tumour_in(path, **labels):
    return Scan(ScanFiles({}, {"tumour": path}, labels)).region("tumour").array


@pytest.mark.parametrize("value", [np.uint8(255), np.float32(0.9999), np.int16(3)])
def test_one_foreground_value_is_the_region(tmp_path, value):
    write_volume(TUMOUR.with_array(TUMOUR.array * value), tmp_path / "mask.nii.gz")
    assert np.array_equal(tumour_in(tmp_path / "mask.nii.gz"), TUMOUR.array)


def test_several_labels_need_the_user_to_say_which(tmp_path):
    path = tmp_path / "mask.nrrd"
    write_volume(TUMOUR.with_array(MESORECTUM.array * np.uint8(4) + TUMOUR.array), path)
    with pytest.raises(InputError, match="holds 4 and 5; say which is the tumour in the column tumour_label"):
        tumour_in(path)
    with pytest.raises(InputError, match='has no "1", only 4 and 5'):
        tumour_in(path, tumour="1")
    with pytest.raises(InputError, match="not 1 tumour, 2 mesorectum"):
        read_regions(path)
    assert np.array_equal(tumour_in(path, tumour="5"), TUMOUR.array)


@pytest.mark.parametrize(("scale", "complaint"), [(np.float32(0.001), "fractions"), (1, "like an image")])
def test_a_probability_map_or_an_image_is_no_mask(tmp_path, scale, complaint):
    write_volume(TUMOUR.with_array(noise(GRID).array * scale), tmp_path / "mask.nrrd")
    with pytest.raises(InputError, match=complaint):
        tumour_in(tmp_path / "mask.nrrd")


def test_a_label_map_without_tumour_is_a_complete_response(tmp_path):
    write_volume(TUMOUR.with_array(MESORECTUM.array * np.uint8(2)), tmp_path / "map.nrrd")
    regions = read_regions(tmp_path / "map.nrrd")
    assert {name: mask.array.sum() for name, mask in regions.items()} == {
        "tumour": 0,
        "mesorectum": MESORECTUM.array.sum(),
    }


@pytest.mark.parametrize("step", [1, -1])
def test_layered_segments_are_found_by_name_in_any_order(tmp_path, step):
    drawn = [("Tumor", TUMOUR), ("bladder", ball(GRID, 3, (15, 15, 0))), ("Mesorectal fat", MESORECTUM)]
    write_segmentation(dict(drawn[::step]), tmp_path / "a.seg.nrrd")
    assert sitk.ReadImage(tmp_path / "a.seg.nrrd").GetNumberOfComponentsPerPixel() == 2
    regions = read_regions(tmp_path / "a.seg.nrrd")
    assert regions.keys() == {"tumour", "mesorectum"}
    assert np.array_equal(regions["tumour"].array, TUMOUR.array)
    assert np.array_equal(regions["mesorectum"].array, MESORECTUM.array)


def test_three_layers_and_names_in_any_script_survive(tmp_path):
    drawn = {"肿瘤": TUMOUR, "Sättigung \\n": MESORECTUM, "Rectum": ball(GRID, 9)}
    write_segmentation(drawn, tmp_path / "a.seg.nrrd")
    read = {segment.name: segment.mask().array.sum() for segment in read_segments(tmp_path / "a.seg.nrrd", list)}
    assert read == {name: mask.array.sum() for name, mask in drawn.items()}


def test_an_ambiguous_name_is_an_error_until_the_user_chooses(tmp_path):
    path = tmp_path / "a.seg.nrrd"
    write_segmentation({"GTV": MESORECTUM, "Tumor": TUMOUR}, path)
    with pytest.raises(InputError, match='"GTV" and "Tumor" could each be the tumour'):
        read_regions(path)
    assert np.array_equal(tumour_in(path, tumour="tumor"), TUMOUR.array)


def test_a_lone_segment_is_the_region_unless_it_is_named_as_another(tmp_path):
    write_segmentation({"Segment_1": TUMOUR}, tmp_path / "a.seg.nrrd")
    write_segmentation({"Mesorectum": TUMOUR}, tmp_path / "b.seg.nrrd")
    assert np.array_equal(tumour_in(tmp_path / "a.seg.nrrd"), TUMOUR.array)
    with pytest.raises(InputError, match="say which is the tumour"):
        tumour_in(tmp_path / "b.seg.nrrd")


def test_a_cropped_segmentation_goes_back_onto_its_image(tmp_path):
    cropped = crop(MESORECTUM, bounding_box(MESORECTUM.array))
    empty = cropped.with_array(np.zeros_like(cropped.array))
    write_segmentation({"tumour": empty, "mesorectum": cropped, "rectum": empty}, tmp_path / "a.seg.nrrd")
    write_volume(noise(GRID), tmp_path / "t2w.nrrd")
    scan = Scan(ScanFiles({"t2w": tmp_path / "t2w.nrrd"}, {"segmentation": tmp_path / "a.seg.nrrd"}))
    assert np.array_equal(scan.region("mesorectum").array, MESORECTUM.array)
    assert scan.has_region("tumour") and not scan.region("tumour").array.any() and not scan.has_region("rectum")


def test_a_file_of_empty_segments_is_one_voxel_far_from_the_image(tmp_path):
    header = "NRRD0004\ntype: unsigned char\ndimension: 3\nspace: left-posterior-superior\nsizes: 1 1 1\n"
    header += "space directions: (-1,0,0) (0,-1,0) (0,0,1)\nencoding: raw\nspace origin: (900,0,0)\n"
    for n, name in enumerate(["Mesorectum", "Tumour"]):
        header += f"Segment{n}_ID:=S{n}\nSegment{n}_Name:={name}\nSegment{n}_Layer:={n}\nSegment{n}_LabelValue:=1\n"
    (tmp_path / "a.seg.nrrd").write_bytes(header.encode() + b"\n\0")
    tumour = read_regions(tmp_path / "a.seg.nrrd", GRID)["tumour"]
    assert tumour.array.shape == GRID.shape and not tumour.array.any()


def test_slicers_own_layered_file_agrees_with_its_plain_one(shared_data):
    plain, layered = (
        {segment.name: segment.mask().array for segment in read_segments(shared_data / "slicerio" / name, list)}
        for name in ("Segmentation.seg.nrrd", "SegmentationOverlapping.seg.nrrd")
    )
    labels = sitk.GetArrayFromImage(sitk.ReadImage(shared_data / "slicerio" / "Segmentation.seg.nrrd"))
    assert np.array_equal(plain["right lung"], labels == 5)
    assert all(np.array_equal(layered[name], mask) for name, mask in plain.items())
    assert (layered["overlapping sphere"] & layered["right lung"]).any()
