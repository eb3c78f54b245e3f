"""The tumour between its outlines: the shape that they suggest, moved to where the image shows it."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from rectal_radiomics.imaging.grids import occupied_slices
from rectal_radiomics.segmentation.appearance import Appearance
from rectal_radiomics.segmentation.arrays import Field, Floats, Mask, blur, by_slice, probability, ramp, signed_depth
from rectal_radiomics.segmentation.bending import bent_evidence
from rectal_radiomics.segmentation.outlines import thickness_mm
from rectal_radiomics.segmentation.scene import MARKED, Scene
from rectal_radiomics.segmentation.settings import Settings
from rectal_radiomics.segmentation.shape_prior import expected_depth
from rectal_radiomics.segmentation.tracking import tracked_shift
from rectal_radiomics.segmentation.turning import walls_between

THIN_MM = 10.0
"""The tumour does not go on past an outermost outline as thin as this: the healthy wall there looks much the same."""
TIP = 0.3
"""Nor past one with less than this share of the largest outline's area, or twice that if the other end is a tip."""

_BESIDE_WALL_MM = 3.0
"""How far the signal may take a crescent beyond its expected wall, which keeps the lumen out."""
_RIM_MM = 4.0


@dataclass(frozen=True)
class Estimate:
    """The log odds that each voxel is tumour, and for each slice about how many of its pixels may be wrong."""

    log_odds: Field
    doubt: Floats


def between_outlines(scene: Scene, outlined: list[int], settings: Settings) -> Estimate:
    """Marks on the slices that are not ``outlined`` are seeds. The outermost marks say where the tumour ends."""
    slices = np.arange(len(scene.inside))
    marked = occupied_slices(scene.inside)
    knots = {k: scene.inside[k] for k in sorted({*outlined, marked[0], marked[-1]})}
    gap_mm = np.abs(np.subtract.outer(slices, list(knots))).min(axis=1) * scene.spacing[0]
    beyond_mm = np.where((slices < marked[0]) | (slices > marked[-1]), gap_mm, 0)

    shape = expected_depth(knots, len(slices), scene.pixel_mm, settings.roundness)
    appearance = Appearance(scene.images, scene.pixel_mm, scene.inside)
    evidence, trust = _learnt_from_outlines(scene, appearance, outlined, shape)
    walls = walls_between(knots, evidence, scene.spacing)
    for k, wall in walls.items():
        shape[k] = signed_depth(wall, scene.pixel_mm)

    depth = shape + settings.tracking * tracked_shift(scene.images[0], shape, knots, scene.pixel_mm)
    depth -= by_slice(3 * (beyond_mm > 0) + 0.3 * beyond_mm)  # Out there, only the image can keep the tumour going.
    depth, near_strokes = _loosened(depth, scene, knots)
    leeway_mm = 0.8 + 0.6 * np.minimum(gap_mm / scene.radius_mm, 1.5) + 0.4 * beyond_mm
    prior = depth / by_slice(np.sqrt(scene.radius_mm / 15) * leeway_mm)
    weight = np.maximum(max(trust, settings.least_trust), near_strokes)
    log_odds = prior + weight * bent_evidence(scene, appearance, outlined, depth, prior)

    # The longer the way between outlines, the less a single slice's detail is worth.
    along = np.diff(list(knots)).max(initial=0) / 12 * (not walls)
    log_odds = scene.smoothed(blur(log_odds, (along, 0, 0)))
    for k in walls:
        log_odds[k] = np.minimum(log_odds[k], depth[k] + _BESIDE_WALL_MM + MARKED * (near_strokes[k] > 0.5))
    log_odds[_past_ends(scene, marked)] = -MARKED

    belief = probability(log_odds)
    undecided = (belief * (1 - belief)).sum(axis=(1, 2))
    moved = ((log_odds > 0) != (shape > 0)).sum(axis=(1, 2))
    return Estimate(log_odds, undecided + moved)


def _learnt_from_outlines(
    scene: Scene, appearance: Appearance, outlined: list[int], depth: Field
) -> tuple[Field, float]:
    """The signal's evidence, and from 0 to 1 how well it finds the outlines' own edges."""
    on_outline = np.isin(np.arange(len(depth)), outlined)[:, None, None]
    surroundings = np.exp(-0.5 * (depth / (1.5 * _RIM_MM)) ** 2)
    surroundings[scene.inside | ~on_outline] = 0
    evidence = appearance.evidence(scene.inside.astype(np.float32), np.maximum(surroundings, scene.outside))
    rim = on_outline & (np.abs(depth) < max(_RIM_MM, scene.pixel_mm))
    if not rim.any():
        return evidence, 0.0
    agreement = np.mean((evidence[rim] > 0) == scene.inside[rim])
    return evidence, float(ramp(np.asarray(agreement), 0.75, 0.92))


def _loosened(depth: Field, scene: Scene, knots: Mapping[int, Mask]) -> tuple[Field, Field]:
    """Around a correcting stroke the expected shape was wrong, so it gives way. Also, how near to one each voxel is."""
    outlined = list(knots)
    strokes = scene.inside.copy()
    strokes[outlined] = False
    within_seed = signed_depth(strokes, scene.spacing)
    within_exclusion = signed_depth(scene.outside, scene.spacing)
    loosened = np.clip(depth, (4 + within_seed) / 3, (-3 - within_exclusion) / 2)
    loosened[outlined] = depth[outlined]
    return loosened, ramp(np.maximum(within_seed, within_exclusion), -15, -5)


def _past_ends(scene: Scene, marked: list[int]) -> Mask:
    """The slices beyond an outermost mark that is the tumour's end."""
    slices = np.arange(len(scene.inside))
    areas = scene.inside.sum(axis=(1, 2))
    shares = areas / areas.max()
    largest_end = TIP
    if min(shares[marked[0]], shares[marked[-1]]) < TIP / 2:  # A reader who found one tip looked for the other.
        largest_end = 2 * TIP
    past = np.zeros(len(slices), bool)
    for end, beyond in ((marked[0], slices < marked[0]), (marked[-1], slices > marked[-1])):
        if shares[end] < largest_end or thickness_mm(scene.inside[end], scene.spacing[1:]) < THIN_MM:
            past |= beyond
    return past
