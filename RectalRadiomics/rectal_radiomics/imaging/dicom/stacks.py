"""From loose slices to stacks: which belong together, and what their headers say of them."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from os.path import dirname
from statistics import median_low
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rectal_radiomics.imaging.acquisition import Acquisition
from rectal_radiomics.imaging.dicom.headers import Series, Slice
from rectal_radiomics.imaging.dicom.listing import Listing
from rectal_radiomics.imaging.series_kinds import Traits, kind_of
from rectal_radiomics.imaging.series_names import one_line
from rectal_radiomics.imaging.source import Source
from rectal_radiomics.imaging.visits import iso_date

SAME_PLACE_MM = 0.11
"""Some scanners round positions to a tenth of a millimetre."""

SHIFT_MM = 2 * SAME_PLACE_MM
"""How far apart rounding can put two statements of one position."""


@dataclass(frozen=True, eq=False)
class Stack:
    """Parallel slices of one size and contrast: one volume, or several at the same positions."""

    slices: tuple[Slice, ...]
    damaged: int = 0
    """How many of its files could not be read."""
    in_two_versions: bool = False
    """Whether files with one UID have different pixels."""

    @property
    def series(self) -> Series:
        return self.slices[0].series

    @property
    def paths(self) -> set[str]:
        return {image.path for image in self.slices}

    @cached_property
    def normal(self) -> NDArray[np.float64]:
        return plane_axes(self.series.orientation)[:3, 0]

    @cached_property
    def places(self) -> list[list[Slice]]:
        """The slices at each position, in order along the normal."""
        depths = (np.array([image.position for image in self.slices]) @ self.normal).tolist()
        places: list[list[Slice]] = []
        last = -math.inf
        for index in sorted(range(len(depths)), key=depths.__getitem__):
            if not places or depths[index] - last > SAME_PLACE_MM:
                places.append([])
            places[-1].append(self.slices[index])
            last = depths[index]
        return places

    @cached_property
    def positions(self) -> NDArray[np.float64]:
        return np.array([place[0].position for place in self.places])

    @cached_property
    def repeats(self) -> int:
        return max(map(len, self.places))

    @cached_property
    def slice_mm(self) -> float:
        """The usual distance between its slices."""
        if len(self.places) == 1:
            return self.series.slice_mm or 1.0
        return float(median_low(np.diff(self.positions @ self.normal).tolist()))

    @cached_property
    def b_values(self) -> list[float]:
        return sorted({image.b_value for image in self.slices if image.b_value is not None})

    @cached_property
    def whole_seconds(self) -> set[int]:
        """When its slices were acquired; 0 where that is unknown."""
        return {int(image.seconds or 0) for image in self.slices}

    @cached_property
    def traits(self) -> Traits:
        series = self.series
        return Traits(
            name=series.description,
            volumes=self.repeats,
            modality=series.modality,
            image_type=series.image_type,
            stated_component=series.component,
            technique=series.technique,
            sequence_name=series.sequence_name,
            repetition_ms=series.repetition_ms,
            echo_ms=series.echo_ms,
            has_b_values=any(self.b_values),
            slices=len(self.places),
            slice_mm=self.slice_mm,
            normal=tuple(self.normal.tolist()),
        )

    @cached_property
    def source(self) -> Source:
        series = self.series
        kind = kind_of(self.traits, any_plane=True)
        b_values: list[float] = []
        if any(self.b_values) and kind.name != "adc":  # A map's header has just one of those that it was made from.
            b_values = sorted({image.b_value or 0.0 for image in self.slices})
        acquisition = Acquisition(
            vendor=series.vendor or one_line(series.manufacturer),
            model=one_line(series.model),
            field_tesla=series.field_tesla,
            repetition_ms=series.repetition_ms,
            echo_ms=series.echo_ms,
            b_values=tuple(b_values),
            pixel_mm=math.sqrt(abs(math.prod(series.pixel_mm))),
            slice_mm=self.slice_mm,
        )
        return Source(
            patient_id=series.person.id,
            study_uid=series.study_uid,
            study_date=iso_date(series.study_date),
            frame_uid=series.frame_uid,
            series_uids=tuple(dict.fromkeys(image.series.uid for image in self.slices)),
            modality=series.modality,
            sequence=kind.name,
            unlike="" if kind.unsure else kind.reason,
            acquisition=acquisition,
        )


def plane_axes(orientation: Sequence[float] | NDArray[np.float64]) -> NDArray[np.float64]:
    """The affine of unit steps along a plane's normal, down its columns and along its rows."""
    a, b, c, d, e, f = orientation
    normal = np.array([b * f - c * e, c * d - a * f, a * e - b * d])  # their cross product
    affine = np.eye(4)
    affine[:3, 0] = normal / (np.linalg.norm(normal) or 1.0)
    affine[:3, 1] = d, e, f
    affine[:3, 2] = a, b, c
    return affine


