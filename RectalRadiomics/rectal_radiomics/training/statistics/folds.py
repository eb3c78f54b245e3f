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


def draw_folds_by_site(
    strata: NDArray, groups: Indices, sites: Indices, folds: int, repeats: int, seed: int
) -> Indices:
    """As ``draw_folds``, but a site is dealt to no more folds than it has patients with its rarer outcome.

    The AUC compares patients of one site and one fold, so a small site spread over every fold would have no pairs.
    There are fewer ``folds`` where the sites together cannot fill them.
    """
    random = np.random.default_rng(seed)
    _, first_row, group_of_row = np.unique(groups, return_index=True, return_inverse=True)
    strata, sites = strata[first_row], sites[first_row]
    members = sorted((np.flatnonzero(sites == site) for site in np.unique(sites)), key=len, reverse=True)
    spreads = [_spread(strata[patients]) for patients in members]
    folds = min(folds, sum(spreads))
    drawn = np.empty((repeats, len(first_row)), dtype=np.intp)
    for fold_of_group in drawn:
        sizes = np.zeros(folds, dtype=int)
        for patients, spread in zip(members, spreads, strict=True):
            smallest = np.lexsort((random.random(folds), sizes))[:spread]
            dealing_order = np.lexsort((random.random(len(patients)), strata[patients]))
            fold_of_group[patients[dealing_order]] = np.resize(smallest, len(patients))
            sizes += np.bincount(fold_of_group[patients], minlength=folds)
    return drawn[:, group_of_row]


def _spread(strata: NDArray) -> int:
    """Over how many folds a site may go. Two at least, so that some of it is always left to train on."""
    rarer = min(np.count_nonzero(strata == value) for value in (0, 1))
    if rarer == 0:
        return len(strata)
    return max(int(rarer), 2)
