"""The maximal correlation coefficient, against Haralick's definition solved in full."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rectal_radiomics.features.texture.cooccurrence import PairCounts


def haralicks(counts):
    p = counts[counts.any(axis=1)][:, counts.any(axis=0)] / counts.sum()
    q = (p / p.sum(axis=1, keepdims=True)) @ (p / p.sum(axis=0)).T
    return np.sqrt(np.sort([0, 0, *np.linalg.eigvals(q).real])[-2])


@settings(max_examples=60)
@given(
    pairs=st.sampled_from([3, 30, 300, 30000]),
    levels=st.sampled_from([2, 5, 40, 160]),
    correlation=st.sampled_from([-0.9, 0, 0.5, 0.99, 1]),
    symmetric=st.booleans(),
    weight=st.sampled_from([np.int32(1), 1e-60]),
    seed=st.integers(0, 1000),
)
def test_it_is_the_root_of_the_second_eigenvalue_of_q(pairs, levels, correlation, symmetric, weight, seed):
    """Few pairs leave most levels empty and the rest in pieces, which gives repeated eigenvalues."""
    i, j = np.random.default_rng(seed).multivariate_normal([0, 0], [[1, correlation], [correlation, 1]], pairs).T
    counts = np.histogram2d(i, j, levels, [[-4, 4]] * 2)[0].astype(np.int32)
    found = PairCounts(counts[None] * weight, symmetric).maximal_correlation()[0]
    assert found == pytest.approx(haralicks(counts + counts.T * symmetric), abs=1e-7)


def test_levels_that_are_all_but_independent():
    counts = np.outer([1, 2, 3], [1, 2, 3]) * 10**6 + np.diag([70, 0, 300])
    expected = np.linalg.svdvals(counts / np.sqrt(np.outer(counts.sum(axis=0), counts.sum(axis=0))))[1]
    for symmetric in (True, False):
        assert PairCounts(counts[None], symmetric).maximal_correlation()[0] == pytest.approx(expected, rel=1e-4)
