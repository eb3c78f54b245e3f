"""The same person under several IDs, found by their features."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from sklearn.metrics import euclidean_distances

from rectal_radiomics.training.statistics.arrays import Floats, Indices

MOST_COLUMNS = 300
_FEWEST_VALUES = 10
_FEWEST_FOR_NEARNESS = 20
_MOST_ROWS_FOR_NEARNESS = 5000
_NEIGHBOUR = 10
_NEAR = 0.2
"""Of the distance to a row's tenth nearest neighbour."""
_CLOSE = 0.1
"""Of a feature's interquartile range."""
_SPARE_BITS = 10


def same_people(ids: Sequence[str], x: Floats) -> list[list[str]]:
    """Groups of IDs whose rows are equal, or far nearer to each other than patients are. Each group is sorted."""
    frame = _telling_part(pd.DataFrame(x[:, :: 1 + x.shape[1] // MOST_COLUMNS]))
    if frame.empty:
        return []
    pairs = _equal_rows(frame)
    if frame.shape[1] >= _FEWEST_FOR_NEARNESS and _NEIGHBOUR < len(frame) <= _MOST_ROWS_FOR_NEARNESS:
        pairs = np.hstack([pairs, _near_rows(frame)])
    names, patient_of = np.unique(ids, return_inverse=True)
    first, second = patient_of[frame.index.to_numpy()[pairs]]
    links = coo_array((np.ones(len(first)), (first, second)), shape=(len(names), len(names)))
    person = connected_components(links, directed=False)[1]
    return [names[person == each].tolist() for each in np.flatnonzero(np.bincount(person) > 1)]


def _telling_part(frame: pd.DataFrame) -> pd.DataFrame:
    """Without columns of few values, and rows such as a vanished tumour's, which are alike for different people."""
    frame = frame.loc[:, (frame.nunique() >= _FEWEST_VALUES) & (_spread(frame) > 0)]
    untelling = frame.isna() | frame.isin([0, 1, -1])
    return frame[untelling.mean(axis=1) < 0.5]


def _equal_rows(frame: pd.DataFrame) -> Indices:
    """Two rows of positions. None where the columns are too coarse to rule out chance."""
    resolution = frame.apply(lambda column: np.diff(np.unique(column.dropna())).min(initial=np.inf))
    bits = np.log2(np.maximum(_spread(frame) / resolution, 1)).sum()
    if bits < 2 * np.log2(len(frame)) + _SPARE_BITS:
        return np.empty((2, 0), dtype=np.intp)
    contents = pd.util.hash_pandas_object(frame, index=False).to_numpy()
    _, first, inverse = np.unique(contents, return_index=True, return_inverse=True)
    return np.array([first[inverse], np.arange(len(frame))])


def _near_rows(frame: pd.DataFrame) -> Indices:
    # Ranks, so that neither a long tail nor a crowd of small values decides a distance.
    ranks = frame.rank(pct=True).fillna(0.5).to_numpy()
    distances = euclidean_distances(ranks)
    usual = np.partition(distances, _NEIGHBOUR, axis=1)[:, _NEIGHBOUR]
    first, second = np.nonzero(np.triu(distances < _NEAR * np.minimum.outer(usual, usual), 1))
    # A few extreme tumours have the same ranks in every feature, but not the same values.
    values = (frame / _spread(frame)).to_numpy()
    close = pd.DataFrame(np.abs(values[first] - values[second])).median(axis=1).to_numpy() < _CLOSE
    return np.array([first[close], second[close]])


def _spread(frame: pd.DataFrame) -> pd.Series:
    return frame.quantile(0.75) - frame.quantile(0.25)
