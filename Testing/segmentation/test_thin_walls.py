import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import ndimage

from rectal_radiomics.imaging.volume import Volume
from rectal_radiomics.segmentation.crescents import lumen_centre, seen_from, wrapped
from rectal_radiomics.segmentation.outlines import with_interior
from support.marks import complete, completion, dice, lines, outlines, strokes
from support.volumes import ball, grid, noise
from support.walls import wall_tumour

ROWS, COLUMNS = np.indices((80, 80)) - np.array([38.3, 41.6])[:, None, None]
RADIUS = np.hypot(ROWS, COLUMNS)
PIXEL = np.array([0.7, 0.7])


def arc(facing, half_arc, inner_mm, outer_mm):
    within = np.cos(np.arctan2(ROWS, COLUMNS) - facing) >= np.cos(half_arc)
    return within & (inner_mm < RADIUS * 0.7) & (outer_mm > RADIUS * 0.7)


@pytest.mark.parametrize(
    ("kind", "thickness_mm", "lumen"),
    [
        ("crescent", 3, "fluid"),
        ("short crescent", 5, "gas"),
        ("closing", 4, "stool"),
        ("closing and opening", 8, "fluid"),
        ("ring", 3, "stool"),
        ("ring", 6, "fluid"),
    ],
)
@pytest.mark.parametrize("style", [np.asarray, lines])
def test_a_turning_wall_is_followed_and_its_lumen_left_out(kind, thickness_mm, lumen, style):
    image, truth = wall_tumour(kind, thickness_mm, np.random.default_rng(5), lumen=lumen)
    found = complete(image, tumour=style(outlines(truth)))["tumour"]
    assert dice(found, truth) > 0.85
    assert not found[:, 53:61, 53:61].any()


def test_a_wall_that_the_image_does_not_show_keeps_its_size():
    image, truth = wall_tumour("crescent", 4, np.random.default_rng(2), visible=False)
    found = complete(image, tumour=outlines(truth))["tumour"]
    assert found.sum() == pytest.approx(truth.sum(), rel=0.2)
    assert np.array_equal(found.any(axis=(1, 2)), truth.any(axis=(1, 2)))


@settings(max_examples=25)
@given(st.floats(-3, 3), st.floats(1, 3), st.floats(8, 16), st.floats(3, 8))
def test_a_crescents_centre_arc_and_radii_are_recovered(facing, half_arc, inner_mm, thickness_mm):
    mask = arc(facing, half_arc, inner_mm, inner_mm + thickness_mm)
    centre = lumen_centre(mask, 0.7)
    assert centre == pytest.approx((38.3, 41.6), abs=2.5)
    crescent = seen_from(centre, mask, facing)
    assert abs(wrapped(crescent.facing - facing)) < 0.12
    assert dice(crescent.mask(mask.shape), mask) > 0.93


@pytest.mark.parametrize("shape", [RADIUS < 20, np.hypot(ROWS / 3, COLUMNS) < 8, (abs(ROWS) < 2) & (abs(COLUMNS) < 30)])
def test_a_disc_an_oval_and_a_straight_stroke_have_no_lumen(shape):
    assert lumen_centre(shape, 0.7) is None


@settings(max_examples=25)
@given(st.floats(-3, 3), st.sampled_from([1, 2, 3, np.pi]), st.floats(6, 16), st.floats(3, 8))
def test_a_wall_covers_the_same_area_filled_or_as_lines(facing, half_arc, inner_mm, thickness_mm):
    wall = arc(facing, half_arc, inner_mm, inner_mm + thickness_mm)
    assert np.array_equal(with_interior(wall, PIXEL), wall)
    assert dice(with_interior(lines(wall[None])[0], PIXEL), wall) > 0.97


@pytest.fixture(scope="module")
def mass():
    on = grid((15, 70, 70))
    tumour = ball(on, 17).array
    return Volume(noise(on).array * np.where(tumour, 0.5, 1), on), tumour


def test_strokes_grow_only_as_seeds_and_are_pointed_out_otherwise(mass):
    image, truth = mass
    marks = strokes(truth, 1.0)
    as_drawn, as_seeds = completion(image, tumour=marks), completion(image, seeds=marks)
    marked = marks.any(axis=(1, 2))
    assert np.array_equal(as_drawn.regions["tumour"].array[marked], marks[marked])
    assert as_drawn.misreading == "strokes"
    assert dice(as_seeds.regions["tumour"].array, truth) > 0.85
    assert as_seeds.misreading is None


def test_a_painted_ring_keeps_its_hole_and_is_pointed_out_if_that_looks_the_same(mass):
    image, truth = mass
    drawn = outlines(truth, (0.2, 0.5, 0.8))
    ring = ndimage.binary_dilation(lines(drawn), np.ones((1, 3, 3)), iterations=2)
    done = completion(image, tumour=ring)
    assert not done.regions["tumour"].array[:, 32:38, 32:38].any()
    assert done.misreading == "hollow"
    image, truth = wall_tumour("ring", 5, np.random.default_rng(1))
    assert completion(image, tumour=outlines(truth)).misreading is None
