"""Filling closed outlines, so that the pixels inside have the area that was outlined."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

AREA_TOLERANCE = 0.02
"""The share by which the pixels whose centres lie inside may miss the outlined area."""

_LINES = 15
"""Scan lines for each row of pixels. The middle one runs through their centres."""

Outline = NDArray[np.float64]
"""Corners, as continuous rows and columns."""


@dataclass(frozen=True)
class _Cover:
    """What outlines cover of a box of pixels."""

    shares: NDArray[np.float32]
    """Of each pixel's width, on each scan line."""
    centres: NDArray[np.bool_]

    @property
    def by_pixel(self) -> NDArray[np.float32]:
        return np.asarray(self.shares.reshape(-1, _LINES, self.shares.shape[1]).mean(axis=1))


def fill_slices(planes: NDArray[np.bool_], outlines: Mapping[int, Sequence[Outline]], *, exclusive: bool) -> None:
    """Set the pixels whose centres lie inside, as planning systems do.

    Where outlines run along rows of centres, that misses their area. Then the pixels that they cover most are set
    until they add up to it.
    """
    shares = []
    for index, own in outlines.items():
        corners = np.concatenate(own)
        low, high = np.rint(corners.min(axis=0)).astype(int), np.rint(corners.max(axis=0)).astype(int) + 1
        box = planes[index, low[0] : high[0], low[1] : high[1]]
        cover = _combined([_cover(outline - low, *box.shape) for outline in own], exclusive=exclusive)
        box[...] = cover.centres
        shares.append((box, cover.by_pixel))
    area = sum(float(share.sum()) for _, share in shares)
    count = sum(np.count_nonzero(box) for box, _ in shares)
    # An outline traced around pixels cuts their corners, which costs half a pixel.
    if count and abs(count - area) <= AREA_TOLERANCE * area + 0.5 * len(shares):
        return
    for box, share in shares:
        fullest = np.lexsort((~box.ravel(), -share.round(2).ravel()))
        wanted = max(round(float(share.sum())), int(share.any()))
        box[...] = False
        box[np.unravel_index(fullest[:wanted], box.shape)] = True


def _cover(outline: Outline, rows: int, columns: int) -> _Cover:
    """By the even-odd rule, so that a keyhole outline leaves its hole."""
    lines, places = _crossings(outline)
    places = places.clip(-0.5, columns - 0.5)
    steps = np.resize([1, -1], len(lines))  # Along each line, crossings lead in and out by turns.
    pixels = np.floor(places + 0.5).astype(int)
    before = places + 0.5 - pixels
    changes = np.zeros((rows * _LINES, columns + 2), np.float32)
    np.add.at(changes, (lines, pixels), steps * (1 - before))
    np.add.at(changes, (lines, pixels + 1), steps * before)
    middle = lines % _LINES == _LINES // 2
    entries = np.zeros((rows, columns + 1), int)
    np.add.at(entries, (lines[middle] // _LINES, np.ceil(places[middle]).astype(int)), steps[middle])
    shares = changes.cumsum(axis=1)[:, :columns].round(5).clip(0, 1)
    return _Cover(shares, entries.cumsum(axis=1)[:, :columns] > 0)


def _crossings(outline: Outline) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
    """The scan line and the column of each point where an edge crosses one, in reading order."""
    heights, columns = (outline[:, 0] * _LINES + _LINES // 2), outline[:, 1]
    next_heights, next_columns = np.roll(heights, -1), np.roll(columns, -1)
    first = np.ceil(np.minimum(heights, next_heights)).astype(int)
    counts = np.ceil(np.maximum(heights, next_heights)).astype(int) - first
    edges = np.repeat(np.arange(len(outline)), counts)
    lines = first[edges] + np.arange(len(edges)) - (counts.cumsum() - counts)[edges]
    along = (lines - heights[edges]) / (next_heights - heights)[edges]
    places = columns[edges] + along * (next_columns - columns)[edges]
    order = np.lexsort((places, lines))
    return lines[order], places[order]


def _combined(covers: Sequence[_Cover], *, exclusive: bool) -> _Cover:
    """Outlines add up. One inside another is a hole, and one inside a hole is an island."""
    shares, centres = np.zeros_like(covers[0].shares), np.zeros_like(covers[0].centres)
    painted: list[tuple[_Cover, bool]] = []
    for cover in sorted(covers, key=lambda cover: -cover.shares.sum()):
        is_hole = next((not hole for outer, hole in reversed(painted) if _holds(outer, cover)), False)
        if exclusive:
            shares, centres = np.abs(shares - cover.shares), centres ^ cover.centres
        elif is_hole:
            shares, centres = (shares - cover.shares).clip(0), centres & ~cover.centres
        else:
            shares, centres = np.maximum(shares, cover.shares), centres | cover.centres
        painted.append((cover, is_hole))
    return _Cover(shares, centres)


def _holds(outer: _Cover, inner: _Cover) -> bool:
    """An outline that was stored twice does not hold its copy."""
    area = inner.shares.sum()
    outside = (inner.shares - outer.shares).clip(0).sum()
    return bool(outside <= 0.01 * area and area < 0.99 * outer.shares.sum())
