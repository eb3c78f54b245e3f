"""A closed curve through the part of the wall that can be seen on a slice."""

from dataclasses import dataclass

import numpy as np

from rectal_radiomics.imaging.morphology import Mask
from rectal_radiomics.measurements.slices import Floats

_LONGEST_GAP = 1.1 * np.pi
_ANGLES = np.linspace(-np.pi, np.pi, 240, endpoint=False)
_BLUR = np.exp(-0.5 * (np.arange(-12, 13) / 3) ** 2)


@dataclass(frozen=True)
class Oval:
    """A radius for each angle, in millimetres."""

    centre: Floats
    radii: Floats

    @property
    def points(self) -> Floats:
        return self.centre + self.radii[:, None] * np.column_stack([np.sin(_ANGLES), np.cos(_ANGLES)])

    def covers(self, shape: tuple[int, ...], spacing: Floats) -> Mask:
        rows = (np.arange(shape[0]) * spacing[0] - self.centre[0])[:, None]
        columns = np.arange(shape[1]) * spacing[1] - self.centre[1]
        squares = rows**2 + columns**2
        covered = squares < self.radii.max() ** 2
        row, column = np.divmod(np.flatnonzero(covered & (squares >= self.radii.min() ** 2)), shape[1])
        reach = np.interp(np.arctan2(rows[row, 0], columns[column]), _ANGLES, self.radii)
        covered[row, column] = squares[row, column] < reach**2
        return np.asarray(covered)


def oval_through(points: Floats) -> Oval | None:
    """The whole wall from its visible points (mm); None where too little of it is seen."""
    if len(points) < 12:
        return None
    # A circle's equation is linear in its centre and one constant.
    design = np.column_stack([2 * points, np.ones(len(points))])
    centre = np.linalg.lstsq(design, (points**2).sum(axis=1))[0][:2]
    angles = np.arctan2(*(points - centre).T)
    radii = np.hypot(*(points - centre).T)
    ordered = np.sort(angles)
    if np.diff(ordered, append=ordered[0] + 2 * np.pi).max() > _LONGEST_GAP:
        return None

    # An oval's inverse square radius is a sum of two harmonics. A light penalty steadies it across a wide gap.
    curvature = (radii.mean() / radii) ** 2
    terms = _harmonics(angles)
    penalty = 2e-4 * len(angles) * np.diag([0.0, 1, 1, 1, 1])
    weights = np.linalg.solve(terms.T @ terms + penalty, terms.T @ curvature)
    misfit = np.interp(_ANGLES, angles, curvature - terms @ weights, period=2 * np.pi)
    whole = _harmonics(_ANGLES) @ weights + np.convolve(
        np.pad(misfit, _BLUR.size // 2, "wrap"), _BLUR / _BLUR.sum(), "valid"
    )
    if whole.min() < 0.2:
        return None
    return Oval(centre, radii.mean() / np.sqrt(whole))


def _harmonics(angles: Floats) -> Floats:
    return np.column_stack(
        [np.ones(len(angles)), np.cos(angles), np.sin(angles), np.cos(2 * angles), np.sin(2 * angles)]
    )
