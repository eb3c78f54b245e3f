"""T2w signal as a share of the fat's nearby, which takes away the coil's shading and the scanner's scale."""

import numpy as np

from rectal_radiomics.segmentation.arrays import Field, Floats, blur

_FAT_QUANTILE = 0.85


def relative_to_fat(image: Field, spacing: Floats) -> Field:
    """Divide by a smooth surface fitted to the bright end of the values. Around the rectum, that is fat."""
    smooth = blur(image, (0, *(0.6 / spacing[1:])))
    axes = [np.linspace(-1, 1, size, dtype=np.float32) for size in image.shape]
    strides = [max(size // count, 1) for size, count in zip(image.shape, (8, 30, 30), strict=True)]
    sample = smooth[tuple(slice(None, None, stride) for stride in strides)]
    sampled_axes = [axis[::stride] for axis, stride in zip(axes, strides, strict=True)]
    terms = np.column_stack([np.broadcast_to(term, sample.shape).ravel() for term in _terms(sampled_axes)])
    values = np.log(np.maximum(sample.ravel(), 0.02 * sample.max() + 1e-20))

    # Quantile regression by reweighting, held back from the steep surfaces that no coil gives.
    restraint = np.diag([0] + [0.003 * len(values)] * (terms.shape[1] - 1))
    weights = np.zeros(terms.shape[1])
    weights[0] = np.quantile(values, _FAT_QUANTILE)
    for _ in range(15):
        residuals = values - terms @ weights
        weighted = terms.T * (np.where(residuals > 0, _FAT_QUANTILE, 1 - _FAT_QUANTILE) / (np.abs(residuals) + 0.03))
        weights = np.linalg.solve(weighted @ terms + restraint, weighted @ values)
    log_fat = sum(float(weight) * term for weight, term in zip(weights, _terms(axes), strict=True))
    return np.asarray(smooth / np.exp(log_fat), np.float32)


def _terms(axes: list[Field]) -> list[Field]:
    z, y, x = np.meshgrid(*axes, indexing="ij", sparse=True)
    return [np.ones_like(z), z, y, y * y, z * y, x, x * x, z * x]
