"""Bias-field correction: taking out the smooth shading that receive coils lay over an MR image.

Like N4 (Tustison et al., doi:10.1109/TMI.2010.2046908), it sharpens the histogram of log intensities, and fits a smooth
field to what that takes away, over and over. N4 approximates a B-spline by local averages, and creeps towards the
answer. Here a cubic polynomial is fitted by least squares, with momentum, which gets there a hundred times sooner.
"""

from itertools import product

import numpy as np

from rectal_radiomics.features.patch import Array

_CELL_MM = 3.0
"""Voxels are averaged in cells of about this size, which takes most of the noise out."""
_MOST_CELLS = 12_000
_FEWEST_CELLS = 500
"""With fewer, a field of 20 terms would be fitted to the anatomy."""
_AIR = 0.1
"""The share of the bright tissue's signal below which a cell holds only noise, which is not shaded."""

_DEGREES = (2, 3)
"""A stiff field comes first, so that the supple one starts with each tissue under one peak."""
_ROUNDS = 30
_MOMENTUM = 0.8

# N4's own defaults.
_BINS = 200
_BLUR_FWHM = 0.15
_WIENER_NOISE = 0.01
_PADDED_BINS = 512

_BIN_NUMBERS = (np.arange(_PADDED_BINS) + (_PADDED_BINS - _BINS) // 2) % _PADDED_BINS - (_PADDED_BINS - _BINS) // 2
"""The transform is circular, so the bins beyond the middle of the padding stand for those before the first."""
_LOG_BLUR = -((np.pi * _BLUR_FWHM * np.fft.rfftfreq(_PADDED_BINS)) ** 2) / np.log(16)
"""The logarithm of the Gaussian's transform, for bins of width 1."""

_POWERS = np.array(sorted(product(range(max(_DEGREES) + 1), repeat=3), key=sum))


def bias_field(image: Array, spacing: Array) -> Array:
    """The factor by which each voxel of a magnitude image is too bright. Its geometric mean over tissue is 1."""
    widths = np.clip(np.rint(_CELL_MM / spacing).astype(int), 1, image.shape)
    cells = _cell_means(image, widths)
    tissue = np.flatnonzero(cells > _AIR * max(np.percentile(cells, 95), 0))
    if tissue.size < _FEWEST_CELLS:
        return np.ones(image.shape, np.float32)
    if tissue.size > _MOST_CELLS:
        # Steps of the golden ratio fall in with no row or slice of the grid.
        tissue = tissue[(np.arange(_MOST_CELLS) * (5**0.5 - 1) / 2 % 1 * tissue.size).astype(np.intp)]

    powers = _POWERS[_POWERS.sum(axis=1) <= max(_DEGREES)]
    basis = np.ones((len(powers), tissue.size))
    for axis, indices in enumerate(np.unravel_index(tissue, cells.shape)):
        centres = (np.arange(cells.shape[axis]) + 0.5) * widths[axis] - 0.5
        basis *= _monomials(centres, image.shape[axis]).T[powers[:, axis]].take(indices, axis=1)
    coefficients = np.zeros((max(_DEGREES) + 1,) * 3)
    coefficients[tuple(powers.T)] = _fitted(np.log(cells.take(tissue), dtype=float), basis)

    slices, rows, columns = (_monomials(np.arange(size), size) for size in image.shape)
    in_plane = (rows @ coefficients @ columns.T).astype(np.float32)
    field = np.tensordot(slices.astype(np.float32), in_plane, 1)
    # Where there is no tissue to hold it, a polynomial runs wild.
    fitted = coefficients[tuple(powers.T)] @ basis
    field.clip(fitted.min(), fitted.max(), out=field)
    return np.asarray(np.exp(field, out=field))


def _cell_means(image: Array, widths: Array) -> Array:
    for axis, width in enumerate(widths):
        lines = np.moveaxis(image, axis, 0)
        end = len(lines) // width * width
        total = lines[:end:width].astype(np.float32, copy=bool(width > 1))
        for start in range(1, width):
            total += lines[start:end:width]
        image = np.moveaxis(total, 0, axis)
    return np.ascontiguousarray(image / np.float32(widths.prod()))


def _monomials(indices: Array, size: int) -> Array:
    """The powers of positions that run from -1 to 1 across an axis."""
    return np.vander((2 * indices + 1) / size - 1, max(_DEGREES) + 1, increasing=True)


def _fitted(logarithms: Array, basis: Array) -> Array:
    """The coefficient of each row of the basis, whose first is the constant."""
    coefficients = np.zeros(len(basis))
    if np.ptp(logarithms) < 1e-6:
        return coefficients
    for degree in _DEGREES:
        count = np.count_nonzero(_POWERS.sum(axis=1) <= degree)
        terms = basis[:count]
        solver = np.linalg.pinv(terms @ terms.T, rtol=1e-10, hermitian=True)
        step = np.zeros(count)
        for _ in range(_ROUNDS):
            corrected = logarithms - coefficients[:count] @ terms
            step = _MOMENTUM * step + solver @ (terms @ _excess(corrected))
            coefficients[:count] += step
    coefficients[0] -= (coefficients @ basis).mean()
    return coefficients


def _excess(values: Array) -> Array:
    """How far each value lies above its expectation, were the histogram a sharper one blurred by a Gaussian."""
    low = values.min()
    width = max(values.max() - low, _BLUR_FWHM) / (_BINS - 1)
    places = (values - low) * (1 / width)
    floors = np.floor(places)
    below, shares = floors.astype(np.intp), places - floors
    upper = np.bincount(below, shares, _PADDED_BINS)
    histogram = np.bincount(below, minlength=_PADDED_BINS) - upper
    histogram[1:] += upper[:-1]

    blur = np.exp(np.maximum(_LOG_BLUR / width**2, -100))
    sharp = np.maximum(np.fft.irfft(np.fft.rfft(histogram) * (blur / (blur**2 + _WIENER_NOISE))), 0)
    moments, counts = np.fft.irfft(np.fft.rfft([sharp * _BIN_NUMBERS, sharp]) * blur)[:, : _BINS + 1]
    excess = width * (_BIN_NUMBERS[: _BINS + 1] - moments / np.maximum(counts, 1e-12))
    slopes = excess[1:] - excess[:-1]
    return np.asarray(excess.take(below, mode="wrap") + slopes.take(below, mode="wrap") * shares)
