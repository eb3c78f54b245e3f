"""Imputation of features that could not be computed."""

from collections.abc import Mapping, Sequence

import numpy as np

from rectal_radiomics.training.data.visits import follow_up_visits
from rectal_radiomics.training.statistics.arrays import Floats, Indices

_FEWEST_DONORS = 5


def fill_values(x: Floats, remnants: Sequence[tuple[Floats, Indices]]) -> Floats:
    """Medians. ``remnants`` pairs the tumour's volume at a follow-up visit with the features that depend on it.

    A tumour that has all but vanished has no texture. The median would make that responder an average patient, so such
    features take the median of the smallest tenth of the tumours that could be measured.
    """
    fills = _medians(x)
    for volume, columns in remnants:
        by_size = x[np.ix_(np.argsort(volume, kind="stable"), columns)]
        known = ~np.isnan(by_size)
        donors = known & (known.cumsum(axis=0) <= max(_FEWEST_DONORS, len(x) // 10))
        # Gaps in the larger tumours have another cause, such as a baseline of zero.
        gaps_in_smallest = 2 * (~known[: (len(x) + 1) // 2]).sum(axis=0) >= 1.5 * (~known).sum(axis=0)
        fills[columns] = np.where(gaps_in_smallest, _medians(np.where(donors, by_size, np.nan)), fills[columns])
    return fills


def remnants_of(columns: Sequence[str], volumes: Mapping[str, Floats]) -> list[tuple[Floats, Indices]]:
    return [(volumes[visit], positions) for visit, positions in follow_up_visits(columns).items() if visit in volumes]


def _medians(x: Floats) -> Floats:
    """As np.nanmedian, which is ten times slower on wide tables and warns of empty columns."""
    known = (~np.isnan(x)).sum(axis=0)
    return np.take_along_axis(np.sort(x, axis=0), np.stack([(known - 1) // 2, known // 2]), axis=0).mean(axis=0)
