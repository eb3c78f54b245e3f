"""A tumour of the wall between its outlines, as it turns, closes into a ring or opens.

Blending two crescents pixel by pixel fills the lumen, or leaves nothing where they have turned apart. Blending their
arcs and radii keeps a wall, and the image then says where on it the horns are.
"""

from collections.abc import Mapping
from dataclasses import replace
from itertools import pairwise

import numpy as np

from rectal_radiomics.segmentation.arrays import Field, Floats, Mask, interpolated
from rectal_radiomics.segmentation.crescents import (
    ANGLE_STEP,
    ANGLES,
    WIDEST_LUMEN_MM,
    Crescent,
    clearance,
    lumen_centre,
    seen_from,
    wrapped,
)

_STIFFNESS = 1.5
"""The evidence that it takes to move a horn, 1 mm from an outline. It falls with the root of that distance."""
_SHORTEST_ARC = 0.2


def walls_between(outlines: Mapping[int, Mask], evidence: Field, spacing: Floats) -> dict[int, Mask]:
    """The tumour on each slice that lies between two outlines, of which one at least curves around a lumen."""
    pixel_mm = float(spacing[1])
    centres = {k: lumen_centre(outline, pixel_mm) for k, outline in outlines.items()}
    walls = {}
    for low, high in pairwise(sorted(outlines)):
        small, large = sorted((low, high), key=lambda k: outlines[k].sum())
        ratio = outlines[small].sum() / outlines[large].sum()
        lumens = [centre for centre in (centres[small], centres[large]) if centre is not None]
        # A sliver at the tip of a bulky tumour may be curved by chance.
        if not lumens or (centres[large] is None and ratio < 0.3):
            continue
        if (
            max(clearance(lumens[0], outlines[small]), clearance(lumens[-1], outlines[large]))
            > WIDEST_LUMEN_MM / pixel_mm
        ):
            continue
        facing = seen_from(lumens[-1], outlines[large], 0.0).facing
        smaller = seen_from(lumens[0], outlines[small], facing)
        larger = seen_from(lumens[-1], outlines[large], smaller.facing)
        neutral, trust = _calibration({small: smaller, large: larger}, evidence, pixel_mm)
        for k in range(low + 1, high):
            share = (k - small) / (large - small)
            size_share = 1 - (1 - share) ** (1 + 0.7 * (1 - ratio))  # A tumour widens fastest near its tip.
            expected = _blended(smaller, larger, share, size_share)
            support = trust * (_support(expected, evidence[k], pixel_mm) - neutral)
            gap_mm = min(k - low, high - k) * spacing[0]
            walls[k] = _with_horns_fitted(expected, support, _STIFFNESS / np.sqrt(gap_mm)).mask(evidence.shape[1:])
    return walls


def _blended(first: Crescent, second: Crescent, share: float, size_share: float) -> Crescent:
    """The crescent ``share`` of the way from one to the other, which turns by the shorter way."""
    middle = _mix(first.inner + first.outer, second.inner + second.outer, share) / 2
    thickness = _mix(first.outer - first.inner, second.outer - second.inner, size_share)
    return Crescent(
        centre=_mix(first.centre, second.centre, share),
        facing=first.facing + share * float(wrapped(second.facing - first.facing)),
        half_arc=first.half_arc + size_share * (second.half_arc - first.half_arc),
        inner=middle - thickness / 2,
        outer=middle + thickness / 2,
    )


def _mix(first: Floats, second: Floats, share: float) -> Floats:
    return first + share * (second - first)


def _calibration(outlined: Mapping[int, Crescent], evidence: Field, pixel_mm: float) -> tuple[float, float]:
    """The support halfway between that of tumour and of healthy wall, and from 0 to 1 how far apart those are."""
    tumour: list[float] = []
    healthy: list[float] = []
    for k, crescent in outlined.items():
        support = _support(crescent, evidence[k], pixel_mm)
        past_horn = np.abs(ANGLES) - crescent.half_arc
        tumour.extend(support[past_horn <= 0])
        healthy.extend(support[(past_horn > 0.1) & (past_horn < 1)])
    if not tumour or not healthy:
        return 0.0, 0.0
    weakest, strongest = float(np.percentile(tumour, 25)), float(np.percentile(healthy, 75))
    return (weakest + strongest) / 2, float(np.clip((weakest - strongest) / 2, 0, 1))


def _support(crescent: Crescent, evidence: Field, pixel_mm: float) -> Floats:
    """The evidence across the wall at each angle from its middle, allowing for a wall that lies a little off."""
    inner, outer = crescent.radii_at(ANGLES / crescent.half_arc)
    across = np.linspace(inner, outer, 7, axis=1)[:, 1:-1]
    angles = crescent.facing + ANGLES[:, None]
    means = []
    for offset_mm in (-1.2, 0, 1.2):
        radii = across + offset_mm / pixel_mm
        rows = crescent.centre[0] + radii * np.sin(angles)
        columns = crescent.centre[1] + radii * np.cos(angles)
        means.append(interpolated(evidence[None], rows, columns)[0].mean(axis=1))
    return np.asarray(np.max(means, axis=0))


def _with_horns_fitted(crescent: Crescent, support: Floats, stiffness: float) -> Crescent:
    """Every pair of horns is tried, on three laps of the circle so that an arc may cross the seam."""
    laps = np.concatenate([ANGLES - 2 * np.pi, ANGLES, ANGLES + 2 * np.pi])
    total = np.cumsum(np.tile(support, 3)) * ANGLE_STEP
    start = -total - stiffness * np.abs(laps + crescent.half_arc)
    end = total - stiffness * np.abs(laps - crescent.half_arc)
    arcs = laps - laps[:, None]
    scores = np.where((arcs > _SHORTEST_ARC) & (arcs < 2 * np.pi + 1e-6), start[:, None] + end, -np.inf)
    first, last = np.unravel_index(scores.argmax(), scores.shape)
    return replace(crescent, facing=crescent.facing + (laps[first] + laps[last]) / 2, half_arc=arcs[first, last] / 2)
