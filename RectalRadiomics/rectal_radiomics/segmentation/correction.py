"""Correcting a draft by strokes. It changes near them, as far as the tissue looks like theirs, and nowhere else."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

import numpy as np

from rectal_radiomics.imaging.grids import occupied_slices
from rectal_radiomics.imaging.morphology import Parts, touching
from rectal_radiomics.imaging.volume import Volume
from rectal_radiomics.names import REGIONS
from rectal_radiomics.segmentation.appearance import Appearance
from rectal_radiomics.segmentation.arrays import (
    Field,
    Floats,
    Mask,
    along_axes,
    blur_matrices,
    box_around,
    probability,
    signed_depth,
)
from rectal_radiomics.segmentation.completion import complete_regions
from rectal_radiomics.segmentation.marks import Marks, joined
from rectal_radiomics.segmentation.nearby import Nearby
from rectal_radiomics.segmentation.outlines import is_stroke, with_interior
from rectal_radiomics.segmentation.scene import MARKED, Scene, WorkingGrid

REACH_MM = 20.0
"""How far from a stroke the draft may change, but for a piece that the change cuts off."""

_CRUMB = 0.25
"""What is left of a piece under a stroke goes too, if it is less than this share of the largest piece."""


def correct_regions(
    image: Volume,
    draft: Mapping[str, Volume],
    marks: Marks,
    regions: Collection[str],
    other_images: Mapping[str, Volume],
) -> dict[str, Volume]:
    """Every region of the draft, after the marks for ``regions``. One that the draft lacks is completed from them."""
    completed = {}
    lacking = [region for region in regions if region not in draft]
    if lacking:
        completed = complete_regions(image, marks, lacking, other_images).regions
    in_view = {**draft, **completed}
    for kind in (marks.included, marks.excluded):
        for region in kind.keys() & set(regions):
            in_view[region] = joined(in_view.get(region), kind[region])
    near = Nearby(image, in_view, REACH_MM)
    spacing = near.grid.spacing
    found = {region: near.mask(draft.get(region)).copy() for region in REGIONS if region in in_view}
    added = {region: near.mask(marks.included.get(region)) for region in found}
    removed = {region: near.mask(marks.excluded.get(region)) for region in found}

    for region in sorted(regions, key=REGIONS.index):
        claimed = np.any(list(added.values()), axis=0) & ~added[region]
        if region in completed:
            corrected = near.mask(completed[region]).copy()
            if region != "tumour":
                corrected &= ~np.any(list(found.values()), axis=0)
        elif region == "tumour":
            redrawn = _redrawn_slices(found[region], near.mask(marks.drawn.get(region)), spacing)
            strokes = _Strokes(added[region], removed[region], claimed, redrawn)
            corrected = _corrected(found[region], strokes, near, other_images)
        else:
            strokes = _Strokes(added[region], removed[region], claimed | found.get("tumour", False), {})
            corrected = _corrected(found[region], strokes, near, {})
        _hand_over(found, region, corrected, removed, spacing)
    return {region: near.restored(mask) for region, mask in found.items()}


@dataclass(frozen=True)
class _Strokes:
    """One region's marks. It does not spread into what others have ``claimed``, and ``redrawn`` slices are final."""

    added: Mask
    removed: Mask
    claimed: Mask
    redrawn: Mapping[int, Mask]


def _corrected(draft: Mask, strokes: _Strokes, near: Nearby, other_images: Mapping[str, Volume]) -> Mask:
    adding, removing = strokes.added.copy(), strokes.removed.copy()
    inside, outside = strokes.added.copy(), strokes.removed | strokes.claimed
    for k, area in strokes.redrawn.items():
        adding[k], removing[k] = area & ~draft[k], draft[k] & ~area
        inside[k], outside[k] = area, ~area
    corrected = draft.copy()
    if removing.any():
        corrected &= ~_spread(near, other_images, removing, ~draft, inside)
    if adding.any():
        corrected |= _spread(near, other_images, adding, draft, outside)
    corrected = _without_crumbs(corrected, touching(draft, removing), strokes.added)
    for k, area in strokes.redrawn.items():
        corrected[k] = area
    return corrected & ~strokes.removed | strokes.added


