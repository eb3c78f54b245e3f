"""Dividing patients into folds."""

import numpy as np
from numpy.typing import NDArray

from rectal_radiomics.training.statistics.arrays import Indices


def draw_folds(strata: NDArray, groups: Indices, folds: int, repeats: int, seed: int) -> Indices:
    """Repeats by rows: each row's fold. A group's rows stay together, and every fold gets its share of each stratum."""
    random = np.random.default_rng(seed)
    _, first_row, group_of_row = np.unique(groups, return_index=True, return_inverse=True)
    drawn = np.empty((repeats, len(first_row)), dtype=np.intp)
    for fold_of_group in drawn:
        dealing_order = np.lexsort((random.random(len(first_row)), strata[first_row]))
        fold_of_group[dealing_order] = np.arange(len(first_row)) % folds
    return drawn[:, group_of_row]


def usable_folds(wanted: int, outcome: NDArray, groups: Indices) -> int:
    """No more folds than the rarer outcome has patients, so that each fold holds both."""
    rarer = min(len(np.unique(groups[outcome == value])) for value in (0, 1))
    return max(2, min(wanted, rarer))
