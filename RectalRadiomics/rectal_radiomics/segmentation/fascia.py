"""The mesorectal fascia on T2w: where the fat around the rectum ends, near what its outlines suggest."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np

from rectal_radiomics.imaging.grids import occupied_slices
from rectal_radiomics.imaging.morphology import filled
from rectal_radiomics.segmentation.arrays import Field, Floats, Mask, ramp, signed_depth
from rectal_radiomics.segmentation.rays import ANGLES, STEP_MM, Rays, enclosed, further, smoothest_path
from rectal_radiomics.segmentation.shape_prior import spline_weights

SMALLEST_MM = 18.0
"""A mark narrower than this cannot surround a rectum."""
OFFSETS = np.arange(-22, 23) * STEP_MM
"""How far the image may move the fascia from where its outlines put it."""

_REACH_MM = 100


@dataclass(frozen=True)
class Outline:
    """The fascia on one slice: the ``area`` within it, and its ``radii`` along each ray from its ``centre``."""

    kind: Literal["line", "disc", "ring"]
    """A line along the fascia, everything inside it filled, or the fat alone."""
    area: Mask
    centre: Floats
    radii: Floats


def fascia_outlines(marks: Mask, tumour: Mask, spacing: Floats) -> dict[int, Outline]:
    """The slices whose marks go most of the way round. The other marks are strokes."""
    found = {k: _outline(marks[k], tumour[k], spacing) for k in occupied_slices(marks)}
    return {k: outline for k, outline in found.items() if outline}


def _outline(mark: Mask, tumour: Mask, spacing: Floats) -> Outline | None:
    points = np.argwhere(mark) * spacing
    if np.ptp(points, axis=0).min() < SMALLEST_MM:
        return None
    rays = Rays((points.min(axis=0) + points.max(axis=0))[None] / 2, spacing)
    reach = np.arange(0, _REACH_MM, STEP_MM / 2)
    # A ray can slip between the corners of a line one pixel wide, so a touch is enough.
    samples = rays.sample(mark[None], reach)[0]
    met = (samples > 0.2).any(axis=1)
    radii = np.where(samples >= np.minimum(0.5, samples.max(axis=1, keepdims=True)), reach, 0).max(axis=1)
    met &= radii > 0.3 * radii[met].max(initial=0)
    if met.mean() < 0.6 or np.median(radii[met]) < SMALLEST_MM / 2:
        return None
    radii = np.interp(ANGLES, ANGLES[met], radii[met], period=2 * np.pi)
    area = filled(mark)
    if not area[tuple(np.rint(rays.centres[0] / spacing).astype(int))] or met.mean() < 0.95:
        area = filled(mark | rays.inside(radii[None], (1, *mark.shape))[0])

    thickness = samples[met].sum(axis=1) * STEP_MM / 2
    if np.percentile(thickness, 85) < 6:
        return Outline("line", area, rays.centres[0], radii - max(np.median(thickness) - spacing.max(), 0) / 2)
    if signed_depth(area & ~mark & ~tumour, spacing).max() > 4:
        return Outline("ring", area, rays.centres[0], radii)
    return Outline("disc", area, rays.centres[0], radii)


def find_fascia(
    signal: Field, spacing: Floats, outlines: Mapping[int, Outline], bowel: Mask, inside: Mask, outside: Mask
) -> Mask:
    """All that lies within the fascia, on slices that run from the first outline to the last."""
    knots, slices = sorted(outlines), np.arange(len(signal))
    along = spline_weights(slices, knots)
    rays = Rays(along @ np.array([outlines[k].centre for k in knots]), spacing[1:])
    drawn = np.array([outlines[k].radii for k in knots])
    expected = np.clip(along @ drawn, 0.9 * drawn.min(axis=0), 1.3 * drawn.max(axis=0))
    radii = np.maximum(expected[..., None] + OFFSETS, 0)

    # The fascia is a thin dark line, or lies on muscle or an organ. Either way the signal falls from that of fat.
    profiles = rays.sample(signal, radii)
    inner = np.minimum(0.3 * further(profiles, -0.6) + 0.7 * further(profiles, -1.8), 1.1)
    fall = inner - np.minimum(further(profiles, 0.6), further(profiles, 1.2))
    edge = np.tanh(np.maximum(fall, 0) / 0.3) * ramp(inner, 0.35, 0.6)
    wall = rays.outermost(bowel, _REACH_MM)[..., None]
    not_fat = (1 - ramp(profiles, 0.3, 0.6)) * (radii > wall + 1.5)
    doubt_mm = 1.5 + 0.2 * spacing[0] * np.abs(np.subtract.outer(slices, knots)).min(axis=1)[:, None, None]

    cost = -2.5 * edge + 0.3 * enclosed(not_fat) + 0.15 * (OFFSETS / doubt_mm) ** 2
    cost += np.maximum(wall - radii, 0) + 3 * rays.disobedience(radii, inside, outside, clearance_mm=SMALLEST_MM / 2)
    surface = expected + OFFSETS[0] + STEP_MM * smoothest_path(cost, 0.6, 0.9 * np.sqrt(spacing[0]))
    within = rays.inside(surface, signal.shape)
    for k in knots:
        within[k] = outlines[k].area
    return within
