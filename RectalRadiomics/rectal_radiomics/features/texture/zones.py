"""Zones: connected voxels of one grey level.

Labelling the image with a library visits the whole box, once for each level. Here each voxel points at one equal
neighbour that comes before it, which already joins most of a zone, and the few links that are left join the rest.
"""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from rectal_radiomics.features.texture.counting import Indices, tally, where_true
from rectal_radiomics.features.texture.lattice import Lattice, Offset
from rectal_radiomics.imaging.links import lowest_connected, roots_of


def zone_sizes(lattice: Lattice, equal: NDArray[np.bool_]) -> tuple[Indices, NDArray[np.int32]]:
    """One slot of each zone, and the zone's size, from whether each slot equals each of its earlier neighbours."""
    offsets = lattice.offsets()
    shifts = lattice.shifts(offsets)
    # A bit for each of them.
    bits = equal.view(np.uint32) << (np.arange(len(equal), dtype=np.uint32) % 8)[:, None]
    low, high = (np.bitwise_or.reduce(byte).view(np.uint8) for byte in (bits[:8], bits[8:]))
    patterns = (high.astype(np.uint16) << 8 | low).astype(np.intp)
    first, *others = _neighbours_to_join(tuple(offsets))
    steps_back = np.array([*shifts, 0])

    trees = roots_of(lattice.slots.take(lattice.places - steps_back.take(first).take(patterns)))
    sizes = tally(trees, trees.size)
    slots, here, there = np.arange(0), [], []
    for number, further in enumerate(others):
        has_more = where_true((further < len(shifts)).take(patterns))
        slots = slots.take(has_more) if number else has_more
        patterns = patterns.take(has_more)
        here.append(trees.take(slots))
        there.append(
            trees.take(lattice.slots.take(lattice.places.take(slots) - steps_back.take(further.take(patterns))))
        )
    joined, roots = _joined(trees.size, np.concatenate(here), np.concatenate(there))
    parts = sizes.take(joined)
    sizes[joined] = 0
    np.add.at(sizes, roots, parts)
    zones = where_true((sizes > 0) & lattice.inside)
    return zones, sizes.take(zones)


@cache
def _neighbours_to_join(offsets: tuple[Offset, ...]) -> list[NDArray[np.uint8]]:
    """For each pattern, the first neighbour of each group of touching ones, in as many tables as there can be groups.

    Earlier neighbours that touch are in one zone already. Where a pattern has no more groups, the table holds the
    number of offsets.
    """
    patterns = np.arange(1 << len(offsets))
    touching = np.abs(np.array(offsets)[:, None] - offsets).max(axis=2) <= 1
    grown = np.zeros_like(patterns)
    for bit, neighbours in enumerate(touching @ (1 << np.arange(len(offsets)))):
        grown |= (patterns >> bit & 1) * neighbours
    tables = []
    while patterns.any():
        group = patterns & -patterns
        tables.append(np.bitwise_count((group - 1) & (patterns.size - 1)))
        for _ in offsets:
            group = grown.take(group) & patterns
        patterns = patterns & ~group
    return tables


def _joined(count: int, here: Indices, there: Indices) -> tuple[Indices, Indices]:
    """The few nodes that links touch, and the root of each."""
    apart = where_true(here != there)
    here, there = here.take(apart), there.take(apart)
    linked = np.zeros(count, bool)
    linked[here] = linked[there] = True
    nodes = where_true(linked)
    numbers = np.empty(count, np.intp)
    numbers[nodes] = np.arange(nodes.size)
    return nodes, nodes.take(lowest_connected(nodes.size, numbers.take(here), numbers.take(there)))
