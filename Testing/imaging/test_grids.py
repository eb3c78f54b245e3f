from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rectal_radiomics.imaging.grids import canonical, carry_mask, covered_share, resample, slice_axis
from rectal_radiomics.imaging.measures import length_cm, volume_ml
from rectal_radiomics.imaging.volume import Grid, Volume
from support.volumes import ball, grid, noise, positions, stored_as

storage = st.tuples(st.sampled_from(list(permutations(range(3)))), st.sets(st.integers(0, 2)))
turns = st.tuples(*[st.integers(-90, 90)] * 3) | st.sampled_from([(45, 0, 0), (0, 0, 45), (0, 45, 0)])
T2W = grid((14, 80, 80), (3, 0.5, 0.5), (25, 0, 0))


@given(storage, turns, st.sampled_from([(3, 1, 1), (1, 1, 1), (0.7, 1, 1), (4, 1, 0.8)]))
def test_canonical_is_the_same_however_the_volume_was_stored(how, turn, spacing):
    volume = noise(grid((4, 5, 6), spacing, turn))
    first, second = canonical(volume), canonical(stored_as(volume, *how))
    assert np.array_equal(first.array, second.array) and np.allclose(first.grid.affine, second.grid.affine)


@given(storage)
def test_a_mask_stored_otherwise_and_slightly_off_gives_the_same_voxels(how):
    mask = Volume(noise(grid((5, 6, 7))).array > 520, grid((5, 6, 7), turn=(20, 0, 5)))
    other = stored_as(mask, *how)
    other.grid.affine[:3, 3] += 0.0004
    assert np.array_equal(carry_mask(other, mask.grid).array, mask.array)


@given(turns, st.floats(3, 14), st.sampled_from([(5, 2, 2), (3, 1.5, 1.5), (1, 1, 1)]))
def test_a_carried_mask_keeps_its_volume_and_its_place(turn, radius, spacing):
    mask, adc = ball(T2W, radius, (1, 2, 0)), grid([int(50 / step) for step in spacing], spacing, turn, (0.3, 0.6, 0.9))
    carried = carry_mask(mask, adc)
    assert abs(volume_ml(carried) - volume_ml(mask)) <= adc.voxel_ml / 2 + 1e-9
    assert np.linalg.norm(positions(adc)[carried.array] - (1, 2, 0), axis=1).max() < radius + 2.5


@given(storage, storage)
def test_carrying_does_not_depend_on_storage_even_where_voxels_tie(mask_stored, grid_stored):
    mask, halfway = ball(grid(), 9), noise(grid((12, 20, 20), (3, 2, 2), centre=(1, 0, 1.5)))
    carried = carry_mask(stored_as(mask, *mask_stored), stored_as(halfway, *grid_stored).grid)
    assert np.array_equal(canonical(carried).array, carry_mask(mask, halfway.grid).array)


def test_a_thin_ring_and_a_single_voxel_survive_a_coarse_grid():
    adc = grid((10, 24, 24), (5, 2, 2), (5, 10, 0))
    ring = Volume(ball(T2W, 15).array & ~ball(T2W, 14).array, T2W)
    assert volume_ml(carry_mask(ring, adc)) == pytest.approx(volume_ml(ring), rel=0.01)
    speck = Volume(np.zeros(T2W.shape, bool), T2W)
    assert not carry_mask(speck, adc).array.any()
    speck.array[7, 40, 40] = True
    assert carry_mask(speck, adc).array.sum() == 1


def test_covered_share_and_the_volume_inside():
    mask, upper_half = ball(grid(), 12), grid((8, 30, 30), (2.5, 1.5, 1.5), centre=(0, 0, 10))
    assert covered_share(mask, upper_half) == 0.5
    assert volume_ml(carry_mask(mask, upper_half)) == pytest.approx(volume_ml(mask) / 2, rel=0.01)
    assert covered_share(mask, grid(centre=(0, 0, 300))) == 0
    assert not carry_mask(mask, grid(centre=(0, 0, 300))).array.any()


@pytest.mark.parametrize("turn", [(0, 0, 0), (90, 0, 0)], ids=["axial", "coronal"])
@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_the_slice_axis_comes_from_the_geometry(turn, order):
    assert slice_axis(stored_as(noise(grid((5, 5, 5), turn=turn)), order, []).grid) == order.index(0)


def test_resampling_is_exact_for_a_ramp():
    fine, coarse = grid(), grid((4, 8, 8), (4, 2, 2), (10, 20, 30))
    ramp = Volume(positions(fine) @ (1, 2, 3), fine)
    assert np.allclose(resample(ramp, coarse).array, positions(coarse) @ (1, 2, 3), atol=1e-4)


def test_volume_and_length():
    mask = Volume(np.zeros((12, 40, 40), bool), grid(turn=(20, 0, 0)))
    assert (volume_ml(mask), length_cm(mask)) == (0, 0)
    mask.array[2:7, 5:15, 5:25] = True
    assert (volume_ml(mask), length_cm(mask)) == pytest.approx((5 * 10 * 20 * 0.003, 1.5))
    coronal = Grid(mask.grid.shape, grid(turn=(90, 0, 0)).affine)
    assert length_cm(Volume(mask.array, coronal)) == pytest.approx(1.0)
