"""Weighing the image against what the marks suggest. Both methods return the log odds that each voxel is tumour."""

from dataclasses import dataclass

import numpy as np

from rectal_radiomics.segmentation.appearance import Appearance
from rectal_radiomics.segmentation.arrays import (
    Field,
    Floats,
    Mask,
    along_axes,
    blur,
    blur_matrices,
    marked_slices,
    probability,
    ramp,
    signed_depth,
)
from rectal_radiomics.segmentation.shape_prior import expected_depth

_MARKED = 20.0
"""The log odds of a voxel that the user has decided."""
_TIP = 0.3
"""An outermost mark with less than this share of the largest one's area is the tumour's end."""


@dataclass(frozen=True)
class Scene:
    """The images and marks around a tumour, with square pixels."""

    images: list[Field]
    spacing: Floats
    inside: Mask
    outside: Mask

    def decided(self, evidence: Field) -> Field:
        evidence[self.inside], evidence[self.outside] = _MARKED, -_MARKED
        return evidence

    def smoothed(self, log_odds: Field) -> Field:
        return blur(log_odds, (0, *(0.8 / self.spacing[1:])))


def between_outlines(scene: Scene, outlined: list[int]) -> Field:
    """Bend the expected shape towards the image.

    The bend is a Gaussian process that vanishes on the outlined slices, fitted by ascending its posterior, so a clear
    edge also moves the surface beside it, where there may be no edge at all.
    """
    slice_mm, step_mm, _ = scene.spacing.tolist()
    slices = np.arange(len(scene.inside))
    marked = marked_slices(scene.inside)
    knots = {k: scene.inside[k] for k in (*outlined, marked[0], marked[-1])}
    areas = scene.inside.sum(axis=(1, 2))
    radius = float(np.sqrt(areas.max() / np.pi)) * step_mm
    size = np.sqrt(radius / 15)

    # Past the outermost marks, only the image can keep the tumour going.
    beyond = np.maximum(np.maximum(marked[0] - slices, slices - marked[-1]), 0) * slice_mm
    gap = np.abs(np.subtract.outer(slices, list(knots))).min(axis=1) * slice_mm
    depth = expected_depth(knots, len(slices), step_mm) - _by_slice(3 * (beyond > 0) + 0.3 * beyond)
    depth = _loosened(depth, scene, list(knots))
    prior = depth / _by_slice(size * (0.8 + 0.6 * np.minimum(gap / radius, 1.5) + 0.4 * beyond))
    broad = [_covariance(slices * slice_mm, outlined, 15), *blur_matrices(depth.shape[1:], 6 * size / step_mm)]
    narrow = [_covariance(slices * slice_mm, outlined, 5), *blur_matrices(depth.shape[1:], 2.5 / step_mm)]

    free = _by_slice(~np.isin(slices, outlined))
    near, close = (np.exp(-0.5 * (depth / width) ** 2) for width in (max(0.6 * radius, 4), 4))
    outside = (1 - free) * ~scene.inside
    around = blur_matrices(depth.shape, np.array([30, 0.4 * radius, 0.4 * radius]) / scene.spacing)
    appearance = Appearance(scene.images, step_mm, scene.inside)
    bend, found_inside, found_outside = np.zeros((3, *depth.shape), np.float32)
    for _ in range(3):
        evidence = appearance.evidence(
            (scene.inside + found_inside) * np.maximum(near, 0.3), (outside + found_outside) * near + scene.outside
        )
        # Where the tissue just outside an outline looks like tumour too, looking like tumour proves nothing.
        neighbours = outside * close * (depth < -1) + found_outside * near + scene.outside + 1e-6
        mimicry = along_axes(neighbours * np.maximum(evidence, 0), around) / along_axes(neighbours, around)
        evidence = scene.decided(evidence - np.clip(evidence, 0, 1.5 * mimicry))
        for _ in range(4):
            belief = probability(prior + bend + evidence)
            pull = (belief - probability(prior + bend)) * free
            bend += 0.3 * (15 * along_axes(pull, broad) + 6 * along_axes(pull, narrow) - bend)
        found_inside, found_outside = 0.3 * free * belief, 0.3 * free * (1 - belief)
    log_odds = scene.smoothed(prior + bend + evidence)
    for end, past in ((marked[0], slices < marked[0]), (marked[-1], slices > marked[-1])):
        if areas[end] < _TIP * areas.max():
            log_odds[past] = -_MARKED
    return log_odds


def around_strokes(scene: Scene) -> Field:
    """Spread from the strokes through tissue that looks like them, but not along layers as thin as the bowel wall."""
    distance = -signed_depth(scene.inside, scene.spacing)
    span = float(np.linalg.norm(np.ptp(np.argwhere(scene.inside), axis=0) * scene.spacing))
    # Long strokes show how far the tumour goes. A click or two leaves that to the image.
    sparseness = float(np.clip(np.log(110 / (scene.inside.sum() * scene.spacing[1] ** 2)), 0, 1.7))
    reluctance = np.maximum(distance - min(max(0.15 * span, 4) + 5 * sparseness, 14), 0) / 10 - 0.4 - 0.45 * sparseness
    reluctance += 1.5 * ramp(distance + signed_depth(scene.outside, scene.spacing), 0, 4)  # nearer to a "not this"
    surroundings = np.exp(-0.5 * (distance / 15) ** 2) * (distance > 3)
    neighbours = blur_matrices(distance.shape, np.array([3, 2.5, 2.5]) / scene.spacing)
    appearance = Appearance(scene.images, float(scene.spacing[1]), scene.inside)

    strokes = examples = scene.inside.astype(np.float32)
    belief = ((distance < 4) & ~scene.outside).astype(np.float32)
    for _ in range(4):
        evidence = appearance.evidence(examples, surroundings * (1 - belief) + 5 * scene.outside.astype(np.float32))
        evidence = scene.decided(evidence - reluctance)
        for _ in range(6):
            log_odds = evidence + 3 * (2 * along_axes(belief, neighbours) - 1)
            belief = probability(log_odds)
        examples = strokes + belief * (2 * strokes.sum() / belief.sum())
    return scene.smoothed(log_odds) + 0.5  # strokes show nothing of the mixed voxels at the edge


def _loosened(depth: Field, scene: Scene, knots: list[int]) -> Field:
    """Around a correcting mark the expected shape was wrong, so it gives way to the image."""
    strokes = scene.inside.copy()
    strokes[knots] = False
    loosened = np.maximum(depth, (4 + signed_depth(strokes, scene.spacing)) / 3)
    loosened = np.minimum(loosened, (-3 - signed_depth(scene.outside, scene.spacing)) / 2)
    loosened[knots] = depth[knots]
    return loosened


def _by_slice(values: np.ndarray) -> Field:
    return values.astype(np.float32)[:, None, None]


def _covariance(heights: Floats, pinned: list[int], length_mm: float) -> Field:
    """Between slices, for a bend that is known to be about zero on the pinned ones; scaled to average along them."""
    prior = np.exp(-np.abs(np.subtract.outer(heights, heights)) / length_mm)
    explained = prior[:, pinned] @ np.linalg.solve(
        prior[np.ix_(pinned, pinned)] + 0.05 * np.eye(len(pinned)), prior[pinned]
    )
    return np.asarray((prior - explained) * np.gradient(heights).mean() / (2 * length_mm), np.float32)
