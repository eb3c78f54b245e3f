"""Growing a region from seeds, which lie somewhere inside it and say nothing of its edge."""

import numpy as np

from rectal_radiomics.segmentation.appearance import Appearance
from rectal_radiomics.segmentation.arrays import Field, along_axes, blur_matrices, probability, ramp, signed_depth
from rectal_radiomics.segmentation.scene import Scene

_NEIGHBOURHOOD_MM = np.array([3, 2.5, 2.5])


def around_seeds(scene: Scene) -> Field:
    """Log odds that spread through tissue like the seeds', but not along layers as thin as the bowel wall."""
    distance = -signed_depth(scene.inside, scene.spacing)
    reluctance = _reluctance(scene, distance)
    surroundings = np.exp(-0.5 * (distance / 15) ** 2) * (distance > 3)
    neighbours = blur_matrices(distance.shape, _NEIGHBOURHOOD_MM / scene.spacing)
    appearance = Appearance(scene.images, scene.pixel_mm, scene.inside)

    seeds = examples = scene.inside.astype(np.float32)
    belief = ((distance < 4) & ~scene.outside).astype(np.float32)
    for _ in range(4):
        evidence = appearance.evidence(examples, surroundings * (1 - belief) + 5 * scene.outside.astype(np.float32))
        evidence = scene.decided(evidence - reluctance)
        for _ in range(6):
            log_odds = evidence + 3 * (2 * along_axes(belief, neighbours) - 1)
            belief = probability(log_odds)
        examples = seeds + belief * (2 * seeds.sum() / belief.sum())
    return scene.smoothed(log_odds) + 0.5  # seeds show nothing of the mixed voxels at the edge


def _reluctance(scene: Scene, distance: Field) -> Field:
    """The log odds against each voxel before the image is consulted."""
    span = float(np.linalg.norm(np.ptp(np.argwhere(scene.inside), axis=0) * scene.spacing))
    # Long strokes show how far the tumour goes. A click or two leaves that to the image.
    sparseness = float(np.clip(np.log(110 / (scene.inside.sum() * scene.pixel_mm**2)), 0, 1.7))
    free_mm = min(max(0.15 * span, 4) + 5 * sparseness, 14)
    far_from_seeds = np.maximum(distance - free_mm, 0) / 10
    nearer_to_exclusion = ramp(distance + signed_depth(scene.outside, scene.spacing), 0, 4)
    return np.asarray(far_from_seeds + 1.5 * nearer_to_exclusion - 0.4 - 0.45 * sparseness, np.float32)
