"""Painting tissues onto an image's own voxels, so that no sequence is a resampled copy of another.

Shapes are placed in the body's frame: millimetres to the left (x), back (y) and head (z) from the middle of the rectum.
"""

from dataclasses import dataclass
from functools import cache
from itertools import product

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import fft

from rectal_radiomics.imaging.grids import Box
from rectal_radiomics.imaging.volume import Grid
from rectal_radiomics.phantom.tissues import Contrast, Tissue

Field = NDArray[np.floating]

_LATTICE = (32, 128, 128)
_LATTICE_MM = (2.5, 0.7, 0.7)
_WARP_MM = 1.6


def smooth_noise(rng: np.random.Generator, shape: tuple[int, ...], sigmas: tuple[float, ...]) -> Field:
    """Periodic Gaussian noise of unit variance, blurred by ``sigmas`` samples."""
    frequencies = np.meshgrid(*map(fft.fftfreq, shape[:-1]), fft.rfftfreq(shape[-1]), indexing="ij", sparse=True)
    spectrum = fft.rfftn(rng.standard_normal(shape, dtype=np.float32))
    for frequency, sigma in zip(frequencies, sigmas, strict=True):
        spectrum *= np.exp(-2 * (np.pi * sigma * frequency) ** 2)
    spectrum.flat[0] = 0
    noise = fft.irfftn(spectrum, shape)
    return np.asarray(noise / noise.std(), dtype=np.float32)


@cache
def _textures() -> dict[str, Field]:
    """Tiles of texture that all patients share; each patient reads them from another starting point."""
    rng = np.random.default_rng(0)
    fine = smooth_noise(rng, _LATTICE, (0.6, 1.2, 1.2))
    coarse = smooth_noise(rng, _LATTICE, (1.2, 3.4, 3.4))
    medium = smooth_noise(rng, _LATTICE, (1.0, 2.0, 2.0))
    septa = np.exp(-((smooth_noise(rng, _LATTICE, (2.5, 7, 4.5)) / 0.17) ** 2)) * np.clip(0.5 + 0.4 * coarse, 0, 1)
    vessels = np.clip(0.9 * (smooth_noise(rng, _LATTICE, (2.0, 1.8, 1.6)) - 2.0), 0, 1)
    fibres = smooth_noise(rng, _LATTICE, (1.5, 0.9, 6))
    return {
        "fine": fine,
        "coarse": coarse,
        "septa": septa,
        "vessels": vessels,
        "fat": np.clip(0.36 * septa + 0.7 * vessels + 0.03 * fine + 0.035 * coarse, -0.1, 1),
        "muscle": 0.13 * np.logaddexp(0, 2.5 * (fibres - 1.0 + 0.4 * coarse)) / 2.5 + 0.015 * fine,
        "marrow": 0.22 + 0.09 * fine + 0.04 * medium + 0.05 * coarse,
        "mottle": np.clip(0.36 + 0.12 * fine + 0.15 * medium + 0.08 * coarse, -0.2, 1),
        "tubules": 0.15 + 0.6 * np.exp(-2.5 * medium**2) + 0.05 * fine,
        "plexus": np.clip(0.1 + 0.15 * fine + 0.17 * medium + 0.08 * coarse, 0, 1),
    }


@dataclass(frozen=True)
class Body:
    """What makes one patient's shapes and textures unlike another's, and stays the same between scans."""

    warp_phases: tuple[float, ...]
    texture_start: tuple[float, ...]

    @classmethod
    def draw(cls, rng: np.random.Generator) -> "Body":
        return cls(tuple(rng.uniform(0, 2 * np.pi, 4).tolist()), tuple(rng.uniform(300, 400, 3).tolist()))


class Canvas:
    """The frames of one sequence. ``grid`` maps its voxels to the body's frame."""

    def __init__(self, grid: Grid, contrast: Contrast, body: Body, filling: Tissue) -> None:
        self.grid, self.contrast = grid, contrast
        self.edge_mm = 1.9 * float(grid.spacing.min())
        k, j, i = np.meshgrid(*(np.arange(n, dtype=np.float32) for n in grid.shape), indexing="ij", sparse=True)
        x, y, self.z = ((a * k + b * j + d) + c * i for a, b, c, d in grid.affine[:3].tolist())
        # A gentle warp keeps ellipsoids from looking like ellipsoids, and the two sides from being alike.
        phases = body.warp_phases
        self.x = x + _WARP_MM * np.sin(0.11 * y + 0.05 * self.z + phases[0])
        self.y = y + _WARP_MM * np.sin(0.13 * x - 0.04 * self.z + phases[1])
        self._tile_index = np.zeros(grid.shape, dtype=np.int32)
        for position, start, step, count in zip(
            (self.z, self.y, self.x), body.texture_start, _LATTICE_MM, _LATTICE, strict=True
        ):
            self._tile_index *= count
            self._tile_index += ((position + start) / step).astype(np.int32) & (count - 1)
        roughness = 0.33 * self.texture("coarse")
        self.x += roughness
        self.y += roughness
        self.frames = self._signal(filling) * np.ones(grid.shape, dtype=np.float32)

    def texture(self, name: str, box: Box = ()) -> Field:
        return _textures()[name].take(self._tile_index[box], mode="wrap")

    def box(self, centre: ArrayLike, reach: ArrayLike) -> Box:
        """The voxels that may lie within ``reach`` of a point along each of the body's axes."""
        corners = np.array(list(product((-1, 1), repeat=3))) * (np.asarray(reach) + _WARP_MM + self.edge_mm)
        indices = self.grid.to_index(np.asarray(centre) + corners)
        lows, highs = np.maximum(np.ceil([indices.min(axis=0), indices.max(axis=0)]), 0).astype(int)
        return tuple(map(slice, lows, highs))

    def within(self, depth_mm: Field) -> Field:
        """The share of each voxel that lies inside a shape, given the depth of its centre."""
        return np.clip(depth_mm * (1 / self.edge_mm) + 0.5, 0, 1)

    def paint(self, box: Box, share: Field, tissue: Tissue, mixed: tuple[Tissue, Field] | None = None) -> None:
        """Cover a share of each voxel with a tissue, which may itself hold a varying share of another."""
        frames, signal = self.frames[:, *box], self._signal(tissue)
        change = signal - frames
        if mixed:
            change += (self._signal(mixed[0]) - signal) * mixed[1]
        change *= share
        frames += change

    def _signal(self, tissue: Tissue) -> Field:
        return np.array(self.contrast(tissue), dtype=np.float32).reshape(-1, 1, 1, 1)
