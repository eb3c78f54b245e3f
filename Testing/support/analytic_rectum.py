"""A round rectum in a round mesorectum, with a sector of tumour: every measurement is known exactly."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.transform import Rotation

from rectal_radiomics.imaging.volume import Grid, Volume


@dataclass(frozen=True)
class AnalyticRectum:
    wall: float = 15
    fascia: float = 30
    depth: float = 6
    length: float = 30
    share: float = 0.3
    clock: float = 4
    tilt: float = 0
    """Degrees between the slices and the rectum's cross-section."""
    lean: float = 0
    """Degrees between the rectum and the body's axis."""
    bend: float = np.inf
    """The radius of the rectum's curve."""
    spacing: tuple = (3, 0.6, 0.6)
    shift: float = 0.13
    rounded: bool = False
    """Whether the tumour tapers towards its ends, as real ones do."""

    def regions(self, overlapping=False):
        shape = tuple(2 * int(half / step) for half, step in zip((39, 80, 36), self.spacing, strict=True))
        turn = Rotation.from_euler("x", self.tilt + self.lean, degrees=True).as_matrix()
        affine = np.eye(4)
        affine[:3, :3] = turn[:, ::-1] * self.spacing
        affine[:3, 3] = self.shift - affine[:3, :3] @ (np.array(shape) - 1) / 2
        grid = Grid(shape, affine)
        upright = Rotation.from_euler("x", self.lean, degrees=True).as_matrix()
        left, back, up = np.moveaxis(grid.to_patient(np.moveaxis(np.indices(shape), 0, -1)) @ upright, -1, 0)
        if np.isfinite(self.bend):
            back, up = np.hypot(back + self.bend, up) - self.bend, self.bend * np.arctan2(up, back + self.bend)
        radius = np.hypot(left, back)
        off_centre = np.abs(np.angle(np.exp(1j * (np.arctan2(left, -back) - self.clock * np.pi / 6))))
        tumour = (radius > self.wall - 8) & (radius < self.wall + self.depth) & (np.abs(up) < self.length / 2)
        tumour &= off_centre <= self.share * np.pi
        if self.rounded:
            across = (2 * radius - 2 * self.wall + 8 - self.depth) / (8 + self.depth)
            tumour &= (off_centre / self.share / np.pi) ** 2 + (2 * up / self.length) ** 2 + across**2 < 1
        rectum = radius < self.wall
        masks = {"tumour": tumour, "mesorectum": (radius < self.fascia) & ~rectum & ~tumour, "rectum": rectum}
        if not overlapping:
            masks["rectum"] = rectum & ~tumour
        return {name: Volume(mask, grid) for name, mask in masks.items()}

    def errors_mm(self, values):
        """Angles count as distances along the wall."""
        round_the_wall = 2 * np.pi * self.wall
        return {
            "fascia_distance": values["fascia_distance"] - max(self.fascia - self.wall - self.depth, 0),
            "depth_beyond_wall": values["depth_beyond_wall"] - max(self.depth, 0),
            "length_along_rectum": values["length_along_rectum"] - self.length,
            "circumference": (values["circumference"] / 100 - self.share) * round_the_wall,
            "clock_position": ((values["clock_position"] - self.clock + 6) % 12 - 6) / 12 * round_the_wall,
        }
