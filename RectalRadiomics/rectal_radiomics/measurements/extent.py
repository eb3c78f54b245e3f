"""How far the tumour reaches along the rectum and round it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from rectal_radiomics.imaging.grids import indices_of
from rectal_radiomics.imaging.morphology import Mask, eroded, shrunk
from rectal_radiomics.measurements.centre_line import CentreLine
from rectal_radiomics.measurements.measurement import Measurement, NotMeasurableError
from rectal_radiomics.measurements.slices import Floats, Slices, as_line
from rectal_radiomics.measurements.wall import Wall

_WALL_MM = 6.0
"""Tumour further in than this hangs in the lumen, and says nothing of which wall it grows from."""
_LEAST_DIRECTION = 0.05
"""The mean of unit vectors towards the tumour. An arc of 95% of the circumference gives this."""


def length_along_rectum(slices: Slices, centre: CentreLine) -> Measurement:
    voxels = _indices(slices.tumour & ~shrunk(slices.tumour, [0]))
    along = centre.locate(slices.grid.to_patient(voxels)).along
    low, high = (_end(slices, centre, voxels, along, way) for way in (-1, 1))
    return Measurement("length_along_rectum", high - low, as_line(centre.at(np.linspace(low, high, 12))))


def _end(slices: Slices, centre: CentreLine, voxels: NDArray[np.intp], along: Floats, way: int) -> float:
    """Halfway from the tumour's last voxel to the first that lies further, where the next slice covers its tip."""
    last = np.argmax(way * along)
    beside = voxels[voxels[:, 0] == voxels[last, 0]] + np.array([[[-1, 0, 0]], [[1, 0, 0]]])
    further = way * (centre.locate(slices.grid.to_patient(beside.reshape(-1, 3))).along - along[last])
    return float(along[last] + way * further[further > 0].min(initial=slices.grid.spacing[0]) / 2)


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
    within_slices = (2 * _WALL_MM, *slices.grid.spacing[1:])
    in_wall = slices.tumour & wall.inside & ~eroded(wall.inside, _WALL_MM, within_slices)
    if not in_wall.any():
        raise NotMeasurableError("the tumour's contour does not reach the rectal wall.")
    found = centre.locate(slices.grid.to_patient(_indices(in_wall)))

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


def _indices(mask: Mask) -> NDArray[np.intp]:
    """As ``np.argwhere``, in a tenth of its time."""
    return indices_of(np.flatnonzero(mask), mask.shape).T
