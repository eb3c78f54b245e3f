import numpy as np
import pytest
import SimpleITK as sitk
from scipy.spatial.transform import Rotation

from rectal_radiomics import InputError
from rectal_radiomics.imaging.measures import volume_ml
from rectal_radiomics.imaging.scan import Scan
from rectal_radiomics.imaging.scan_files import ScanFiles
from rectal_radiomics.imaging.volume import Volume, moved
from rectal_radiomics.imaging.writing import write_volume
from support.volumes import ball, constant, grid, noise, positions

T2W, ADC = grid(turn=(20, 0, 0)), grid((10, 24, 24), (5, 2, 2))


def scan_from(folder, images, regions, **typed):
    for name, volume in (images | regions).items():
        write_volume(volume, folder / f"{name}.nrrd", compress=False)
    return Scan(ScanFiles(*({name: folder / f"{name}.nrrd" for name in part} for part in (images, regions)), **typed))


def test_the_mesorectum_is_what_tumour_and_rectum_leave_on_every_image():
    drawn = {"tumour": ball(T2W, 6, (4, 0, 0)), "rectum": ball(T2W, 7), "mesorectum": ball(T2W, 15)}
    scan = Scan.of({"t2w": noise(T2W), "adc": noise(ADC, mean=1000)}, drawn)
    fat = drawn["mesorectum"].array & ~drawn["tumour"].array & ~drawn["rectum"].array
    assert np.array_equal(scan.mask("mesorectum", "t2w").array, fat)
    assert not (scan.mask("mesorectum", "adc").array & scan.mask("tumour", "adc").array).any()
    assert volume_ml(scan.mask("mesorectum", "adc")) == pytest.approx(fat.sum() * 0.003, rel=0.02)


def test_a_sequence_may_have_its_own_mask(tmp_path):
    own = ball(ADC, 8, (5, 5, 0))
    images = {"t2w": noise(T2W), "adc": noise(ADC, mean=1000)}
    scan = scan_from(tmp_path, images, {"tumour": ball(T2W, 6), "tumour_adc": own})
    assert np.array_equal(scan.mask("tumour", "adc").array, own.array)
    assert np.array_equal(scan.region("tumour").array, ball(T2W, 6).array)


def test_a_mask_outside_the_image_is_refused_naming_both_files(tmp_path):
    scan = scan_from(tmp_path, {"t2w": noise(grid(centre=(0, 0, 200)))}, {"tumour": ball(grid(), 6)})
    with pytest.raises(InputError, match=r"tumour\.nrrd lies outside .*t2w\.nrrd"):
        scan.mask("tumour", "t2w")


@pytest.mark.parametrize(("beyond", "said"), [(1, "t2w covers 90% of the tumour."), (3, "only 70% inside")])
def test_a_mask_past_the_last_slice_is_reported_and_then_refused(beyond, said):
    mask = constant(grid((10, 8, 8), centre=(0, 0, 3 + 3 * beyond)), True, bool)
    scan = Scan.of({"t2w": noise(grid())}, {"tumour": mask})
    if beyond == 1:
        assert scan.mask("tumour", "t2w").array.sum() == 9 * 64 and scan.notes == [said]
    else:
        with pytest.raises(InputError, match=said):
            scan.mask("tumour", "t2w")


def test_a_subtraction_needs_both_phases_to_cover_the_mask():
    scan = Scan.of({"dce1": noise(grid()), "dce2": noise(grid(centre=(0, 0, 18)))}, {"tumour": ball(grid(), 9)})
    with pytest.raises(InputError, match="only 50% inside"):
        scan.mask("tumour", "sub2")


def test_changed_contours_leave_the_scan_as_it_was():
    scan = Scan.of({"t2w": noise(T2W)}, {"tumour": ball(T2W, 6)})
    before = scan.mask("tumour", "t2w").array.sum()
    other = scan.map_regions(lambda name, mask: ball(mask.grid, 9))
    assert other.mask("tumour", "t2w").array.sum() == ball(T2W, 9).array.sum()
    assert scan.mask("tumour", "t2w").array.sum() == before and other.image("t2w") is scan.image("t2w")


def anatomy(on, levels):
    """Balls of different tissues, whose order of brightness depends on the sequence."""
    centres = np.random.default_rng(3).uniform(-35, 35, (len(levels), 3)) * (1, 1, 0.6)
    values = noise(on, mean=100).array.astype(np.float32)
    for centre, level in zip(centres, levels, strict=True):
        values[ball(on, 13, centre).array] += level
    return Volume(values, on)


def test_alignment_undoes_a_known_motion_and_leaves_the_voxels_alone(tmp_path):
    on, dce = grid((24, 60, 60), (3, 2, 2), (15, 0, 0)), grid((36, 64, 64), (2.5, 2, 2))
    motion = np.eye(4)
    motion[:3, :3], motion[:3, 3] = Rotation.from_rotvec((0, 2, 3), degrees=True).as_matrix(), (6, -5, 3)
    phase = moved(anatomy(dce, [90, 500, 200, 700, 350, 150, 600, 250]), motion)
    images = {"t2w": anatomy(on, [400, 100, 600, 250, 700, 500, 150, 300]), "dce1": phase}
    scan = scan_from(tmp_path, images, {"tumour": ball(on, 10), "mesorectum_dce": ball(phase.grid, 20)}, align=("dce",))
    aligned = scan.image("dce1")
    assert np.array_equal(aligned.array, phase.array)
    assert np.linalg.norm(positions(aligned.grid) - positions(dce), axis=-1)[ball(dce, 30).array].mean() < 1
    assert np.linalg.norm(positions(dce)[scan.mask("tumour", "dce1").array].mean(axis=0)) < 1
    assert not (scan.mask("mesorectum", "dce1").array & ~ball(phase.grid, 20).array).any()
    assert "dce was aligned to T2w by 8." in scan.notes[0]


def test_simpleitk_images_are_read_like_files():
    on = grid()
    dwi = sitk.JoinSeries([constant(on, signal).to_sitk() for signal in (1000, 368)])
    tumour = ball(on, 6)
    scan = Scan.from_sitk({"dwi": dwi}, {"tumour": tumour.to_sitk() * 255}, b_values=[0, 1000])
    assert scan.image("adc").array == pytest.approx(999.67)
    assert np.array_equal(scan.mask("tumour", "adc").array, tumour.array)
    with pytest.raises(InputError, match="The tumour mask holds 1 and 2"):
        Scan.from_sitk({}, {"tumour": tumour.to_sitk() + ball(on, 3).to_sitk()}).region("tumour")
    with pytest.raises(InputError, match="flat or colour"):
        Scan.from_sitk({"t2w": sitk.Image(8, 8, sitk.sitkInt16)}, {})
