"""Learning a model's domain from its training patients."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.special import chdtri, ndtri
from sklearn.decomposition import PCA

from rectal_radiomics.models.domain import Domain, DomainInput, deviations
from rectal_radiomics.models.scorer import comparable_values
from rectal_radiomics.models.terms import NumberTerm, SignatureTerm
from rectal_radiomics.models.transforms import SiteNames
from rectal_radiomics.training.data.predictors import Predictor
from rectal_radiomics.training.statistics.arrays import Floats, Indices
from rectal_radiomics.training.statistics.folds import draw_folds

_TAIL = 0.05
_MOST_FACTORS, _PATIENTS_PER_FACTOR = 8, 10
_LEAST_NOISE = 0.05
"""Of an input's variance, so that two features that all but repeat each other need not do so exactly."""
_FURTHEST, _BEYOND_THE_BULK = 8.0, 2.0
_FOLDS = 10
_REFUSED, _REFUSED_IF_NORMAL = 0.005, 0.001


def domain_inputs(
    predictors: Sequence[Predictor], raw: Callable[[str], Floats], sites: SiteNames | None
) -> dict[str, Floats]:
    """Every row's numbers and features, as the domain takes them. ``raw`` gives a feature's values as extracted."""
    inputs = {}
    for predictor in predictors:
        if isinstance(predictor.term, NumberTerm):
            inputs[predictor.term.name] = predictor.columns[:, 0]
        elif isinstance(predictor.term, SignatureTerm):
            for feature in predictor.term.features:
                inputs[feature.column] = comparable_values(feature, raw(feature.column), sites)
    return inputs


def fit_domain(columns: Sequence[str], values: Floats, groups: Indices) -> Domain | None:
    """``values`` is rows by ``columns``, without gaps. The limit comes from patients that were held out."""
    varying = np.ptp(values, axis=0) > 0
    if not varying.any():
        return None
    columns, values = [name for name, kept in zip(columns, varying, strict=True) if kept], values[:, varying]
    folds = draw_folds(np.zeros(len(values)), groups, _FOLDS, 1, seed=0)[0]
    least_spread = _least_spread(values)
    distances = np.zeros(len(values))
    for fold in np.unique(folds):
        rest = folds != fold
        distances[~rest] = _described(columns, values[rest], least_spread).distances(values[~rest])
    # In a small cohort that quantile is the furthest patient, whom about one new patient in as many exceeds.
    seen = np.quantile(distances, 1 - _REFUSED, method="weibull")
    # A few broken scans in training must not open the domain to every other broken scan.
    seen = min(seen, _BEYOND_THE_BULK * np.quantile(distances, 1 - _TAIL, method="lower"))
    limit = max(seen, np.sqrt(chdtri(len(columns), _REFUSED_IF_NORMAL)))
    return _described(columns, values, least_spread).model_copy(update={"limit": float(limit)})


def _least_spread(values: Floats) -> Floats:
    """For a side on which most values are tied: a share of the range of the bulk, or the SD if that has none."""
    spread = np.ptp(np.quantile(values, [_TAIL, 1 - _TAIL], axis=0, method="nearest"), axis=0)
    return np.where(spread > 0, spread / 30, values.std(axis=0))


def _described(columns: Sequence[str], values: Floats, least_spread: Floats) -> Domain:
    """Probabilistic principal components, with a noise variance for each input."""
    low, median, high = np.quantile(values, [_TAIL, 0.5, 1 - _TAIL], axis=0)
    below = np.maximum((low - median) / ndtri(_TAIL), least_spread)
    above = np.maximum((median - high) / ndtri(_TAIL), least_spread)
    scores = deviations(values, median, below, above).clip(-_FURTHEST, _FURTHEST)
    variance = np.square(scores).mean(axis=0)

    factors = min(_MOST_FACTORS, len(columns) // 2, len(values) // _PATIENTS_PER_FACTOR)
    loadings = np.zeros((len(columns), 0))
    if factors and variance.any():
        pca = PCA(factors, svd_solver="full").fit(scores)
        loadings = pca.components_.T * np.sqrt(np.maximum(pca.explained_variance_ - pca.noise_variance_, 0))
    noise = np.maximum(variance - np.square(loadings).sum(axis=1), 0) + _LEAST_NOISE * np.maximum(variance, 1)
    inputs = [
        DomainInput(
            column=name,
            median=median[at],
            below=below[at],
            above=above[at],
            loadings=loadings[at].round(4).tolist(),
            noise=round(noise[at], 4),
        )
        for at, name in enumerate(columns)
    ]
    return Domain(inputs=tuple(inputs), limit=1)
