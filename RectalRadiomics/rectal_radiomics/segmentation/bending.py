"""Bending an expected surface towards the tissue that looks like the outlined tumour.

The bend is a Gaussian process that vanishes on the outlined slices, fitted by ascending its posterior, so a clear edge
also moves the surface beside it, where there may be no edge at all.
"""

import numpy as np

from rectal_radiomics.segmentation.appearance import Appearance
from rectal_radiomics.segmentation.arrays import (
    Field,
    Floats,
    along_axes,
    blur_matrices,
    by_slice,
    probability,
)
from rectal_radiomics.segmentation.scene import Scene

_ROUNDS, _STEPS = 2, 5


def bent_evidence(scene: Scene, appearance: Appearance, outlined: list[int], depth: Field, prior: Field) -> Field:
    """The log odds that the signal adds to ``prior``, which are those of the surface at ``depth`` 0."""
    radius = scene.radius_mm
    heights = np.arange(len(depth)) * scene.spacing[0]
    broad_mm = 6 * np.sqrt(radius / 15)
    broad = [_covariance(heights, outlined, 15), *blur_matrices(depth.shape[1:], broad_mm / scene.pixel_mm)]
    narrow = [_covariance(heights, outlined, 5), *blur_matrices(depth.shape[1:], 2.5 / scene.pixel_mm)]
    around = blur_matrices(depth.shape, np.array([30, 0.4 * radius, 0.4 * radius]) / scene.spacing)

    free = by_slice(~np.isin(np.arange(len(depth)), outlined))
    outside = (1 - free) * ~scene.inside
    near = np.exp(-0.5 * (depth / max(0.6 * radius, 4)) ** 2)
    just_outside = outside * np.exp(-0.5 * (depth / 4) ** 2) * (depth < -1)
    bend, found_inside, found_outside = np.zeros((3, *depth.shape), np.float32)
    for _ in range(_ROUNDS):
        evidence = appearance.evidence(
            (scene.inside + found_inside) * np.maximum(near, 0.3), (outside + found_outside) * near + scene.outside
        )
        # Where the tissue just outside an outline looks like tumour too, looking like tumour proves nothing.
        neighbours = just_outside + found_outside * near + scene.outside + 1e-6
        mimicry = along_axes(neighbours * np.maximum(evidence, 0), around) / along_axes(neighbours, around)
        evidence = scene.decided(evidence - np.clip(evidence, 0, 1.5 * mimicry))
        for _ in range(_STEPS):
            belief = probability(prior + bend + evidence)
            pull = (belief - probability(prior + bend)) * free
            bend += 0.3 * (15 * along_axes(pull, broad) + 6 * along_axes(pull, narrow) - bend)
        found_inside, found_outside = 0.3 * free * belief, 0.3 * free * (1 - belief)
    return bend + evidence


def _covariance(heights: Floats, pinned: list[int], length_mm: float) -> Field:
    """Between slices, for a bend that is known to be about zero on the pinned ones; scaled to average along them."""
    prior = np.exp(-np.abs(np.subtract.outer(heights, heights)) / length_mm)
    among_pinned = prior[np.ix_(pinned, pinned)] + 0.05 * np.eye(len(pinned))
    explained = prior[:, pinned] @ np.linalg.solve(among_pinned, prior[pinned])
    return np.asarray((prior - explained) * np.gradient(heights).mean() / (2 * length_mm), np.float32)
