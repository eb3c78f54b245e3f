"""A tube seen along rays from its centre line, where its surface is one radius for each slice and angle."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from rectal_radiomics.segmentation.arrays import Field, Floats, Mask, interpolated

ANGLES = np.linspace(0, 2 * np.pi, 72, endpoint=False)
STEP_MM = 0.6
DIRECTIONS = np.column_stack([np.sin(ANGLES), np.cos(ANGLES)])


@dataclass(frozen=True)
class Rays:
    """One ray at each of ``ANGLES`` on every slice."""

    centres: Floats
    """For each slice, millimetres along its rows and columns."""
    spacing: Floats
    """Of the rows and columns."""

    def sample(self, stack: NDArray, radii: Floats) -> Field:
        """Values by slice, angle and radius, interpolated linearly. Beyond the image, its edge is repeated."""
        rows = (self.centres[:, 0, None, None] + DIRECTIONS[:, 0, None] * radii) / self.spacing[0]
        columns = (self.centres[:, 1, None, None] + DIRECTIONS[:, 1, None] * radii) / self.spacing[1]
        return interpolated(stack, rows, columns)

    def outermost(self, mask: Mask, reach_mm: float) -> Floats:
        """Where each ray leaves a mask for the last time; 0 where it never meets it."""
        if not mask.any():
            return np.zeros((len(mask), len(ANGLES)))
        radii = np.arange(0, reach_mm, STEP_MM / 2)
        return np.asarray(np.where(self.sample(mask, radii) >= 0.5, radii + STEP_MM / 4, 0).max(axis=2))

    def disobedience(self, radii: Floats, inside: Mask, outside: Mask, *, clearance_mm: float = 0) -> Field:
        """How many millimetres each radius falls short of marks to include, or reaches past marks to leave out."""
        reach = np.arange(0, radii.max() + STEP_MM, STEP_MM)
        least = self.outermost(inside, reach[-1])[..., None]
        barred = (self.sample(outside, reach) > 0.25) & (reach > np.maximum(least, clearance_mm))
        most = np.where(barred, reach - STEP_MM, np.inf).min(axis=2, keepdims=True)
        return np.asarray(np.maximum(least - radii, 0) + np.maximum(radii - most, 0), np.float32)

    def points(self, surface: Floats) -> Floats:
        return self.centres[:, None] + surface[..., None] * DIRECTIONS

    def inside(self, surface: Floats, shape: tuple[int, ...]) -> Mask:
        """The voxels within a surface."""
        mask = np.zeros(shape, bool)
        for plane, centre, radii in zip(mask, self.centres, surface, strict=True):
            low = np.clip((centre - radii.max()) / self.spacing, 0, plane.shape).astype(int)
            high = np.clip((centre + radii.max()) / self.spacing + 2, 0, plane.shape).astype(int)
            y, x = ((np.arange(low[n], high[n]) * self.spacing[n] - centre[n]).astype(np.float32) for n in (0, 1))
            angle = np.arctan2(y[:, None], x) * (len(ANGLES) / (2 * np.pi)) + len(ANGLES)
            limit = np.interp(angle, np.arange(2 * len(ANGLES)), np.tile(radii, 2))
            plane[low[0] : high[0], low[1] : high[1]] = y[:, None] ** 2 + x**2 <= limit**2
        return mask


def further(profiles: Field, mm: float) -> Field:
    """What each ray holds this much further out, or further in where negative."""
    count = profiles.shape[-1]
    return profiles[..., np.clip(np.arange(count) + round(mm / STEP_MM), 0, count - 1)]


def enclosed(per_mm: Field) -> Field:
    """The sum of what lies within each radius."""
    return np.asarray(STEP_MM * np.cumsum(per_mm, axis=-1), np.float32)


def smoothest_path(cost: Field, around_mm: float, along_mm: float) -> Floats:
    """For each slice and angle, the continuous index along the last axis of a smooth surface of low cost.

    Neighbouring rays pass each other their beliefs, so a stretch with no visible edge follows those that have one.
    ``around_mm`` and ``along_mm`` are the usual differences between neighbours within a slice and between slices.
    """
    likelihood = np.exp(np.maximum(cost.min(axis=2, keepdims=True) - cost, -25)).astype(np.float32)
    steps = np.arange(cost.shape[2])
    around, along = (_transitions(steps * STEP_MM, scale) for scale in (around_mm, along_mm))
    forward, backward, upward, downward = np.ones((4, *cost.shape), np.float32)
    count = cost.shape[1]
    for _ in range(3):
        # Taking the root keeps the evidence that circles back through the next slice from being counted twice.
        own = likelihood * (upward * downward) ** 0.6
        for ray in range(-count // 4, count):
            forward[:, (ray + 1) % count] = _passed(own[:, ray] * forward[:, ray], around)
            backward[:, (-ray - 1) % count] = _passed(own[:, -ray] * backward[:, -ray], around)
        belief = own * forward * backward
        own = likelihood * (forward * backward) ** 0.6
        for k in range(1, len(cost)):
            upward[k] = _passed(own[k - 1] * upward[k - 1], along)
            downward[-k - 1] = _passed(own[-k] * downward[-k], along)
    cumulative = np.cumsum(belief / belief.sum(axis=2, keepdims=True), axis=2)
    # The mean of the middle half: finer than a step, and not drawn towards a second candidate as a mean would be.
    middle = np.diff(np.clip(cumulative, 0.25, 0.75), axis=2, prepend=0.25)
    return np.asarray(2 * middle @ steps)


def _transitions(radii: Floats, scale_mm: float) -> Field:
    jumps = np.subtract.outer(radii, radii) / scale_mm
    return np.exp(-np.minimum(2 * np.hypot(jumps, 2) - 4, 20)).astype(np.float32)


def _passed(belief: Field, transitions: Field) -> Field:
    message = (belief / belief.max(axis=1, keepdims=True) + 1e-12) @ transitions
    return np.asarray(np.maximum(message / message.max(axis=1, keepdims=True), 1e-6))
