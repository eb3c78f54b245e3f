"""Nearest points, by matrix products. A k-d tree is slower: it prunes little when all lie about equally far."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from rectal_radiomics.measurements.slices import Floats, Slices

_PAIRS = 60_000
"""Compared at a time, so that they stay in the cache."""


@dataclass(frozen=True)
class Gaps:
    """From some points to the nearest place on a surface."""

    starts: Floats
    ends: Floats

    @property
    def lengths(self) -> Floats:
        return np.asarray(np.linalg.norm(self.ends - self.starts, axis=1))


def nearest(points: Floats, targets: Floats) -> NDArray[np.intp]:
    """For each point, the number of the nearest target."""
    origin = targets.mean(axis=0)
    columns = _squared_distance_columns(targets - origin)
    return np.concatenate([(rows @ columns).argmin(axis=1) for rows in _rows(points - origin, len(targets))])


def gaps_to_surface(
    slices: Slices, outlines: Mapping[int, Floats], pixels: Mapping[int, Floats], only_least: bool = False
) -> Gaps:
    """To the surface through some outlines, from pixels on their slices. Where the outlines stop, it is open.

    With ``only_least``, a gap that is over a pixel longer than the shortest may come out too long.
    """
    placed = {k: slices.place(k, points) for k, points in outlines.items()}
    points = {k: slices.place(k, own) for k, own in pixels.items() if len(own)}
    # The gaps within a slice bound the answer, which spares the slices that lie further away.
    bounds = {k: Gaps(own, placed[k][nearest(own, placed[k])]).lengths for k, own in points.items()}
    limit = np.inf
    if only_least:
        limit = min(own.min() for own in bounds.values()) + slices.pixel_mm

    bands: dict[int, Gaps] = {}
    ends = []
    for k, own in points.items():
        reach = int(min(bounds[k].max(), limit) // slices.grid.spacing[0]) + 1
        near = placed.keys() & range(k - reach, k + reach)
        for other in near - bands.keys():
            bands[other] = _band(placed[other], placed.get(other + 1, placed[other]), slices.pixel_mm)
        ends.append(_nearest_on_lines(own, [bands[other] for other in sorted(near)]))
    return Gaps(np.concatenate(list(points.values())), np.concatenate(ends))


def _band(first: Floats, second: Floats, pixel_mm: float) -> Gaps:
    """Lines from each point of one outline to the next, and back from the points that none comes near."""
    reached, back = second[nearest(first, second)], nearest(second, first)
    missed = Gaps(second, reached[back]).lengths > 2 * pixel_mm
    return Gaps(np.concatenate([first, first[back[missed]]]), np.concatenate([reached, second[missed]]))


def _nearest_on_lines(points: Floats, bands: list[Gaps]) -> Floats:
    origin = points.mean(axis=0)
    starts = np.concatenate([band.starts for band in bands]) - origin
    steps = np.concatenate([band.ends for band in bands]) - origin - starts
    lengths = np.sqrt(np.vecdot(steps, steps))
    directions = steps / np.maximum(lengths, 1e-9)[:, None]
    to_starts = _squared_distance_columns(starts)
    ahead_of_starts = np.vstack([directions.T, -np.vecdot(directions, starts)]).astype(np.float32)
    longest, zeros = lengths.astype(np.float32), np.zeros(len(lengths), np.float32)
    found = []
    for rows in _rows(points - origin, len(starts)):
        ahead = rows @ ahead_of_starts
        along = np.minimum(np.maximum(ahead, zeros), longest)
        found.append((rows @ to_starts - along * (ahead + ahead - along)).argmin(axis=1))
    line = np.concatenate(found)
    along = np.vecdot(points - origin - starts[line], directions[line]).clip(0, lengths[line])
    return np.asarray(origin + starts[line] + along[:, None] * directions[line])


def _rows(points: Floats, width: int) -> Iterator[NDArray[np.float32]]:
    rows = np.ones((len(points), 4), np.float32)
    rows[:, :3] = points
    count = max(_PAIRS // width, 1)
    return (rows[start : start + count] for start in range(0, len(rows), count))


def _squared_distance_columns(targets: Floats) -> NDArray[np.float32]:
    """A point's row times a column is their squared distance, less a constant for that point."""
    return np.vstack([-2 * targets.T, np.vecdot(targets, targets)]).astype(np.float32)
