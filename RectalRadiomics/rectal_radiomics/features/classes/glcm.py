"""Features of grey-level co-occurrence matrices (GLCM)."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

from rectal_radiomics.features.distributions import Floats, ratio
from rectal_radiomics.features.maps.kernels import Kernels
from rectal_radiomics.features.registry import FeatureClass, register
from rectal_radiomics.features.sample import Sample, Stack, occupied
from rectal_radiomics.features.texture.cooccurrence import Cooccurrence, PairCounts, PairItems
from rectal_radiomics.features.texture.lattice import MERGED, Offset
from rectal_radiomics.features.texture.matrices import BATCH
from rectal_radiomics.features.texture.weighting import pair_weights

_CELLS = 2200_000
"""Cells worked on at a time, which bounds memory with many levels."""
_ROUNDING = 1e-14


def _covariance(m: Cooccurrence) -> Floats:
    return (m.sums.variance - m.x.variance - m.y.variance) / 2


def _mutual_information(m: Cooccurrence) -> Floats:
    information = m.x.entropy + m.y.entropy - m.joint.entropy
    return np.where(information < _ROUNDING, 0, information)


def _itk_haralick_correlation(m: Cooccurrence) -> Floats:
    """ITK counts levels from 0, and takes the mean and variance of the marginal probabilities themselves."""
    autocorrelation = _covariance(m) + (m.x.mean - 1) * (m.y.mean - 1)
    return ratio(autocorrelation - m.size**-2, m.x.energy / m.size - m.size**-2, np.nan, _ROUNDING)


Formulas = dict[str, Callable[[Cooccurrence], Any]]

DEFAULT: Formulas = {
    "Autocorrelation": lambda m: _covariance(m) + m.x.mean * m.y.mean,
    "ClusterProminence": lambda m: m.sums.moment(4),
    "ClusterShade": lambda m: m.sums.moment(3),
    "ClusterTendency": lambda m: m.sums.variance,
    "Contrast": lambda m: m.differences.expect(lambda k: k**2),
    "Correlation": lambda m: ratio(_covariance(m), np.sqrt(m.x.variance * m.y.variance), 1, _ROUNDING),
    "DifferenceAverage": lambda m: m.differences.mean,
    "DifferenceEntropy": lambda m: m.differences.entropy,
    "DifferenceVariance": lambda m: m.differences.variance,
    "Id": lambda m: m.differences.expect(lambda k: 1 / (1 + k)),
    "Idm": lambda m: m.differences.expect(lambda k: 1 / (1 + k**2)),
    "Idmn": lambda m: m.differences.expect(lambda k: 1 / (1 + (k / m.size) ** 2)),
    "Idn": lambda m: m.differences.expect(lambda k: 1 / (1 + k / m.size)),
    "Imc1": lambda m: ratio(-_mutual_information(m), np.maximum(m.x.entropy, m.y.entropy), 0, _ROUNDING),
    "Imc2": lambda m: np.sqrt(1 - np.exp(-2 * _mutual_information(m))),
    "InverseVariance": lambda m: m.differences.expect(lambda k: (k > 0) / np.maximum(k, 1) ** 2),
    "JointAverage": lambda m: m.x.mean,
    "JointEnergy": lambda m: m.joint.energy,
    "JointEntropy": lambda m: m.joint.entropy,
    "MCC": lambda m: m.maximal_correlation(),
    "MaximumProbability": lambda m: m.joint.peak,
    "SumAverage": lambda m: m.sums.mean,
    "SumEntropy": lambda m: m.sums.entropy,
    "SumSquares": lambda m: m.x.variance,
}

ADDED: Formulas = {
    # pyradiomics accepts these four names and then leaves them out, as each equals another feature.
    "Dissimilarity": DEFAULT["DifferenceAverage"],
    "Homogeneity1": DEFAULT["Id"],
    "Homogeneity2": DEFAULT["Idm"],
    "SumVariance": DEFAULT["ClusterTendency"],
    "ItkCorrelation": lambda m: ratio(_covariance(m), m.x.variance**2, np.nan, _ROUNDING),
    "ItkHaralickCorrelation": _itk_haralick_correlation,
}


def _of_region(sample: Sample) -> Iterator[Stack]:
    texture, settings = sample.texture, sample.settings
    offsets = texture.lattice.offsets(settings.distances, settings.step)
    size = min(max(_CELLS // (texture.slices * texture.count**2), 1), BATCH)
    batches = [offsets[start : start + size] for start in range(0, len(offsets), size)]
    stacks: Iterable[Stack] = (occupied(batch, texture.pairs(batch)) for batch in batches)
    if settings.weightingNorm:
        merged = np.zeros((1, texture.slices, texture.count, texture.count))
        for batch in batches:
            merged += np.tensordot(pair_weights(batch, sample.spacing, settings.weightingNorm), texture.pairs(batch), 1)
        stacks = [occupied([MERGED], merged)]
    for stack in stacks:
        if stack.directions:
            yield Stack(PairCounts(stack.content, settings.symmetricalGLCM), stack.directions)


def _of_kernels(kernels: Kernels) -> Iterator[Stack]:
    settings = kernels.settings
    offsets = kernels.offsets(settings.distances, settings.step)
    if settings.weightingNorm and offsets:
        weights = pair_weights(offsets, kernels.spacing, settings.weightingNorm)
        yield Stack(_pairs(kernels, offsets, weights), [MERGED])
    else:
        for offset in offsets:
            yield Stack(_pairs(kernels, [offset], np.ones(1, bool)), [offset])


def _pairs(kernels: Kernels, offsets: list[Offset], weights: Any) -> PairItems:
    links = [kernels.window.links(offset) for offset in offsets]
    i = kernels.levels[np.concatenate([each.starts for each in links])]
    j = kernels.levels[np.concatenate([each.ends for each in links])]
    weights = np.repeat(weights, [len(each.starts) for each in links])[:, None] * (np.minimum(i, j) > 0)
    return PairItems(i, j, weights, kernels.level_count, kernels.settings.symmetricalGLCM)


register(
    FeatureClass(
        "glcm",
        DEFAULT,
        added=ADDED,
        kind="texture",
        prepare=_of_region,
        prepare_map=_of_kernels,
        directional=True,
        per_slice=True,
    )
)