def stacks_of(listing: Listing) -> list[Stack]:
    """Split each series by echo, component, size and orientation."""
    by_header: dict[int, list[Slice]] = defaultdict(list)
    for image in listing.slices:
        by_header[id(image.series)].append(image)
    groups: dict[tuple[Any, ...], list[list[Slice]]] = defaultdict(list)
    for slices in by_header.values():
        series = slices[0].series
        alike = groups[series.person, series.study_uid, series.uid, series.component, series.echo]
        group = next((group for group in alike if _parallel(group[0].series, series)), None)
        if group is None:
            alike.append(slices)
        else:
            group += slices
    damaged = _damage_by_series(listing)
    stacks = [Stack(tuple(group), damaged[group[0].series.uid]) for group in chain.from_iterable(groups.values())]
    return sorted(stacks, key=lambda stack: (stack.series.number, stack.series.uid, stack.series.component))


def same_acquisition(first: Stack, second: Stack, *, any_component: bool = False) -> bool:
    """Whether two stacks could be phases or b-values of one acquisition: the same voxels, measured the same way."""
    a, b = first.series, second.series
    if a.frame_uid != b.frame_uid or not (any_component or a.component == b.component) or not _parallel(a, b):
        return False
    timings = (a.repetition_ms, b.repetition_ms), (a.echo_ms, b.echo_ms), (a.flip_degrees, b.flip_degrees)
    if not all(math.isclose(one or 0, other or 0, rel_tol=0.03) for one, other in timings):
        return False
    near = np.linalg.norm(first.positions[:, None] - second.positions, axis=2) < SHIFT_MM
    # A phase that has lost slices still belongs, so that the loss is refused and not passed over.
    return bool(near.any(axis=0).all() or near.any(axis=1).all())


def joined(stacks: Sequence[Stack]) -> Stack:
    if len(stacks) == 1:
        return stacks[0]
    return Stack(
        slices=tuple(chain.from_iterable(stack.slices for stack in stacks)),
        damaged=sum(stack.damaged for stack in stacks),
        in_two_versions=any(stack.in_two_versions for stack in stacks),
    )


def _parallel(a: Series, b: Series) -> bool:
    if (a.pixels.rows, a.pixels.columns) != (b.pixels.rows, b.pixels.columns):
        return False
    numbers = zip(a.orientation + a.pixel_mm, b.orientation + b.pixel_mm, strict=True)
    return all(abs(x - y) < 1e-3 for x, y in numbers)


def _damage_by_series(listing: Listing) -> Counter[str]:
    """A file too damaged to name its series is counted against the one series in its folder."""
    damage: Counter[str] = Counter()
    residents = defaultdict(set)
    if listing.damaged:
        for image in listing.slices:
            residents[dirname(image.path)].add(image.series.uid)  # noqa: PTH120
    for file in listing.damaged:
        neighbours = residents[dirname(file.path)]  # noqa: PTH120
        if file.series:
            damage[file.series.uid] += 1
        elif len(neighbours) == 1:
            damage.update(neighbours)
    return damage
