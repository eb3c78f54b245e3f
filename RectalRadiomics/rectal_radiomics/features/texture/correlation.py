"""Haralick's maximal correlation coefficient: the second singular value of p(i, j) / sqrt(px(i) py(j))."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from rectal_radiomics.features.distributions import Floats, ratio
from rectal_radiomics.features.texture.counting import where_true
from rectal_radiomics.features.texture.spectrum import leading_pairs
from rectal_radiomics.imaging.links import lowest_connected

_SPARSE = 12
"""With fewer pairs than this for each level, the levels often fall into groups."""


def maximal_correlation(counts: NDArray[Any], px: Floats, py: Floats, totals: NDArray[Any], symmetric: bool) -> Floats:
    """From counts shaped (matrix, i, j), their margins' probabilities, and their totals as a column."""
    values = np.ones(len(counts))
    if counts.shape[1] == 1:
        return values
    used = np.flatnonzero((px + py).any(axis=0))
    if used.size < 0.8 * counts.shape[1]:
        counts, px, py = counts.take(used, axis=1).take(used, axis=2), px[:, used], py[:, used]
    whole: slice | NDArray[np.bool_] = slice(None)
    if totals.max() < _SPARSE * used.size:
        whole = ~_in_groups(counts)
    if values[whole].size:
        values[whole] = _second_singular_value(counts[whole], px[whole], py[whole], totals[whole], symmetric)
    return values


def _in_groups(counts: NDArray[Any]) -> NDArray[np.bool_]:
    """Whether some rows and columns meet only each other. The coefficient is then 1, which a search nears slowly."""
    count, size, _ = counts.shape
    rows, columns = np.divmod(where_true(counts.ravel() > 0), size)
    matrices = rows // size
    groups = lowest_connected(2 * count * size, rows, (count + matrices) * size + columns).take(rows)
    firsts = matrices.searchsorted(np.arange(count))
    return np.asarray(np.maximum.reduceat(groups, firsts) > groups.take(firsts))


def _second_singular_value(
    counts: NDArray[Any], px: Floats, py: Floats, totals: NDArray[Any], symmetric: bool
) -> Floats:
    left_scale, right_scale = ratio(1, np.sqrt(px), 0), ratio(1, np.sqrt(py), 0)
    # Weighted counts can be too small for single precision, until they are scaled.
    scaled = counts.astype(np.float32 if counts.dtype.kind == "i" else float)
    # The first singular value is 1, and stands for the counts that independent levels would give.
    scaled -= _outer(px * totals, py, scaled.dtype)
    scaled *= _outer(left_scale / totals, right_scale, scaled.dtype)
    left, right = leading_pairs(scaled.astype(np.float32, copy=False), symmetric)
    # The vectors score the levels, and the coefficient is the correlation of those scores.
    f, g = _standardised(left * left_scale, px), _standardised(right * right_scale, py)
    return np.abs(np.vecdot(f, (counts.astype(float) @ g[..., None])[..., 0]) / totals[:, 0])


def _outer(rows: Floats, columns: Floats, dtype: np.dtype[Any]) -> NDArray[Any]:
    return np.asarray(np.einsum("mi,mj->mij", rows.astype(dtype), columns.astype(dtype)))


def _standardised(scores: Floats, p: Floats) -> Floats:
    """Scores that differ only by rounding become 0."""
    scores = scores - np.vecdot(p, scores)[:, None]
    return ratio(scores, np.sqrt(np.vecdot(p, scores**2)[..., None]), 0, 1e-9)
