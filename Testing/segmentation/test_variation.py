import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import ndimage

from rectal_radiomics.imaging.volume import Volume
from rectal_radiomics.segmentation.variation import contour_varier
from support.marks import dice
from support.visits import synthetic_scan
from support.volumes import ball, grid, noise, stored_as


def test_a_tumour_varies_like_a_second_reading_without_bias():
    agreement, volume = [], []
    for number in (1, 2, 3, 4):
        image, truth = synthetic_scan(number)
        for seed in range(10 * number, 10 * number + 10):
            varied = contour_varier(image.with_array(truth["tumour"]))(seed).array
            agreement.append(dice(varied, truth["tumour"]))
            volume.append(varied.sum() / truth["tumour"].sum())
    assert 0.80 < np.mean(agreement) < 0.88
    assert np.mean(volume) == pytest.approx(1, abs=0.03)
    assert np.std(volume) > 0.04


def test_with_the_image_a_variation_keeps_gas_and_fat_out_of_the_tumour():
    image, truth = synthetic_scan(1)
    mask = image.with_array(truth["tumour"])

    def spread(guide):
        return np.mean([image.array[contour_varier(mask, guide)(seed).array].std() for seed in range(6)])

    drawn = image.array[mask.array].std()
    assert spread(image) - drawn < 0.25 * (spread(None) - drawn)
    assert dice(contour_varier(mask, image)(0).array, mask.array) < 0.97


def test_the_variation_is_set_in_millimetres_and_smooth():
    means = []
    for shape, spacing in (((20, 100, 100), (3, 0.5, 0.5)), ((34, 34, 34), (1.5, 1.5, 1.5))):
        mask = ball(grid(shape, spacing), 16)
        varied = [contour_varier(mask)(seed).array for seed in range(8)]
        means.append(np.mean([dice(each, mask.array) for each in varied]))
        for each in varied:
            assert np.bincount(ndimage.label(each)[0][each]).max() > 0.99 * each.sum()
    assert means[0] == pytest.approx(means[1], abs=0.03)


def test_the_seed_decides_and_the_storage_order_does_not():
    mask = ball(grid(turn=(20, 0, 0)), 11)
    varied = contour_varier(mask)(5)
    other_way = contour_varier(stored_as(mask, (2, 0, 1), (0, 1)))(5)
    assert np.array_equal(other_way.array, stored_as(varied, (2, 0, 1), (0, 1)).array)
    assert not np.array_equal(contour_varier(mask)(6).array, varied.array)


def test_a_contour_on_one_slice_stays_there():
    mask = ball(grid(), 12)
    mask.array[np.arange(12) != 6] = False
    varied = contour_varier(mask)(0).array
    assert np.flatnonzero(varied.any(axis=(1, 2))).tolist() == [6]
    assert 0.8 < dice(varied, mask.array) < 1


@given(arrays(bool, (3, 5, 4)), st.integers(0, 2**32))
def test_empty_tiny_and_full_masks_keep_about_their_size(array, seed):
    varied = contour_varier(Volume(array, grid(array.shape)), noise(grid(array.shape)) if seed % 2 else None)(
        seed
    ).array
    assert varied.dtype == bool
    assert varied.any() == array.any()
    assert abs(int(varied.sum()) - array.sum()) <= 0.25 * array.sum() + 1
