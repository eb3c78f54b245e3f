"""Local binary patterns, in slices and in 3D, as pyradiomics defines them."""

import warnings
from functools import cache
from itertools import combinations, product

import numpy as np

from rectal_radiomics.features.patch import Array, Patch
from rectal_radiomics.features.settings import Settings
from rectal_radiomics.imaging.grids import Box, widened

_SAMPLES = 1_000_000
"""Points on spheres that are interpolated at a time."""


def patterns_2d(patch: Patch, box: Box, settings: Settings) -> Array:
    """scikit-image's, stored in the image's own number type."""
    from skimage.feature import local_binary_pattern

    across = settings.force2Ddimension
    # From the slice's first pixel, because the rounding of a neighbour's position decides between equal intensities.
    window = list(widened(box, np.ceil(settings.lbp2DRadius) + 1, patch.raw.shape))
    window = [slice(0, span.stop) for span in window]
    window[across] = box[across]
    image = patch.intensities(tuple(window)).copy()
    with warnings.catch_warnings(), np.errstate(invalid="ignore"):
        warnings.simplefilter("ignore", UserWarning)  # that real numbers seldom tie
        for each in image.swapaxes(0, across):
            each[...] = local_binary_pattern(each, settings.lbp2DSamples, settings.lbp2DRadius, settings.lbp2DMethod)
    inner = list(box)
    inner[across] = slice(None)
    return image[tuple(inner)]


def patterns_3d(patch: Patch, box: Box, settings: Settings) -> dict[str, Array]:
    """By name: ``m1`` onward, the strength of each degree of spherical harmonics in the pattern of brighter points on
    a sphere around a voxel, and ``k``, those points' kurtosis. They are 0 outside the region."""
    from scipy.ndimage import map_coordinates, spline_filter

    radius = settings.lbp3DIcosphereRadius
    sphere = radius * _icosphere(settings.lbp3DIcosphereSubdivision)
    harmonics = [_harmonics(sphere, radius, degree) for degree in range(settings.lbp3DLevels)]
    image = patch.intensities()
    coefficients = spline_filter(image, 3, output=np.float64, mode="constant")
    voxels = np.argwhere(patch.mask[box]) + [span.start for span in box]
    parts = []
    for some in np.array_split(voxels, len(voxels) * len(sphere) // _SAMPLES + 1):
        points = map_coordinates(coefficients, (some + sphere[:, None]).T, image.dtype, prefilter=False)
        brighter = points >= image[tuple(some.T)][:, None]
        strengths = [np.sqrt(((brighter @ each @ each.T) ** 2).sum(axis=1)).real for each in harmonics]
        parts.append([*strengths, _excess_kurtosis(points)])
    names = [*(f"m{degree + 1}" for degree in range(settings.lbp3DLevels)), "k"]
    images = np.zeros((len(names), *patch.mask[box].shape))
    images[:, patch.mask[box]] = np.concatenate(parts, axis=1)
    return dict(zip(names, images, strict=True))


def _harmonics(sphere: Array, radius: float, degree: int) -> Array:
    """Shaped (point, order). pyradiomics gives the azimuth as the polar angle and the other way round."""
    from scipy.special import sph_harm_y

    polar, azimuth = np.arccos((sphere[:, 2] / radius).clip(-1, 1)), np.arctan2(sphere[:, 1], sphere[:, 0])
    return np.asarray(sph_harm_y(degree, np.arange(-degree, degree + 1), np.abs(azimuth)[:, None], polar[:, None]))


def _excess_kurtosis(points: Array) -> Array:
    """0 where all are equal, which leaves pyradiomics with no number for the whole image."""
    squares = (points - points.mean(axis=1, keepdims=True, dtype=float)) ** 2
    variance = squares.mean(axis=1)
    return np.where(variance > 0, (squares**2).mean(axis=1) / np.maximum(variance, 1e-100) ** 2 - 3, 0)


@cache
def _icosphere(subdivisions: int) -> Array:
    """The corners of an icosahedron in the unit sphere, whose edges have been halved so many times."""
    corners = []
    for short, long, turn in product((-1, 1), (-1, 1), range(3)):
        corners.append(np.roll([short, long * (1 + 5**0.5) / 2, 0], turn))
    points = np.array(corners) / np.linalg.norm(corners[0])
    for _ in range(subdivisions):
        pairs = np.array(list(combinations(range(len(points)), 2)))
        lengths = np.linalg.norm(points[pairs[:, 0]] - points[pairs[:, 1]], axis=1)
        middles = points[pairs[lengths < 1.35 * lengths.min()]].mean(axis=1)
        points = np.concatenate([points, middles / np.linalg.norm(middles, axis=1, keepdims=True)])
    return points
