"""The line along the middle of the rectum, and positions along it and round it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.polynomial import Polynomial

from rectal_radiomics.imaging.grids import occupied_slices
from rectal_radiomics.imaging.morphology import Mask
from rectal_radiomics.measurements.measurement import NotMeasurableError
from rectal_radiomics.measurements.nearest import nearest
from rectal_radiomics.measurements.slices import Floats, Slices
from rectal_radiomics.measurements.wall import Wall

_STEEPEST_DEGREES = 60
_EXTENSION_MM = 30.0
_ANTERIOR = np.array([0.0, -1.0, 0.0])


@dataclass(frozen=True)
class Positions:
    """Of points about the centre line.

    Attributes:
        along: Millimetres along it.
        angle: Radians round it, from anterior towards the patient's left.
        radius: Millimetres from it.
    """

    along: Floats
    angle: Floats
    radius: Floats


@dataclass(frozen=True)
class CentreLine:
    """Points a millimetre or less apart, from the feet to the head."""

    points: Floats

    @cached_property
    def tangents(self) -> Floats:
        steps = np.gradient(self.points, axis=0)
        return steps / np.linalg.norm(steps, axis=1, keepdims=True)

    @cached_property
    def along(self) -> Floats:
        return np.concatenate([[0], np.cumsum(np.linalg.norm(np.diff(self.points, axis=0), axis=1))])

    @cached_property
    def front(self) -> Floats:
        across = _ANTERIOR - self.tangents * (self.tangents @ _ANTERIOR)[:, None]
        return across / np.linalg.norm(across, axis=1, keepdims=True)

    @cached_property
    def left(self) -> Floats:
        return np.cross(self.tangents, self.front)

    def locate(self, points: Floats) -> Positions:
        on_line = nearest(points, self.points)
        offsets = points.T - self.points.T.take(on_line, axis=1)
        frames = np.array([self.tangents.T, self.front.T, self.left.T]).take(on_line, axis=2)
        ahead, front, left = np.einsum("abn,bn->an", frames, offsets)
        angle = np.arctan2(-left, -front) + np.pi
        return Positions(self.along.take(on_line) + ahead, angle, np.sqrt(front**2 + left**2))

    def at(self, along: Floats, angle: Floats | float = 0.0, radius: float = 0.0) -> Floats:
        """The inverse of ``locate``."""
        on_line = np.abs(np.subtract.outer(along, self.along)).argmin(axis=1)
        centres = self.points[on_line] + self.tangents[on_line] * (along - self.along[on_line])[:, None]
        outwards = np.cos(angle) * self.front[on_line].T + np.sin(angle) * self.left[on_line].T
        return centres + radius * outwards.T


def centre_line(slices: Slices, wall: Wall) -> CentreLine:
    drawn = np.array(occupied_slices(wall.inside))
    if len(drawn) < 3:
        raise NotMeasurableError("the rectum is contoured on too few slices to follow its course.")
    centres = np.array([_centre(wall.inside[k]) for k in drawn])
    # Where the tumour hides the wall, it also draws the centre towards itself.
    weights = np.where(np.isin(drawn, list(wall.outlines)), 1.0, 0.2)
    degree = int(np.clip(np.ptp(drawn) * slices.grid.spacing[0] // 15, 1, min(5, len(drawn) - 2)))
    fine = np.linspace(drawn[0], drawn[-1], int(np.ptp(drawn) * slices.grid.spacing[0] * 2) + 2)
    course = [Polynomial.fit(drawn, coordinate, degree, w=weights)(fine) for coordinate in centres.T]
    points = slices.grid.to_patient(np.column_stack([fine, *course]))

    at_tumour = (fine >= slices.with_tumour[0] - 0.5) & (fine <= slices.with_tumour[-1] + 0.5)
    crossing = np.abs(CentreLine(points).tangents[at_tumour] @ slices.grid.directions[:, 0])
    if crossing.min() < np.cos(np.radians(_STEEPEST_DEGREES)):
        raise NotMeasurableError("the rectum runs nearly within the slices; contour it on slices across the tumour.")
    if points[0, 2] > points[-1, 2]:
        points = points[::-1]
    return CentreLine(_extended(points))


def _centre(plane: Mask) -> tuple[float, float]:
    rows, columns = np.divmod(np.flatnonzero(plane), plane.shape[1])
    return rows.mean(), columns.mean()


def _extended(points: Floats) -> Floats:
    """An oblique tumour's edge can lie beyond the centre of the last slice."""
    tangents = CentreLine(points).tangents
    steps = np.arange(1, _EXTENSION_MM)[:, None]
    return np.concatenate([points[0] - steps[::-1] * tangents[0], points, points[-1] + steps * tangents[-1]])
