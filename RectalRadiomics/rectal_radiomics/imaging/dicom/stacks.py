"""From loose slices to volumes: which belong together, where they lie, and in what order they repeat."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from os.path import dirname
from statistics import median_low
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rectal_radiomics.errors import InputError
from rectal_radiomics.imaging.dicom.headers import Series, Slice
from rectal_radiomics.imaging.dicom.listing import Listing
from rectal_radiomics.imaging.limits import require_size, squared
from rectal_radiomics.imaging.series_kinds import Traits
from rectal_radiomics.imaging.volume import Grid
from rectal_radiomics.wording import counted

_SAME_PLACE_MM = 0.11
"""Some scanners round positions to a tenth of a millimetre."""

SHIFT_MM = 2 * _SAME_PLACE_MM
"""How far apart rounding can put two statements of one position."""

_DAY = 86_400


@dataclass(frozen=True, eq=False)
class Stack:
    """Parallel slices of one size and contrast: one volume, or several at the same positions."""

    slices: tuple[Slice, ...]
    damaged: int = 0
    """How many of its files could not be read."""

    @property
    def series(self) -> Series:
        return self.slices[0].series

    @cached_property
    def normal(self) -> NDArray[np.float64]:
        return plane_axes(self.series.orientation)[:3, 0]

    @cached_property
    def places(self) -> list[list[Slice]]:
        """The slices at each position, in order along the normal."""
        depths = np.array([image.position for image in self.slices]) @ self.normal
        order = np.argsort(depths, kind="stable")
        starts = np.flatnonzero(np.diff(depths[order]) > _SAME_PLACE_MM) + 1
        return [[self.slices[index] for index in group] for group in np.split(order, starts)]

    @cached_property
    def positions(self) -> NDArray[np.float64]:
        return np.array([place[0].position for place in self.places])

    @property
    def repeats(self) -> int:
        return max(map(len, self.places))

    @cached_property
    def slice_mm(self) -> float:
        """The usual distance between its slices."""
        gaps = np.diff(self.positions @ self.normal).tolist()
        return median_low(gaps) if gaps else self.series.slice_mm or 1.0

    @cached_property
    def b_values(self) -> list[float]:
        return sorted({image.b_value for image in self.slices if image.b_value is not None})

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


@dataclass(frozen=True)
class Layout:
    """A stack's slices by volume and position."""

    grid: Grid
    volumes: list[tuple[Slice, ...]]
    b_values: tuple[float, ...]
    times: tuple[float, ...]


def plane_axes(orientation: Sequence[float]) -> NDArray[np.float64]:
    """The affine of unit steps along a plane's normal, down its columns and along its rows."""
    along_row, down_column = np.reshape(orientation, (2, 3))
    normal, affine = np.cross(along_row, down_column), np.eye(4)
    affine[:3, :3] = np.transpose([normal / (np.linalg.norm(normal) or 1.0), down_column, along_row])
    return affine


def stacks_of(listing: Listing) -> list[Stack]:
    """Split each series by echo, component, size and orientation. A file that was exported twice counts once."""
    by_header: dict[int, list[Slice]] = defaultdict(list)
    for image in {(s.series.uid, s.series.person, s.uid, s.position, s.counters): s for s in listing.slices}.values():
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
    stacks = [Stack(tuple(group), damaged[group[0].series.uid]) for alike in groups.values() for group in alike]
    return sorted(stacks, key=lambda stack: (stack.series.number, stack.series.uid, stack.series.component))


def same_acquisition(first: Stack, second: Stack, *, any_component: bool = False) -> bool:
    """Whether two stacks could be phases or b-values of one acquisition: the same voxels, measured the same way."""
    a, b = first.series, second.series
    timing = [(s.repetition_ms or 0, s.echo_ms or 0, s.flip_degrees or 0) for s in (a, b)]
    nearest = np.linalg.norm(first.positions[:, None] - second.positions, axis=2) < SHIFT_MM
    # A phase that has lost slices still belongs, so that the loss is refused and not passed over.
    nested = nearest.any(axis=0).all() or nearest.any(axis=1).all()
    same_kind = a.frame_uid == b.frame_uid and (any_component or a.component == b.component)
    return bool(same_kind and _parallel(a, b) and nested and np.allclose(timing[0], timing[1], rtol=0.03))


def joined(stacks: Sequence[Stack]) -> Stack:
    if len(stacks) == 1:
        return stacks[0]
    return Stack(tuple(image for stack in stacks for image in stack.slices), sum(stack.damaged for stack in stacks))


