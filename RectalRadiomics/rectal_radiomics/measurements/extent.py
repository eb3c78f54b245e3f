"""How far the tumour reaches along the rectum and round it."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from rectal_radiomics.measurements.centre_line import CentreLine
from rectal_radiomics.measurements.measurement import Measurement, NotMeasurableError
from rectal_radiomics.measurements.slices import Floats, Mask, Slices, as_line
from rectal_radiomics.measurements.wall import Wall

_WALL_MM = 6.0
"""Tumour further in than this hangs in the lumen, and says nothing of which wall it grows from."""
_LEAST_DIRECTION = 0.05
"""The mean of unit vectors towards the tumour. An arc of 95% of the circumference gives this."""


def length_along_rectum(slices: Slices, centre: CentreLine) -> Measurement:
    # Each end lies between the last voxel of tumour and the first that is not, on the next slice.
    inner = ndimage.minimum_filter1d(slices.tumour, 3, axis=0)
    outer = ndimage.maximum_filter1d(slices.tumour, 3, axis=0)
    last = centre.locate(_positions(slices, slices.tumour & ~inner)).along
    next_ = centre.locate(_positions(slices, outer & ~slices.tumour)).along
    low = (last.min() + next_[next_ < last.min()].max()) / 2
    high = (last.max() + next_[next_ > last.max()].min()) / 2
    return Measurement("length_along_rectum", float(high - low), as_line(centre.at(np.linspace(low, high, 12))))


@dataclass(frozen=True)
class Arc:
    """The tumour's widest cross-section.

    Attributes:
        along: Where it lies on the centre line.
        radius: The distance of its middle from that line.
        starts: The angle at which each short piece of it begins.
        widths: The angle that each piece covers.
    """

    along: float
    radius: float
    starts: Floats
    widths: Floats


def widest_arc(slices: Slices, wall: Wall, centre: CentreLine) -> Arc:
    # Spread in the fat can fan out over healthy wall, so it does not count.
    in_wall = slices.tumour & wall.inside
    for k in slices.with_tumour:
        in_wall[k] &= ndimage.distance_transform_edt(wall.inside[k], slices.grid.spacing[1:]) <= _WALL_MM
    if not in_wall.any():
        raise NotMeasurableError("the tumour's contour does not reach the rectal wall.")
    found = centre.locate(_positions(slices, in_wall))

    # A line along the wall meets one slice in each slab of this thickness, however oblique the slices are.
    crossing = np.abs(centre.tangents @ slices.grid.directions[:, 0])
    arcs = []
    for along in np.arange(found.along.min(), found.along.max() + 1, slices.grid.spacing[0] / 2):
        thickness = slices.grid.spacing[0] / np.interp(along, centre.along, crossing)
        slab = np.abs(found.along - along) <= thickness / 2
        if slab.any():
            arcs.append(_arc(float(along), found.angle[slab], found.radius[slab], slices.pixel_mm))
    return max(arcs, key=lambda arc: arc.widths.sum())


def circumference(arc: Arc, centre: CentreLine) -> Measurement:
    share = arc.widths.sum() / (2 * np.pi)
    # The line starts after the widest gap.
    gaps = np.diff(arc.starts, append=arc.starts[0] + 2 * np.pi)
    angles = np.roll(arc.starts, -1 - int(np.argmax(gaps)))
    shown = angles[np.linspace(0, len(angles) - 1, 24).astype(int)]
    line = centre.at(np.full(len(shown), arc.along), shown, arc.radius)
    return Measurement("circumference", float(100 * share), as_line(line))


def clock_position(arc: Arc, centre: CentreLine) -> Measurement:
    """The middle of the arc: 12 is anterior, and 3 the patient's left."""
    direction = np.sum(arc.widths * np.exp(1j * (arc.starts + arc.widths / 2))) / arc.widths.sum()
    if abs(direction) < _LEAST_DIRECTION:
        raise NotMeasurableError("the tumour lies all round the rectum.")
    angle = float(np.angle(direction) % (2 * np.pi))
    along = np.array([arc.along])
    line = [centre.at(along)[0], centre.at(along, angle, arc.radius)[0]]
    return Measurement("clock_position", angle * 6 / np.pi, as_line(line))


def _arc(along: float, angles: Floats, radii: Floats, pixel_mm: float) -> Arc:
    radius = float(radii.mean())
    starts = np.sort(angles)
    widths = np.diff(starts, append=starts[0] + 2 * np.pi)
    # A gap of over two pixels is healthy wall. The tumour's edges lie a little beyond its last voxels' centres.
    pixel = pixel_mm / radius
    widths[widths > 2 * pixel] = pixel / 7
    return Arc(along, radius, starts, widths)


def _positions(slices: Slices, mask: Mask) -> Floats:
    return slices.grid.to_patient(np.argwhere(mask))
