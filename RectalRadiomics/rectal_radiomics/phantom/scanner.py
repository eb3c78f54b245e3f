"""One visit to the scanner: each sequence on its own oblique grid, with coil shading and noise."""

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter

from rectal_radiomics.imaging.acquisition import Acquisition
from rectal_radiomics.imaging.source import Source
from rectal_radiomics.imaging.volume import Grid, Volume
from rectal_radiomics.phantom import tissues
from rectal_radiomics.phantom.canvas import Body, Canvas, Field
from rectal_radiomics.phantom.case import Case
from rectal_radiomics.phantom.machines import MACHINES, Machine
from rectal_radiomics.phantom.pelvis import neighbours, paint_neighbours
from rectal_radiomics.phantom.rectum import paint_rectum, shape_rectum


@dataclass(frozen=True)
class _Series:
    shape: tuple[int, int, int]
    slice_mm: float
    pixel_mm: float
    tilt_degrees: float
    """From the plane across the rectum, towards the scanner's axial plane."""
    contrast: tissues.Contrast
    noise: float
    repetition_ms: float
    echo_ms: float

    def on(self, machine: Machine) -> "_Series":
        """With another scanner's voxels, noise and contrast."""
        factors = machine.thickness, machine.pixel, machine.pixel
        slices, rows, columns = (round(size / factor) for size, factor in zip(self.shape, factors, strict=True))
        return replace(
            self,
            shape=(slices, rows, columns),
            slice_mm=self.slice_mm * machine.thickness,
            pixel_mm=self.pixel_mm * machine.pixel,
            contrast=lambda tissue: self.contrast(machine.sees(tissue)),
            noise=self.noise * machine.noise * machine.gain,
        )


_SERIES = {
    "t2w": _Series((20, 224, 224), 4.0, 0.75, 0, tissues.t2_weighted, 21, 4500, 100),
    "t1w": _Series((22, 160, 160), 4.6, 1.1, -9, tissues.t1_weighted, 14, 600, 10),
    "dwi": _Series((21, 96, 96), 4.6, 1.8, -5, tissues.diffusion_weighted, 6, 5000, 70),
    "dce": _Series((30, 120, 120), 3.4, 1.45, -10, tissues.contrast_enhanced, 11, 5, 2),
}


@dataclass(frozen=True)
class Acquired:
    frames: list[Volume]
    regions: dict[str, Volume]


class Visit:
    def __init__(self, case: Case, name: str, machine: Machine = MACHINES["A"]) -> None:
        self._case, self._name, self._machine = case, name, machine
        self._body = Body.draw(case.random("body"))
        self._neighbours, self._rectum = neighbours(case, name), shape_rectum(case, name)
        today = case.random("position", name)
        slope = case.random("position").uniform(12, 26)
        angles = np.array([slope, 0, 0])
        if case.kind == "oblique":
            angles = case.random("oblique").uniform((35, -25, -20), (70, 25, 20))
        self._body_to_patient = _pose(today.normal(angles, 2.5), today.normal((0, 30, -20), 7))

    def acquire(self, sequence: str) -> Acquired:
        """The frames of t2w, t1w, dwi or dce, and the true regions on their grid."""
        series, rng = _SERIES[sequence].on(self._machine), self._case.random(sequence, self._name)
        in_body = _plan(series, rng)
        canvas = Canvas(in_body, series.contrast, self._body, tissues.FAT)
        paint_neighbours(canvas, self._neighbours)
        box, painted = paint_rectum(canvas, self._rectum)

        grid = Grid(series.shape, self._body_to_patient @ in_body.affine)
        regions = {name: Volume(np.zeros(series.shape, dtype=bool), grid, synthetic=True) for name in painted}
        for name, region in regions.items():
            region.array[box] = painted[name]
            region.array[[0, -1]] = False  # as readers do, leave the outermost slices out
        signal, machine = canvas.frames, self._machine
        signal *= machine.gain * _coil_shading(series.shape, rng) ** machine.shading
        if machine.blur_mm:
            signal = gaussian_filter(signal, machine.blur_mm / series.pixel_mm, axes=(2, 3))
        source = Source(modality="MR", acquisition=self._header(sequence, series))
        return Acquired([Volume(_measured(frame, series.noise, rng), grid, True, source) for frame in signal], regions)

    def _header(self, sequence: str, series: _Series) -> Acquisition:
        machine = self._machine
        header = replace(machine.header, repetition_ms=series.repetition_ms, echo_ms=series.echo_ms)
        if sequence in ("t2w", "dwi"):
            header = replace(header, echo_ms=round(series.echo_ms * machine.echo, 1))
        if sequence == "dwi":
            header = replace(header, b_values=tissues.B_VALUES)
        return header


def adc_map(diffusion: list[Volume]) -> Volume:
    """The map that a scanner would compute from these noisy images, in 1e-6 mm2/s."""
    low, high = (np.maximum(frame.array, 1).astype(np.float32) for frame in diffusion)
    adc = np.log(low / high) * (1e6 / (tissues.B_VALUES[1] - tissues.B_VALUES[0]))
    return diffusion[0].with_array(np.rint(np.clip(adc, 0, 4000)).astype(np.int16))


def _pose(degrees: NDArray[np.float64], shift: NDArray[np.float64]) -> NDArray[np.float64]:
    """Turns about x, y and z, then a shift."""
    pose = np.eye(4)
    for (first, second), angle in zip(((2, 1), (0, 2), (0, 1)), np.radians(degrees), strict=True):
        turn = np.eye(4)
        turn[[first, second], [first, second]] = math.cos(angle)
        turn[second, first], turn[first, second] = math.sin(angle), -math.sin(angle)
        pose = turn @ pose
    pose[:3, 3] = shift
    return pose


def _plan(series: _Series, rng: np.random.Generator) -> Grid:
    upright = np.eye(4)
    upright[:3, :3] = np.diag([series.pixel_mm, series.pixel_mm, series.slice_mm])[:, ::-1]
    upright[:3, 3] = -upright[:3, :3] @ (np.array(series.shape) - 1) / 2
    tilt = np.array([series.tilt_degrees, 0, 0]) + rng.uniform(-2.5, 2.5, 3)
    shift = np.array([0, -14, 0]) + rng.uniform(-1, 1, 3) * (4, 4, 1.5)
    turned = _pose(tilt, np.zeros(3)) @ _pose(np.zeros(3), shift)
    return Grid(series.shape, turned @ upright)


def _coil_shading(shape: tuple[int, int, int], rng: np.random.Generator) -> Field:
    """Brighter towards the coils in front and behind, on a scale that differs from scan to scan."""
    k, j, i = np.meshgrid(*(np.linspace(-1, 1, n) for n in shape), indexing="ij", sparse=True)
    in_plane = np.exp(
        rng.uniform(0.12, 0.35) * j**2 + rng.normal(0.03, 0.05) * j + rng.normal(0, 0.04) * i - 0.08 * i**2
    )
    return (rng.uniform(0.85, 1.15) * (1 - 0.06 * k**2)).astype(np.float32) * in_plane.astype(np.float32)


def _measured(signal: Field, noise: float, rng: np.random.Generator) -> NDArray[np.int16]:
    """The magnitude of a noisy complex signal. Reversing the real part's noise saves drawing the imaginary part's."""
    real = rng.standard_normal(signal.shape, dtype=np.float32) * noise
    return (np.sqrt((signal + real) ** 2 + real[::-1, ::-1] ** 2) + 0.5).astype(np.int16)