def _redrawn_slices(draft: Mask, drawn: Mask, spacing: Floats) -> dict[int, Mask]:
    """The outlines among the tumour's marks. A slight mark that reaches beyond the draft only adds to it."""
    redrawn = {}
    for k in occupied_slices(drawn):
        area = with_interior(drawn[k], spacing[1:])
        if not (is_stroke(area, draft[k].sum(), spacing[1:]) and (area & ~draft[k]).any()):
            redrawn[k] = area
    return redrawn


def _spread(near: Nearby, others: Mapping[str, Volume], strokes: Mask, side: Mask, barred: Mask) -> Mask:
    """The strokes, and the voxels around them that join their ``side`` of the draft's edge."""
    spacing = near.grid.spacing
    box = box_around(strokes, REACH_MM / spacing)
    grid = WorkingGrid(strokes[box].shape, spacing)
    scene = grid.scene(near.images(others, strokes, box), strokes[box], barred[box])
    joins = grid.restored(_log_odds(scene, grid.mask(side[box]))) > 0
    spread = np.zeros_like(strokes)
    spread[box] = touching(joins & ~side[box] & ~barred[box] | strokes[box], strokes[box])
    return spread


def _log_odds(scene: Scene, side: Mask) -> Field:
    distance = -signed_depth(scene.inside, scene.spacing)
    beyond_edge = np.minimum(-signed_depth(side, scene.spacing), REACH_MM)
    # A stroke far beyond the edge shows a large error, and one beside it a small one.
    error_mm = float(np.clip(np.percentile(beyond_edge[scene.inside], 90), 1, 10))
    prior = np.minimum((0.7 * error_mm + 1 - distance) / 4, 1)
    prior -= np.maximum(beyond_edge - error_mm, 0) / 3
    prior[distance > REACH_MM] = -MARKED

    appearance = Appearance(scene.images, scene.pixel_mm, scene.inside)
    neighbours = blur_matrices(side.shape, np.array([2.5, 2, 2]) / scene.spacing)
    strokes = scene.inside.astype(np.float32)
    belief = probability(4 * prior) * ~side
    for _ in range(3):
        examples = strokes + belief * (strokes.sum() / max(belief.sum(), 1))
        evidence = appearance.evidence(examples, (1 - belief) * ~side + scene.outside)
        evidence = scene.decided(evidence + prior)
        for _ in range(4):
            log_odds = evidence + 2.5 * (2 * along_axes(belief + np.float32(0.8) * side, neighbours) - 1)
            belief = probability(log_odds) * ~side
    return scene.smoothed(log_odds)


def _without_crumbs(region: Mask, struck: Mask, kept: Mask) -> Mask:
    """``struck`` is the pieces of the draft that a stroke took something from."""
    if not region.any() or not struck.any():
        return region
    parts = Parts(region)
    crumbs = parts.sizes < _CRUMB * parts.sizes.max()
    return region & ~parts.mask(crumbs & parts.holding(struck) & ~parts.holding(kept))


def _hand_over(found: dict[str, Mask], region: str, after: Mask, removed: Mapping[str, Mask], spacing: Floats) -> None:
    """Put a corrected region in. Each voxel that it lost joins its nearest neighbour: another region, or none."""
    before = found.pop(region)
    lost = before & ~after
    for other in found.values():
        other &= ~(after & ~before)
    if found and lost.any():
        box = box_around(lost, 5 / spacing)
        unclaimed = ~np.any([before[box], *(other[box] for other in found.values())], axis=0)
        sides = [unclaimed, *(other[box] for other in found.values())]
        nearest = np.argmax([signed_depth(side, spacing) for side in sides], axis=0)
        for number, name in enumerate(found, 1):
            found[name][box] |= lost[box] & (nearest == number) & ~removed[name][box]
    found[region] = after