def layout_of(stack: Stack, name: str) -> Layout:
    """Order the slices into volumes, by b-value and then time; refuse a stack with anything missing."""
    series = stack.series
    if stack.damaged:
        raise InputError(f"{name} has {counted(stack.damaged, 'damaged or truncated file')}; export the series again.")
    if "MOSAIC" in series.image_type:
        raise InputError(f"{name} is a Siemens mosaic; convert it with dcm2niix and give the NIfTI file.")
    require_size((len(stack.slices), series.rows, series.columns), name)
    grid = _grid(stack, name)
    clock = _clock(stack.slices)

    def order(image: Slice) -> tuple[float, ...]:
        return image.b_value or 0, clock(image), *image.counters[:2], image.trigger_seconds, *image.counters[2:]

    for number, place in enumerate(stack.places, start=1):
        if len(place) < stack.repeats:
            raise InputError(
                f"{name} has {len(place)} images at slice {number} and {stack.repeats} at others, "
                "so some are missing; export the series again."
            )
    volumes = list(zip(*(sorted(place, key=order) for place in stack.places), strict=True))
    if any(len({image.b_value or 0 for image in volume}) > 1 for volume in volumes):
        raise InputError(f"{name} does not have the same b-values at every slice; export the series again.")
    # GE and Siemens leave the b-value out of unweighted images.
    b_values = tuple(volume[0].b_value or 0.0 for volume in volumes) if any(stack.b_values) else ()
    return Layout(grid, volumes, b_values, () if b_values else _times(volumes, clock))


def _parallel(a: Series, b: Series) -> bool:
    numbers = zip(a.orientation + a.pixel_mm, b.orientation + b.pixel_mm, strict=True)
    return (a.rows, a.columns) == (b.rows, b.columns) and all(abs(x - y) < 1e-3 for x, y in numbers)


def _damage_by_series(listing: Listing) -> Counter[str]:
    """A file too damaged to name its series is counted against the one series in its folder."""
    residents = defaultdict(set)
    if listing.damaged:
        for image in listing.slices:
            residents[dirname(image.path)].add(image.series.uid)  # noqa: PTH120
    owners = ({series.uid} if series else residents[dirname(path)] for path, series in listing.damaged)  # noqa: PTH120
    return Counter(min(owner) for owner in owners if len(owner) == 1)


def _grid(stack: Stack, name: str) -> Grid:
    positions, count = stack.positions, len(stack.places)
    gaps = np.diff(positions @ stack.normal)
    step = (positions[-1] - positions[0]) / (count - 1) if count > 1 else stack.normal * stack.slice_mm
    tolerance = max(_SAME_PLACE_MM, 0.03 * stack.slice_mm)
    even = positions[0] + np.arange(count)[:, None] * step
    if count > 1 and np.abs((positions - even) @ stack.normal).max() > tolerance:
        worst = int(np.abs(gaps - stack.slice_mm).argmax())
        raise InputError(
            f"{name} has a gap of {gaps[worst]:.1f} mm between slices {worst + 1} and {worst + 2}, where others are "
            f"{stack.slice_mm:.1f} mm apart; export the whole series again."
        )
    for place, expected in zip(stack.places, even, strict=True):
        if np.abs(np.array([image.position for image in place]) - expected).max() > 2 * tolerance:
            raise InputError(f"The slices of {name} are shifted against each other; export one acquisition at a time.")
    series = stack.series
    affine = plane_axes(series.orientation) * (1, *series.pixel_mm, 1)
    affine[:3, 0], affine[:3, 3] = step, positions[0]
    return squared(Grid((count, series.rows, series.columns), affine), name)


def _clock(slices: Sequence[Slice]) -> Callable[[Slice], float]:
    """Seconds that keep rising through midnight."""
    latest = max(image.seconds or 0 for image in slices)
    if any(image.seconds is None for image in slices):
        return lambda image: 0.0
    return lambda image: (image.seconds or 0) + _DAY * (latest - (image.seconds or 0) > _DAY / 2)


def _times(volumes: Sequence[Sequence[Slice]], clock: Callable[[Slice], float]) -> tuple[float, ...]:
    """The start of each volume, by the first of the vendors' three ways that tells them all apart."""
    acquired = np.array([min(map(clock, volume)) for volume in volumes])
    triggered = np.array([min(image.trigger_seconds for image in volume) for volume in volumes])
    numbered = np.array(
        [(volume[0].series.phase_seconds or 0) * max(volume[0].counters[1] - 1, 0) for volume in volumes]
    )
    for times in (acquired, acquired + triggered, acquired + numbered):
        if len(times) > 1 and (np.diff(times) > 0.1).all():
            return tuple(np.round(times - times[0], 3).tolist())
    return ()
