"""Where a stack's slices lie, and in what order they repeat. A stack with anything missing is refused."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np

from rectal_radiomics.errors import InputError
from rectal_radiomics.imaging.dicom.headers import Slice
from rectal_radiomics.imaging.dicom.stacks import SAME_PLACE_MM, Stack, plane_axes
from rectal_radiomics.imaging.limits import require_size, squared
from rectal_radiomics.imaging.source import Source
from rectal_radiomics.imaging.volume import Grid
from rectal_radiomics.wording import counted

_DAY = 86_400
_AGAIN = "export the series again."


@dataclass(frozen=True)
class Layout:
    """A stack's slices by volume and position."""

    grid: Grid
    volumes: list[tuple[Slice, ...]]
    b_values: tuple[float, ...]
    times: tuple[float, ...]
    source: Source

    @property
    def slices(self) -> list[Slice]:
        return list(chain.from_iterable(self.volumes))


def layout_of(stack: Stack, name: str) -> Layout:
    _require_whole(stack, name)
    grid = _grid(stack, name)
    volumes = volumes_of(stack, name)
    source = stack.source
    if all(image.gain for image in stack.slices):  # The first slice sets the scale of the rest.
        source = replace(source, gain=volumes[0][0].gain)
    b_values, times = numbers_of(volumes)
    return Layout(grid, volumes, b_values, times, source)


def volumes_of(stack: Stack, name: str) -> list[tuple[Slice, ...]]:
    """The slices of each volume; the volumes in order of b-value and then time."""
    if stack.repeats == 1:
        return [tuple(place[0] for place in stack.places)]
    for number, place in enumerate(stack.places, start=1):
        if len(place) < stack.repeats:
            cause = f"{name} has {len(place)} images at slice {number} and {stack.repeats} at others"
            raise InputError(f"{cause}, so some are missing", _AGAIN, kind="damaged")
    clock = _clock(stack.slices)

    def order(image: Slice) -> tuple[float, ...]:
        when = clock(image), image.series.number, image.temporal_position, image.trigger_seconds
        return image.b_value or 0, *when, image.acquisition, image.instance, image.frame

    return list(zip(*(sorted(place, key=order) for place in stack.places), strict=True))


def numbers_of(volumes: Sequence[Sequence[Slice]]) -> tuple[tuple[float, ...], tuple[float, ...]]:
    """The b-value of each volume, or else the time of each, as far as they are recorded."""
    b_values = tuple(volume[0].b_value or 0.0 for volume in volumes)  # GE and Siemens leave out a b-value of 0.
    if any(b_values):
        return b_values, ()
    return (), _times(volumes)


def _require_whole(stack: Stack, name: str) -> None:
    series = stack.series
    if stack.damaged:
        raise InputError(f"{name} has {counted(stack.damaged, 'damaged or truncated file')}", _AGAIN, kind="damaged")
    if len({image.slope == 0 for image in stack.slices}) > 1:
        raise InputError(f"{name} has a rescale slope of 0 in some slices", _AGAIN, kind="damaged")
    if stack.in_two_versions:
        cause = f"{name} is there twice, with the same UIDs and different pixels"
        raise InputError(cause, "remove the export that is out of date.", kind="unreadable")
    if "MOSAIC" in series.image_type:
        remedy = "convert it with dcm2niix and give the NIfTI file."
        raise InputError(f"{name} is a Siemens mosaic", remedy, kind="unreadable")
    require_size((len(stack.slices), series.pixels.rows, series.pixels.columns), name)
    if any(stack.b_values) and all(len(place) == stack.repeats for place in stack.places):
        weightings = {_b_values_at(place) for place in stack.places}
        if len(weightings) > 1:
            raise InputError(f"{name} does not have the same b-values at every slice", _AGAIN, kind="damaged")


def _b_values_at(place: Sequence[Slice]) -> tuple[float, ...]:
    return tuple(sorted(image.b_value or 0 for image in place))


def _grid(stack: Stack, name: str) -> Grid:
    positions, count = stack.positions, len(stack.places)
    if count > 1:
        step = (positions[-1] - positions[0]) / (count - 1)
    else:
        step = stack.normal * stack.slice_mm
    tolerance = max(SAME_PLACE_MM, 0.03 * stack.slice_mm)
    even = positions[0] + np.arange(count)[:, None] * step
    if np.abs((positions - even) @ stack.normal).max() > tolerance:
        gaps = np.diff(positions @ stack.normal)
        worst = int(np.abs(gaps - stack.slice_mm).argmax())
        raise InputError(
            f"{name} has a gap of {gaps[worst]:.1f} mm between slices {worst + 1} and {worst + 2}, where others are "
            f"{stack.slice_mm:.1f} mm apart",
            "export the whole series again.",
            kind="damaged",
        )
    every_position = np.array([image.position for image in chain.from_iterable(stack.places)])
    expected = np.repeat(even, [len(place) for place in stack.places], axis=0)
    if np.abs(every_position - expected).max() > 2 * tolerance:
        cause = f"The slices of {name} are shifted against each other"
        raise InputError(cause, "export one acquisition at a time.", kind="unreadable")
    series = stack.series
    affine = plane_axes(series.orientation) * (1, *series.pixel_mm, 1)
    affine[:3, 0], affine[:3, 3] = step, positions[0]
    require_plane(series.orientation, series.pixel_mm, name)
    return squared(Grid((count, series.pixels.rows, series.pixels.columns), affine), name)


def require_plane(orientation: Sequence[float], pixel_mm: Sequence[float], name: str) -> None:
    """Axes that are no unit vectors, or a negative pixel size, would scale or mirror the image."""
    lengths = np.linalg.norm(np.reshape(orientation, (2, 3)), axis=1)
    if np.abs(lengths - 1).max() > 0.01 or min(pixel_mm) <= 0:
        raise InputError(f"{name} has no valid orientation or pixel size in its header", _AGAIN, kind="damaged")


def _clock(slices: Sequence[Slice]) -> Callable[[Slice], float]:
    """Seconds that keep rising through midnight; 0 unless every slice has a time."""
    timed = all(image.seconds is not None for image in slices)
    latest = max(image.seconds or 0 for image in slices)

    def seconds(image: Slice) -> float:
        if not timed or image.seconds is None:
            return 0.0
        if latest - image.seconds > _DAY / 2:
            return image.seconds + _DAY
        return image.seconds

    return seconds


def _times(volumes: Sequence[Sequence[Slice]]) -> tuple[float, ...]:
    """The start of each volume, by the first of the vendors' three ways that tells them all apart."""
    if len(volumes) < 2:
        return ()
    clock = _clock(list(chain.from_iterable(volumes)))
    acquired, triggered, numbered = np.zeros((3, len(volumes)))
    for index, volume in enumerate(volumes):
        acquired[index] = min(map(clock, volume))
        triggered[index] = min(image.trigger_seconds for image in volume)
        numbered[index] = (volume[0].series.phase_seconds or 0) * max(volume[0].temporal_position - 1, 0)
    for times in (acquired, acquired + triggered, acquired + numbered):
        if (np.diff(times) > 0.1).all():
            return tuple(np.round(times - times[0], 3).tolist())
    return ()
