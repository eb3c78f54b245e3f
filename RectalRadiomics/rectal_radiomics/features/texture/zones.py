"""Zones: connected voxels of one grey level.

Labelling the image with a library visits the whole box and takes several times as long as joining the few links that
are left once those implied by others are dropped.
"""

from collections.abc import Callable
from itertools import product

import numpy as np
from numpy.typing import NDArray

from rectal_radiomics.features.texture.lattice import Lattice, Offset

Indices = NDArray[np.intp]
Equal = Callable[[int], NDArray[np.bool_]]


def zones(lattice: Lattice, equal: Equal) -> tuple[Indices, Indices]:
    """One voxel of each zone, and the zone's size."""
    offsets = lattice.offsets()
    # Runs along rows are connected already, so they are the nodes.
    if (0, 0, 1) in offsets:
        offsets.remove((0, 0, 1))
        opens = ~equal(1).take(lattice.places - 1)
    else:
        opens = np.ones(lattice.places.size, bool)
    firsts = np.flatnonzero(opens)
    node = lattice.spread(np.cumsum(opens, dtype=np.int32) - 1, np.int32)
    links = [(np.flatnonzero(_needed(lattice, equal, offset)), lattice.shift(offset)) for offset in offsets]
    low = np.concatenate([node.take(places) for places, _ in links], dtype=np.intp)
    high = np.concatenate([node[shift:].take(places) for places, shift in links], dtype=np.intp)
    sizes = np.bincount(_roots(firsts.size, low, high), np.diff(firsts, append=opens.size))
    roots = np.flatnonzero(sizes > 0)
    return firsts.take(roots), sizes.take(roots).astype(np.intp)


def _needed(lattice: Lattice, equal: Equal, offset: Offset) -> NDArray[np.bool_]:
    """The links along an offset whose ends are not joined by shorter or earlier links anyway."""
    needed = equal(lattice.shift(offset)).copy()
    for part in product(*({0, step} for step in offset)):
        if any(part) and part != offset:  # a diagonal with an equal voxel at its corner
            shift = lattice.shift(part)
            target = needed[max(-shift, 0) :]
            np.greater(target, equal(abs(shift))[: target.size], out=target)
    if sum(map(abs, offset)) == 1:  # the far side of an equal square
        for side in ((0, 0, 1), (0, 1, 0)):
            if side < offset and side.index(1) != lattice.flat_axis:
                shift = lattice.shift(side)
                np.greater(needed[shift:], (equal(shift) & equal(lattice.shift(offset)))[:-shift], out=needed[shift:])
    return needed


def _roots(count: int, low: Indices, high: Indices) -> Indices:
    """Union-find on all links at once: hook each node to its lowest neighbour, then do the same for the trees."""
    parent = np.arange(count)
    np.minimum.at(parent, high, low)
    higher = parent.take(parent)
    while not np.array_equal(higher, parent):
        parent = higher.take(higher)
        higher = parent.take(parent)
    low, high = parent.take(low), parent.take(high)
    apart = np.flatnonzero(low != high)
    if not apart.size:
        return parent
    low, high = low.take(apart), high.take(apart)
    linked = np.zeros(count, bool)
    linked[low] = linked[high] = True
    trees = np.flatnonzero(linked)
    renamed = np.arange(count)
    renamed[trees] = np.arange(trees.size)
    low, high = renamed.take(low), renamed.take(high)
    renamed[trees] = trees.take(_roots(trees.size, np.minimum(low, high), np.maximum(low, high)))
    return renamed.take(parent)
