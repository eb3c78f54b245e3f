"""Thin tumours of the rectal wall that turn, close and open from slice to slice, on a simple T2w-like image."""

import numpy as np
from scipy import ndimage

from rectal_radiomics.imaging.volume import Volume
from support.volumes import grid

ARCS = {
    "crescent": (170, 170, 170),
    "short crescent": (80, 130, 80),
    "closing": (120, 240, 360),
    "closing and opening": (140, 360, 140),
    "ring": (360, 360, 360),
}
"""Degrees of the circumference on the first, middle and last slices."""
LUMENS = {"gas": 20, "stool": 330, "fluid": 900}
FAT, MUSCLE, TUMOUR = 800, 170, 380


def wall_tumour(kind, thickness_mm, rng, *, lumen="gas", pixel_mm=0.7, visible=True):
    """An image and its tumour, 11 slices long. The bowel is oval and winds; the tumour turns by 60 to 150 degrees."""
    size = round(80 / pixel_mm)
    on = grid((15, size, size), (3.5, pixel_mm, pixel_mm))
    along = ((np.arange(15) - 2) / 10)[:, None, None]
    y, x = (np.indices((size, size)) - size / 2) * pixel_mm
    y = y - rng.uniform(-8, 8) * (along - 0.5) - 1.5 * np.sin(5 * along + rng.uniform(0, 6))
    x = x - rng.uniform(-4, 4) * (along - 0.5)
    angle = np.arctan2(y, x)
    radius = rng.uniform(14, 19) * (1 + rng.uniform(0, 0.12) * np.cos(2 * angle + rng.uniform(0, 6)))
    depth = radius - np.hypot(y, x)

    # Neither the turn nor the arc keeps an even pace, so the outlines alone do not give them.
    turn = rng.choice([-1, 1]) * np.radians(rng.uniform(60, 150))
    facing = rng.uniform(0, 6) + turn * along + rng.uniform(-0.25, 0.25) * np.sin(2 * np.pi * along)
    pace = along + rng.uniform(-0.08, 0.08) * np.sin(2 * np.pi * along)
    half_arc = np.radians(np.interp(pace, (0, 0.5, 1), ARCS[kind])) / 2
    off_middle = np.abs(np.angle(np.exp(1j * (angle - facing)))) / half_arc
    thickness = thickness_mm - rng.uniform(0, 1) * (thickness_mm - 3) * off_middle**2
    tumour = (depth > 0) & (depth < thickness) & (off_middle <= 1) & (np.abs(along - 0.5) < 0.51)

    texture = ndimage.gaussian_filter(rng.standard_normal(on.shape), (0.5, 2, 2))
    texture /= texture.std()
    signal = np.select([depth < 0, depth < 3], [FAT, MUSCLE], LUMENS[lumen] * (1 + 0.2 * texture))
    signal = np.where(tumour & visible, TUMOUR, signal) * (1 + 0.06 * texture)
    signal = ndimage.gaussian_filter(signal, (0.4, 0.6 / pixel_mm, 0.6 / pixel_mm))
    return Volume(np.abs(signal + rng.normal(0, 30, on.shape)).astype(np.float32), on), tumour
