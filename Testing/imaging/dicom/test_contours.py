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


def test_a_truncated_structure_set_is_refused(tmp_path):
    study = Study(tmp_path)
    path = next(study.save([structure_set(study.images("t2"), {"GTV": [square(1, 2, 9), square(2, 2, 9)]})]).iterdir())
    path.write_bytes(path.read_bytes()[:-150])
    with pytest.raises(InputError, match="not a readable"):
        read_regions(path, GRID)
