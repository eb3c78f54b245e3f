import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rectal_radiomics.imaging.volume import Grid, Volume
from rectal_radiomics.measurements.measurement import Measurement
from rectal_radiomics.measurements.staging import measure_contours
from support.analytic_rectum import AnalyticRectum


def measured(regions):
    return {measurement.name: measurement for measurement in measure_contours(regions)}


def values(regions):
    return {name: measurement.value for name, measurement in measured(regions).items()}


def assert_within_half_a_voxel(shape, regions):
    errors = shape.errors_mm(values(regions))
    assert abs(errors.pop("length_along_rectum")) <= shape.spacing[0] / 2
    assert errors == pytest.approx(dict.fromkeys(errors, 0), abs=shape.spacing[1] / 2)


@pytest.mark.parametrize(
    "shape",
    [
        AnalyticRectum(),
        AnalyticRectum(tilt=35, lean=20, clock=11.5),
        AnalyticRectum(bend=60),
        AnalyticRectum(depth=-2, share=0.6),
        AnalyticRectum(depth=18),
        AnalyticRectum(spacing=(1, 1, 1), tilt=25),
    ],
    ids=["upright", "oblique", "curved", "within the wall", "through the fascia", "cubic voxels"],
)
def test_analytic_shapes(shape):
    assert_within_half_a_voxel(shape, shape.regions())


@settings(max_examples=5)
@given(st.floats(0, 12), st.floats(-30, 30), st.floats(2, 12), st.floats(0.1, 0.8))
def test_any_sector_with_the_wall_drawn_through_it(clock, tilt, depth, share):
    shape = AnalyticRectum(clock=clock, tilt=tilt, depth=depth, share=share, spacing=(3, 0.8, 0.8))
    assert_within_half_a_voxel(shape, shape.regions(overlapping=True))


@pytest.mark.parametrize("tilt", [0, 3, 20])
def test_a_rounded_tumour_is_not_measured_short(tilt):
    shapes = [AnalyticRectum(length=n, tilt=tilt, rounded=True, spacing=(4, 1, 1)) for n in (26, 28, 30, 32)]
    errors = [values(shape.regions())["length_along_rectum"] - shape.length for shape in shapes]
    assert abs(np.mean(errors)) < 1.5
    assert np.abs(errors).max() <= 4


@pytest.mark.parametrize("way", [1, -1])
def test_a_step_in_the_fascia_counts_from_above_and_from_below(way):
    """The compartment ends in a shelf over the tumour, between 2 and 4 mm from its last slice."""
    grid = Grid.from_itk((12, 90, 90), (0, 0, 0), (1, 1, 2), np.eye(3))
    k, j, i = np.indices(grid.shape)
    tumour = (np.hypot(j - 45, i - 55) < 4) & (k >= 3) & (k <= 5)
    within = np.where(k <= 6, np.hypot(j - 45, i - 45) < 40, np.hypot(j - 45, i - 15) < 9)
    masks = {"tumour": tumour, "mesorectum": within & ~tumour}
    regions = {name: Volume(mask[::way], grid) for name, mask in masks.items()}
    assert 2 <= values(regions)["fascia_distance"] <= 4


def test_the_hole_in_the_mesorectum_serves_as_the_rectum():
    shape = AnalyticRectum()
    regions = shape.regions()
    del regions["rectum"]
    assert_within_half_a_voxel(shape, regions)


def test_the_order_of_a_files_axes_does_not_matter():
    shape = AnalyticRectum(tilt=10)
    turned = {}
    for name, mask in shape.regions().items():
        affine = mask.grid.affine[:, [2, 0, 1, 3]]
        affine[:, 3] += affine[:, 1] * (mask.array.shape[0] - 1)
        affine[:, 1] *= -1
        array = mask.array.transpose(2, 0, 1)[:, ::-1]
        turned[name] = Volume(array, Grid(array.shape, affine))
    assert_within_half_a_voxel(shape, turned)


def test_a_distance_is_drawn_where_it_was_taken():
    start, end = np.array(measured(AnalyticRectum().regions())["fascia_distance"].line)
    assert (np.hypot(*start[:2]), np.hypot(*end[:2])) == pytest.approx((21, 30), abs=0.4)


def test_a_spicule_one_pixel_wide_involves_the_margin():
    regions = AnalyticRectum().regions()
    tumour = regions["tumour"]
    k, j, i = np.rint(tumour.grid.to_index([20, 5, 0])).astype(int)
    tumour.array[k, j, i : i + 15] = True
    assert "involved margin" in measured(regions)["fascia_distance"].text


def test_a_ring_hides_the_wall_and_has_no_clock_position():
    found = measured(AnalyticRectum(share=1).regions())
    assert found["circumference"].value == pytest.approx(100)
    assert "hides over half" in found["depth_beyond_wall"].reason
    assert "all round" in found["clock_position"].reason


def test_a_mesorectum_that_stops_short_gives_no_distance():
    regions = AnalyticRectum().regions()
    regions["mesorectum"].array[15:] = False
    assert "every slice" in measured(regions)["fascia_distance"].reason


def test_an_open_horseshoe_of_fat_gives_nothing():
    regions = AnalyticRectum(clock=6).regions()
    del regions["rectum"]
    regions["mesorectum"].array[:, :120] = False
    assert set(values(regions).values()) == {None}


def test_eleven_and_one_oclock_are_alike_as_predictors():
    assert Measurement("clock_position", 11).predictors == {"hours_from_anterior": 1, "hours_from_left": 4}
    assert Measurement("clock_position", 1).predictors == {"hours_from_anterior": 1, "hours_from_left": 2}
