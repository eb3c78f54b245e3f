"""Features of grey-level co-occurrence matrices (GLCM), for a stack of matrices at once."""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rectal_radiomics.features.classes.information import Floats, entropy
from rectal_radiomics.features.classes.spectrum import second_eigenvalue
from rectal_radiomics.features.registry import FeatureClass, register
from rectal_radiomics.features.sample import Sample, Stack, occupied
from rectal_radiomics.features.texture.lattice import MERGED

_CELLS = 500_000
"""Cells worked on at a time, which bounds memory with many levels or directions."""


class Cooccurrence:
    """From counts shaped (matrix, level i, level j). The matrices are made symmetric, so both margins are ``px``."""

    def __init__(self, counts: NDArray[Any]) -> None:
        self.p: Floats = np.add(counts, counts.transpose(0, 2, 1), dtype=float)
        self.p /= self.p.sum(axis=(1, 2), keepdims=True)
        self.size = counts.shape[1]
        self.i = np.arange(1.0, self.size + 1)
        self.differences = np.arange(0.0, self.size)
        self.sums = np.arange(2.0, 2 * self.size + 1)

    @cached_property
    def px(self) -> Floats:
        return np.ones(self.size) @ self.p

    @cached_property
    def mean(self) -> Floats:
        return self.px @ self.i

    @cached_property
    def centred(self) -> Floats:
        return self.i - self.mean[:, None]

    @cached_property
    def variance(self) -> Floats:
        return np.asarray(np.vecdot(self.px, self.centred**2))

    @cached_property
    def covariance(self) -> Floats:
        return np.asarray(np.vecdot(self.centred, (self.p @ self.centred[..., None])[..., 0]))

    @cached_property
    def _rows(self) -> Floats:
        """Rows padded to twice their length, so that reading them one shorter or longer lines the diagonals up."""
        rows = np.zeros((len(self.p), self.size + 1, 2 * self.size))
        rows[:, :-1, : self.size] = self.p
        return rows.reshape(len(self.p), -1)

    def _sheared(self, width: int) -> Floats:
        return self._rows[:, : self.size * width].reshape(-1, self.size, width)

    @cached_property
    def p_sum(self) -> Floats:
        """The distribution of i + j."""
        return np.ones(self.size) @ self._sheared(2 * self.size - 1)

    @cached_property
    def p_difference(self) -> Floats:
        """The distribution of |i - j|."""
        upper = np.ones(self.size) @ self._sheared(2 * self.size + 1)[..., : self.size]
        return upper * np.where(self.differences > 0, 2, 1)

    @cached_property
    def joint_entropy(self) -> Floats:
        return entropy(self.p)

    @cached_property
    def marginal_entropy(self) -> Floats:
        return entropy(self.px)

    @cached_property
    def mutual_information(self) -> Floats:
        return np.maximum(2 * self.marginal_entropy - self.joint_entropy, 0)

    def cluster(self, power: int) -> Floats:
        centred = self.sums - 2 * self.mean[:, None]
        return np.asarray(np.vecdot(self.p_sum * centred ** (power - 2), centred**2))

    def difference_variance(self) -> Floats:
        centred = self.differences - (self.p_difference @ self.differences)[:, None]
        return np.asarray(np.vecdot(self.p_difference, centred**2))

    def maximal_correlation(self) -> Floats:
        """The square root of the second eigenvalue of Haralick's Q, which is similar to a symmetric matrix squared."""
        if self.size == 1:
            return np.ones(len(self.p))
        return second_eigenvalue(self.p, self.px)

    def itk_haralick_correlation(self) -> Floats:
        """ITK counts levels from 0, and takes the mean and variance of the marginal probabilities themselves."""
        autocorrelation = self.covariance + (self.mean - 1) ** 2
        return _ratio(autocorrelation - self.px.mean(axis=1) ** 2, self.px.var(axis=1), np.nan)


def _ratio(above: Floats | float, below: Floats, otherwise: float) -> Floats:
    return np.divide(above, below, out=np.full(below.shape, otherwise, float), where=below > 1e-14)


Formulas = dict[str, Callable[[Cooccurrence], Any]]

DEFAULT: Formulas = {
    "Autocorrelation": lambda m: m.covariance + m.mean**2,
    "ClusterProminence": lambda m: m.cluster(4),
    "ClusterShade": lambda m: m.cluster(3),
    "ClusterTendency": lambda m: m.cluster(2),
    "Contrast": lambda m: m.p_difference @ m.differences**2,
    "Correlation": lambda m: _ratio(m.covariance, m.variance, 1),
    "DifferenceAverage": lambda m: m.p_difference @ m.differences,
    "DifferenceEntropy": lambda m: entropy(m.p_difference),
    "DifferenceVariance": lambda m: m.difference_variance(),
    "Id": lambda m: m.p_difference @ (1 / (1 + m.differences)),
    "Idm": lambda m: m.p_difference @ (1 / (1 + m.differences**2)),
    "Idmn": lambda m: m.p_difference @ (1 / (1 + (m.differences / m.size) ** 2)),
    "Idn": lambda m: m.p_difference @ (1 / (1 + m.differences / m.size)),
    "Imc1": lambda m: _ratio(-m.mutual_information, m.marginal_entropy, 0),
    "Imc2": lambda m: np.sqrt(1 - np.exp(-2 * m.mutual_information)),
    "InverseVariance": lambda m: m.p_difference[:, 1:] @ (1 / m.differences[1:] ** 2),
    "JointAverage": lambda m: m.mean,
    "JointEnergy": lambda m: np.einsum("mij,mij->m", m.p, m.p),
    "JointEntropy": lambda m: m.joint_entropy,
    "MCC": lambda m: m.maximal_correlation(),
    "MaximumProbability": lambda m: m.p.max(axis=(1, 2)),
    "SumAverage": lambda m: 2 * m.mean,
    "SumEntropy": lambda m: entropy(m.p_sum),
    "SumSquares": lambda m: m.variance,
}

ADDED: Formulas = {
    # pyradiomics accepts these four names and then leaves them out, as each equals another feature.
    "Dissimilarity": DEFAULT["DifferenceAverage"],
    "Homogeneity1": DEFAULT["Id"],
    "Homogeneity2": DEFAULT["Idm"],
    "SumVariance": DEFAULT["ClusterTendency"],
    "ItkCorrelation": lambda m: _ratio(m.covariance, m.variance**2, np.nan),
    "ItkHaralickCorrelation": lambda m: m.itk_haralick_correlation(),
}


def _matrices(sample: Sample) -> Iterator[Stack]:
    texture, settings = sample.texture, sample.settings
    offsets = texture.lattice.offsets(settings.distances, settings.step)
    size = max(_CELLS // (texture.slices * texture.count**2), 1)
    batches = [offsets[start : start + size] for start in range(0, len(offsets), size)]
    stacks: Iterable[Stack]
    if settings.weightingNorm:
        merged: Any = sum(texture.pairs(batch).sum(axis=0, keepdims=True) for batch in batches)
        stacks = [occupied([MERGED], merged)]
    else:
        stacks = (occupied(batch, texture.pairs(batch)) for batch in batches)
    for stack in stacks:
        if stack.directions:
            yield Stack(Cooccurrence(stack.content), stack.directions)


register(
    FeatureClass("glcm", DEFAULT, added=ADDED, kind="texture", prepare=_matrices, directional=True, per_slice=True)
)
