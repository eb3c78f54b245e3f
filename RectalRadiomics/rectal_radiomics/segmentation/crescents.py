"""A tumour of the bowel wall on one slice, seen from the lumen: an arc, with an inner and an outer radius along it."""

from dataclasses import dataclass

import numpy as np

from rectal_radiomics.imaging.morphology import filled
from rectal_radiomics.segmentation.arrays import Floats, Mask, blur, interpolated, signed_depth

ANGLES = np.linspace(-np.pi, np.pi, 180, endpoint=False)
ANGLE_STEP = 2 * np.pi / len(ANGLES)
WIDEST_LUMEN_MM = 40.0
"""As a radius."""

_ALONG = np.linspace(-1, 1, 91)
"""Places along an arc, from one horn to the other."""
_RAY_STEP = 0.25
_NARROWEST_LUMEN_MM = 2.0
_LOPSIDED = 0.06
"""A ring whose thickness leans this much to one side faces that way."""


@dataclass(frozen=True)
class Crescent:
    """A stretch of wall on one slice, in pixels and radians. A ring is a crescent whose horns meet.

    Attributes:
        centre: The lumen's row and column.
        facing: The direction of the arc's middle.
        half_arc: From the middle to either horn.
        inner: The radius at each place along the arc.
        outer: Likewise.
    """

    centre: Floats
    facing: float
    half_arc: float
    inner: Floats
    outer: Floats

    def mask(self, shape: tuple[int, ...]) -> Mask:
        down = np.arange(shape[0])[:, None] - self.centre[0]
        right = np.arange(shape[1]) - self.centre[1]
        along = wrapped(np.arctan2(down, right) - self.facing) / self.half_arc
        radius = np.hypot(down, right)
        inner, outer = self.radii_at(along)
        return np.asarray((inner <= radius) & (radius <= outer) & (np.abs(along) <= 1))

    def radii_at(self, along: Floats) -> tuple[Floats, Floats]:
        """The inner and outer radii, from -1 at one horn to 1 at the other. Beyond a horn they are the horn's."""
        return np.interp(along, _ALONG, self.inner), np.interp(along, _ALONG, self.outer)


def lumen_centre(outline: Mask, pixel_mm: float) -> Floats | None:
    """The point that a crescent or a ring curves around; None for any other shape."""
    depth = signed_depth(outline, 1.0)
    ridge = np.maximum(depth - blur(depth, 1.2), 0) ** 2 * np.maximum(depth, 0)
    hole = filled(outline) & ~outline
    centre = _circle_centre(np.argwhere(outline).astype(float), ridge[outline])
    if hole.sum() * pixel_mm**2 > np.pi * _NARROWEST_LUMEN_MM**2:
        centre = np.argwhere(hole).mean(axis=0)
    for _ in range(2):
        if not _is_beside(centre, outline, pixel_mm):
            return None
        inner, outer = _radii(outline, centre)
        middles = centre + (inner + outer)[:, None] / 2 * np.column_stack([np.sin(ANGLES), np.cos(ANGLES)])
        centre = _circle_centre(middles, np.sqrt(outer - inner))
    if not _is_beside(centre, outline, pixel_mm):
        return None
    crescent = seen_from(centre, outline, 0.0)
    length = crescent.half_arc * np.mean(crescent.inner + crescent.outer)
    is_long = crescent.half_arc > np.pi / 6 and length > 2 * np.mean(crescent.outer - crescent.inner)
    if is_long and np.count_nonzero(crescent.mask(outline.shape) ^ outline) < 0.25 * outline.sum():
        return centre
    return None


def seen_from(centre: Floats, outline: Mask, usual_facing: float) -> Crescent:
    """Any outline as a crescent. An even ring has no direction of its own, and is given ``usual_facing``."""
    inner, outer = _radii(outline, centre)
    met = np.flatnonzero(outer > 0)
    if len(met) == len(ANGLES):
        lean = np.average(np.exp(1j * ANGLES), weights=outer - inner)
        facing, half_arc = usual_facing, np.pi
        if abs(lean) > _LOPSIDED:
            facing = float(np.angle(lean))
    else:
        gaps = np.diff(met, append=met[0] + len(ANGLES))
        half_arc = np.pi - (gaps.max() - 1) * ANGLE_STEP / 2
        facing = ANGLES[met[gaps.argmax()]] + ANGLE_STEP / 2 - half_arc
    angles = facing + half_arc * _ALONG
    middle = np.interp(angles, ANGLES[met], (inner + outer)[met] / 2, period=2 * np.pi)
    thickness = np.interp(angles, ANGLES, outer - inner, period=2 * np.pi)
    return Crescent(centre, float(facing), float(half_arc), middle - thickness / 2, middle + thickness / 2)


def _radii(outline: Mask, centre: Floats) -> tuple[Floats, Floats]:
    """Where each ray first meets an outline, and where it last leaves it; both 0 for a ray that misses it."""
    reach = np.arange(0, np.linalg.norm(np.argwhere(outline) - centre, axis=1).max() + 1, _RAY_STEP)
    rows = centre[0] + 1 + np.outer(np.sin(ANGLES), reach)
    columns = centre[1] + 1 + np.outer(np.cos(ANGLES), reach)
    samples = interpolated(np.pad(outline, 1)[None], rows, columns)[0]
    hit = samples >= min(0.5, samples.max())
    outer = np.where(hit, reach + _RAY_STEP / 2, 0).max(axis=1)
    inner = np.where(hit, reach - _RAY_STEP / 2, outer[:, None]).min(axis=1)
    return inner, outer


def clearance(centre: Floats, outline: Mask) -> float:
    """Pixels from a point to the nearest part of an outline."""
    return float(np.linalg.norm(np.argwhere(outline) - centre, axis=1).min())


def _is_beside(centre: Floats, outline: Mask, pixel_mm: float) -> bool:
    return _NARROWEST_LUMEN_MM < clearance(centre, outline) * pixel_mm < WIDEST_LUMEN_MM


def _circle_centre(points: Floats, weights: Floats) -> Floats:
    """Of the circle that fits weighted points best, by Kasa's method."""
    origin = points.mean(axis=0)
    offsets = points - origin
    terms = np.column_stack([2 * offsets, np.ones(len(points))]) * np.sqrt(weights)[:, None]
    solution = np.linalg.lstsq(terms, (offsets**2).sum(axis=1) * np.sqrt(weights))[0]
    return np.asarray(origin + solution[:2])


def wrapped(angle: Floats | float) -> Floats:
    """The same direction, between -pi and pi."""
    return np.asarray((angle + np.pi) % (2 * np.pi) - np.pi)
