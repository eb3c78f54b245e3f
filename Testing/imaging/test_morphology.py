"""Each operation against SciPy's."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

from rectal_radiomics.imaging.morphology import Parts, eroded, filled, grown, largest_parts, shrunk


@st.composite
def masks(draw):
    shape = draw(st.tuples(st.integers(1, 4), st.integers(1, 14), st.integers(1, 14)))
    return np.random.default_rng(draw(st.integers(0, 999))).random(shape) < draw(
        st.sampled_from([0, 0.3, 0.6, 0.95, 1])
    )


@given(masks())
def test_parts(mask):
    labels, count = ndimage.label(mask)
    parts = Parts(mask)
    assert parts.sizes.tolist() == np.bincount(labels.ravel())[1:].tolist()
    assert labels[parts.firsts].tolist() == list(range(1, count + 1))
    assert np.array_equal(parts.mask(np.arange(count) % 2 == 0), labels % 2 == 1)


@given(masks())
def test_slices_are_filled_and_cut_to_their_largest_part(mask):
    assert np.array_equal(filled(mask), [ndimage.binary_fill_holes(plane) for plane in mask])
    for plane, largest in zip(mask, largest_parts(mask), strict=True):
        labels, _ = ndimage.label(plane)
        assert np.array_equal(largest, labels == 1 + np.argmax(np.bincount(labels.ravel(), minlength=2)[1:]))


@given(masks())
def test_growing_and_shrinking(mask):
    square = np.ones((1, 3, 3))
    assert np.array_equal(grown(mask, (1, 2)), ndimage.binary_dilation(mask, square))
    assert np.array_equal(shrunk(mask, (1, 2)), ndimage.binary_erosion(mask, square))


@given(masks(), st.sampled_from([0.4, 1, 1.5, 2.5, 30]), st.sampled_from([(1, 1, 1), (3, 0.5, 0.7)]))
def test_erosion_by_millimetres(mask, millimetres, spacing):
    depths = ndimage.distance_transform_edt(np.pad(mask, 1), spacing)[1:-1, 1:-1, 1:-1]
    assert np.array_equal(eroded(mask, millimetres, spacing), depths > millimetres + 1e-6)
