import numpy as np
import pytest

from rectal_radiomics import InputError
from rectal_radiomics.imaging.sequences import Sequences
from rectal_radiomics.imaging.writing import write_frames
from support.volumes import ball, constant, grid, noise

GRID = grid((6, 32, 32))


def dwi(signals, b_values):
    return Sequences({f"dwi{n}": constant(GRID, signal) for n, signal in enumerate(signals, 1)}, b_values)


def test_adc_from_two_b_values_with_a_zero_voxel():
    images = dwi([1000, 368], [0, 1000])
    images.sources["dwi2"].array[0, 0, 0] = images.sources["dwi1"].array[0, 0, 1] = 0
    adc = images.image("adc").array
    assert adc[3, 3, 3] == pytest.approx(1000 * np.log(1000 / 368), abs=0.01)
    assert np.isfinite(adc).all() and adc[0, 0, 0] == adc[0, 0, 1] == 0


def test_adc_is_the_least_squares_slope_and_directions_are_averaged():
    images = dwi([300, 1000, 640, 480], [800, 0, 400, 800])
    highest = np.sqrt(300 * 480)
    slope = np.polyfit([0, 400, 800], np.log([1000, 640, highest]), 1)[0]
    assert images.image("adc").array == pytest.approx(-slope * 1e6, abs=0.02)
    assert images.image("dwi").array == pytest.approx(highest)


@pytest.mark.parametrize(
    ("b_values", "complaint"),
    [
        ([], "column b_values"),
        ([1000, 0], "brighter"),
        ([0, 1], "no tissue has"),
        ([0, 5, 9], "lists 3"),
        ([8, 8], "two"),
    ],
)
def test_wrong_b_values_are_refused(b_values, complaint):
    with pytest.raises(InputError, match=complaint):
        dwi([1000, 368], b_values).image("adc")


@pytest.mark.parametrize("factor", [1, 1e-3, 1e-6])
def test_adc_in_any_usual_unit_gives_equal_values(factor):
    adc = noise(GRID, mean=1000)
    stored = adc.with_array((adc.array * factor).astype(np.float32))
    assert np.array_equal(Sequences({"adc": stored}).image("adc").array, adc.array)


@pytest.mark.parametrize(("value", "dtype"), [(100, float), (10_000, float), (0.01, float), (0, float), (1, np.int16)])
def test_implausible_adc_is_refused(value, dtype):
    with pytest.raises(InputError, match="no ADC in any of"):
        Sequences({"adc": constant(GRID, value, dtype)}).image("adc")


def phases(rises):
    return [
        constant(GRID, 0).with_array(noise(GRID, n).array + rise * ball(GRID, 9).array) for n, rise in enumerate(rises)
    ]


def dce(tmp_path, volumes, times=None, typed=()):
    write_frames(volumes, tmp_path / "dce.nrrd", times=times)
    return Sequences({"dce": tmp_path / "dce.nrrd"}, dce_times=typed)


def taken(images, volumes, phase_times):
    picked = (images.image(f"dce{n + 1}", phase_times).array for n in range(len(phase_times) + 1))
    return [next(n for n, volume in enumerate(volumes) if np.array_equal(volume.array, array)) for array in picked]


def test_phases_are_picked_from_the_arrival_of_contrast_whatever_their_stored_order(tmp_path):
    times = [100, 115, 130, 145, 160, 190, 220, 250, 280]
    volumes = phases([0, 0, 0, 200, 400, 500, 480, 450, 400])
    assert taken(dce(tmp_path, volumes[::-1], times[::-1]), volumes, (15, 60, 120)) == [0, 3, 5, 7]


def test_typed_times_that_start_below_zero_count_from_the_injection(tmp_path):
    volumes = phases([0, 200, 400, 500])
    assert taken(dce(tmp_path, volumes, [0, 1, 2, 3], typed=[-300, 20, 55, 110]), volumes, (60,)) == [0, 2]


@pytest.mark.parametrize("times", [None, [0, 400, 445, 505]])
def test_without_a_known_arrival_the_exact_count_is_taken_in_order(tmp_path, times):
    volumes = phases([0, 200, 400, 500])
    images = dce(tmp_path, volumes, times)
    assert taken(images, volumes, (15, 60, 120)) == [0, 1, 2, 3]
    with pytest.raises(InputError, match="column dce_times"):
        images.image("dce2", (60,))


@pytest.mark.parametrize(
    ("rises", "complaint"),
    [([0, 200, 400], "no phase of its own near 120 s"), ([400, 0, 0], "brighter than its first")],
)
def test_phases_that_do_not_fit_are_refused(tmp_path, rises, complaint):
    with pytest.raises(InputError, match=complaint):
        dce(tmp_path, phases(rises), [0, 15, 30]).image("dce3", (15, 120))


def test_subtractions_of_unsigned_images_may_be_negative():
    images = Sequences({f"dce{n}": constant(GRID, value, np.uint16) for n, value in enumerate([100, 90, 250, 200], 1)})
    assert [images.image(name).array.mean() for name in ("sub2", "sub3", "enhancement")] == [-10, 150, 150]
    assert not any(map(images.has, ("sub1", "dce5", "sub5", "adc", "t2w")))


def test_a_lone_enhanced_image_has_no_subtraction():
    images = Sequences({"dce2": constant(GRID, 7)})
    assert images.image("dce2", (60,)).array.mean() == 7
    assert not images.has("sub2") and not images.has("enhancement")
