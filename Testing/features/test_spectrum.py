"""The search for one eigenvalue, against Haralick's definition solved in full."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rectal_radiomics.features.texture.spectrum import second_eigenvalue


@given(
    pairs=st.sampled_from([3, 30, 300, 30000]),
    correlation=st.sampled_from([-0.9, 0, 0.5, 0.99, 1]),
    seed=st.integers(0, 1000),
)
def test_it_is_the_root_of_the_second_eigenvalue_of_q(pairs, correlation, seed):
    """Few pairs leave most levels empty and the rest in pieces, which gives repeated eigenvalues."""
    i, j = np.random.default_rng(seed).multivariate_normal([0, 0], [[1, correlation], [correlation, 1]], pairs).T
    counts = np.histogram2d(i, j, 120, [[-5, 5]] * 2)[0]
    p = (counts + counts.T) / (2 * counts.sum())
    px = p.sum(axis=0)
    conditional = p[px > 0][:, px > 0] / px[px > 0, None]
    expected = np.sqrt(np.sort(np.linalg.eigvals(conditional @ conditional).real)[-2])
    assert second_eigenvalue(p[None], px[None])[0] == pytest.approx(expected, abs=1e-7)
