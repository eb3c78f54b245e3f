"""Each texture class's matrices under some settings, in stacks that its formulas take at once."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rectal_radiomics.features.definitions.cooccurrence import Cooccurrence
from rectal_radiomics.features.definitions.sizes import Sizes
from rectal_radiomics.features.definitions.tones import Tones
from rectal_radiomics.features.settings import LocalSettings
from rectal_radiomics.features.texture.lattice import Offset
from rectal_radiomics.features.texture.matrices import Texture

Stacks = Iterator[tuple[list[Offset], object]]
"""Each stack with its matrices' directions, where they have any."""

_MERGED: list[Offset] = [(0, 0, 0)]

_CELLS = 500_000
"""Co-occurrence cells worked on at a time, which bounds memory with many levels or directions."""


def _cooccurrences(texture: Texture, settings: LocalSettings) -> Stacks:
    offsets = texture.lattice.offsets(settings.distances, settings.step)
    size = max(_CELLS // (texture.slices * texture.count**2), 1)
    batches = [offsets[start : start + size] for start in range(0, len(offsets), size)]
    counted: Iterator[tuple[list[Offset], Any]] = ((batch, texture.pairs(batch)) for batch in batches)
    if settings.weightingNorm:
        counted = iter([(_MERGED, sum(counts.sum(axis=0, keepdims=True) for _, counts in counted))])
    for batch, counts in counted:
        directions, stack = _occupied(batch, counts)
        if directions:
            yield directions, Cooccurrence(stack)


def _runs(texture: Texture, settings: LocalSettings) -> Stacks:
    # Like pyradiomics, leave out a direction in which the region is one voxel thick.
    offsets = list(filter(texture.lattice.is_crossed, texture.lattice.offsets(step=settings.step)))
    if offsets:
        counts = texture.runs(offsets)
        if settings.weightingNorm:
            offsets, counts = _MERGED, counts.sum(axis=0, keepdims=True)
        directions, stack = _occupied(offsets, counts)
        yield directions, Sizes(stack, np.arange(stack.shape[2]) + 1)


def _zones(texture: Texture, _: LocalSettings) -> Stacks:
    yield [], Sizes(*texture.zones())


def _dependence(texture: Texture, settings: LocalSettings) -> Stacks:
    counts = texture.dependence(settings.distances, settings.gldm_a)
    yield [], Sizes(counts, np.arange(counts.shape[2]) + 1)


def _tones(texture: Texture, settings: LocalSettings) -> Stacks:
    yield [], Tones(*texture.tones(settings.distances))


def _occupied(offsets: list[Offset], counts: NDArray[Any]) -> tuple[list[Offset], NDArray[Any]]:
    """From (offset, slice, ...) to one stack of the matrices that hold anything."""
    occupied = counts.any(axis=(2, 3))
    directions = [offsets[n] for n in np.nonzero(occupied)[0]]
    return directions, counts.reshape(-1, *counts.shape[2:]) if occupied.all() else counts[occupied]


STACKS: dict[str, Callable[[Texture, LocalSettings], Stacks]] = {
    "glcm": _cooccurrences,
    "glrlm": _runs,
    "glszm": _zones,
    "gldm": _dependence,
    "ngtdm": _tones,
}
