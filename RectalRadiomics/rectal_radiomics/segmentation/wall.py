"""The rectum's outer wall on T2w: the smooth surface around the lumen where dark muscle meets bright fat."""

from collections.abc import Mapping

import numpy as np

from rectal_radiomics.imaging.grids import occupied_slices
from rectal_radiomics.imaging.morphology import filled
from rectal_radiomics.segmentation.arrays import Field, Floats, Mask, blur, ramp
from rectal_radiomics.segmentation.outlines import is_finished, surrounded, thickness_mm
from rectal_radiomics.segmentation.rays import STEP_MM, Rays, enclosed, further, smoothest_path
from rectal_radiomics.segmentation.shape_prior import spline_weights

NARROWEST_MM = 16.0
"""A mark thicker than this is the rectum filled in, not a click in its lumen."""
RADII = np.arange(3, 45, STEP_MM)
"""Where along each ray the wall is looked for, in millimetres."""

_USUAL_RADIUS_MM = 14


def wall_outlines(marks: Mask, tumour: Mask, spacing: Floats) -> dict[int, Mask]:
    """The bowel, with any tumour that it was drawn around, on each slice where its wall is outlined."""
    outlines = {}
    for k in occupied_slices(marks):
        if (np.ptp(np.argwhere(marks[k]), axis=0) * spacing).max() < NARROWEST_MM:
            continue
        beside_tumour = marks[k].sum() * spacing.prod() > np.pi * (NARROWEST_MM / 2) ** 2
        solid = filled(surrounded(marks[k], spacing) | (tumour[k] & beside_tumour))
        if thickness_mm(solid, spacing) > NARROWEST_MM:
            outlines[k] = solid
    if outlines and is_finished(marks, outlines):
        return {k: outlines.get(k, filled(marks[k] | tumour[k])) for k in occupied_slices(marks)}
    return outlines


def darkest_middle(signal: Field, fascia: Mask, spacing: Floats) -> Floats:
    """Where the bowel most likely is on a slice with no click: the largest patch inside the fascia that is not fat."""
    bulk = blur(fascia * (1 - ramp(signal, 0.6, 0.85)), 8 / spacing) * fascia
    return np.array(np.unravel_index(bulk.argmax(), bulk.shape), float)


def find_wall(
    signal: Field,
    spacing: Floats,
    *,
    centres: Mapping[int, Floats],
    outlines: Mapping[int, Mask],
    inside: Mask,
    outside: Mask,
    mesorectal: Mask,
) -> Mask:
    """The bowel on every slice. ``signal`` is relative to fat, and ``centres`` are indices into some of the slices.

    It holds ``inside``, avoids ``outside``, and is as drawn on the slices in ``outlines``. ``mesorectal`` says which
    slices are known to lie above the anal canal.
    """
    knots = sorted(centres)
    along = spline_weights(np.clip(np.arange(len(signal)), knots[0], knots[-1]), knots)
    rays = Rays(along @ np.array([centres[k] for k in knots]) * spacing[1:], spacing[1:])
    inside, outside = inside.copy(), outside.copy()
    for k, area in outlines.items():
        inside[k], outside[k] = area, ~area

    canal = np.zeros((len(signal), 1, 1), np.float32)
    for attempt in range(3):
        profiles = rays.sample(signal, RADII)
        cost = _cost(profiles) + canal * _sphincter_cost(profiles)
        cost += 3 * rays.disobedience(RADII, inside, outside, clearance_mm=6)
        surface = RADII[0] + STEP_MM * smoothest_path(cost, 0.9, np.sqrt(spacing[0]))
        if attempt == 0:
            canal[:, 0, 0] = _anal_canal(signal, rays, surface, mesorectal, spacing[0])
        if attempt < 2:
            rays = _recentred(rays, surface, spacing[0])
    bowel = rays.inside(surface, signal.shape)
    for k, area in outlines.items():
        bowel[k] = area
    return bowel


def _gas(profiles: Field) -> Field:
    return 1 - ramp(profiles, 0.06, 0.11)


def _cost(profiles: Field) -> Field:
    """Low at a rise from muscle to fat that has gas within it, and neither fat nor an earlier such rise."""
    inner = (further(profiles, -0.6) + further(profiles, -1.2)) / 2
    outer = (further(profiles, 0.6) + further(profiles, 1.2) + further(profiles, 1.8)) / 3
    rise = np.tanh((outer - inner) / (0.1 + 0.5 * inner))
    # The step from gas to stool or mucosa is as steep as the one from muscle to fat, and comes first.
    edge = rise * np.where(rise > 0, (1 - 0.7 * further(_gas(profiles), -2.4)) * ramp(outer, 0.05, 0.4), 0.5)
    # Gel or fluid in the lumen is as bright as fat, but is met before the dark wall.
    fat = ramp(profiles, 0.6, 0.85) * np.maximum.accumulate(1 - ramp(profiles, 0.3, 0.45), axis=2)
    crossed = np.maximum(further(edge, -2.4), 0) * (RADII > 9)
    contents = enclosed(0.6 * fat - 0.3 * _gas(profiles) + 0.1 * crossed)
    unusual_size = np.log(RADII / _USUAL_RADIUS_MM) ** 2
    return np.asarray(-2 * edge + contents + unusual_size, np.float32)


def _anal_canal(signal: Field, rays: Rays, surface: Floats, mesorectal: Mask, slice_mm: float) -> Field:
    """From 1 to 0 up the slices, as fat comes to surround the bowel or gas to fill it."""
    beyond = rays.sample(signal, surface[..., None] + np.array([1.0, 2.0, 3.0])).max(axis=2)
    sheathed = ramp(blur(ramp(beyond, 0.45, 0.65).mean(axis=1), 4 / slice_mm), 0.6, 0.72)
    gas = (_gas(rays.sample(signal, RADII)) * (surface[..., None] > RADII)).mean(axis=(1, 2))
    holds_gas = ramp(blur(gas, 4 / slice_mm), 0.005, 0.02)
    above_canal = np.max([sheathed, holds_gas, mesorectal], axis=0)
    return np.asarray(1 - np.maximum.accumulate(above_canal), np.float32)


def _sphincter_cost(profiles: Field) -> Field:
    """Low down, the first fat lies outside the levator. The wall ends a few millimetres into the dark muscle."""
    smooth = (profiles + further(profiles, -0.6) + further(profiles, 0.6)) / 3
    core = np.median(profiles[..., RADII < 10], axis=(1, 2), keepdims=True).clip(1e-3, 0.35)
    muscle = (1 - ramp(smooth / core, 0.6, 0.9)) * (1 - _gas(profiles)) * (RADII > 7)
    return 0.55 * enclosed(further(muscle, -2.4))


def _recentred(rays: Rays, surface: Floats, slice_mm: float) -> Rays:
    """Rays from the middle of the surface meet it more squarely than rays from a click."""
    weights = surface[..., None] ** 2
    centroids = 2 / 3 * (rays.points(surface) * weights).sum(axis=1) / weights.sum(axis=1) + rays.centres / 3
    return Rays(blur(centroids, (3 / slice_mm, 0)).astype(float), rays.spacing)
