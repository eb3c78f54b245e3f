"""Which nodes of a graph its links connect."""

import numpy as np
from numpy.typing import NDArray

Indices = NDArray[np.intp]


def lowest_connected(count: int, here: Indices, there: Indices) -> Indices:
    """For each of so many nodes, the lowest that links lead to. Each is hooked to a neighbour, and then each tree."""
    roots = np.arange(count)
    while here.size:
        np.minimum.at(roots, np.maximum(here, there), np.minimum(here, there))
        roots = roots_of(roots)
        here, there = roots.take(here), roots.take(there)
        apart = np.flatnonzero(here != there)
        here, there = here.take(apart), there.take(apart)
    return roots


def roots_of(parents: Indices) -> Indices:
    """From each node's parent to its tree's root."""
    while True:
        higher = parents.take(parents, mode="wrap")
        parents = higher.take(higher, mode="wrap")
        if (higher == parents).all():
            return parents
