"""A signature short enough to print: the few features whose plain weighted sum comes nearest to the full score.

Following the full score, which is far less noisy than the outcome, chooses better than a second selection would.
"""

import warnings
from dataclasses import dataclass, replace

import numpy as np
from sklearn import config_context
from sklearn.linear_model import orthogonal_mp

from rectal_radiomics.models.terms import SignatureFeature
from rectal_radiomics.training.fitting.signature import FittedSignature
from rectal_radiomics.training.statistics.arrays import Floats, Indices
from rectal_radiomics.training.statistics.weights import standardise

_LIMITS = (0.025, 0.975)
"""Each value is held between these quantiles, so that one outlier cannot carry the sum."""


@dataclass(frozen=True)
class _Approximation:
    columns: Indices
    features: tuple[SignatureFeature, ...]
    scores: Floats


def shortened(signature: FittedSignature, x: Floats, fills: Floats, most: int, features: int) -> FittedSignature:
    """``x`` is the training rows by candidates that the signature was fitted on, with the ``fills`` for its gaps.

    Candidates past the first ``features`` are clinical columns, which a model stores without limits.
    """
    plain = not any(feature.curve or feature.transforms for feature in signature.unnamed)
    if plain and len(signature.columns) <= most:
        return signature
    scores = signature.score(x)
    whole = _approximate(scores, signature.columns, x, fills, most, features)
    inner = []
    for fit in signature.inner:
        part = _approximate(fit.scores, fit.columns, x, fills, most, features)
        inner.append(replace(fit, columns=part.columns, scores=part.scores))
    return replace(
        signature,
        columns=whole.columns,
        unnamed=whole.features,
        intercept=float(scores.mean()),
        funnel=(*signature.funnel, ("Shortening", len(whole.columns))),
        inner=tuple(inner),
    )


def _approximate(
    scores: Floats, columns: Indices, x: Floats, fills: Floats, most: int, features: int
) -> _Approximation:
    if not columns.size:
        return _Approximation(columns, (), scores)
    values = x[:, columns]
    values = np.where(np.isnan(values), fills[columns], values)
    low, high = np.quantile(values, _LIMITS, axis=0)
    low[columns >= features], high[columns >= features] = -np.inf, np.inf
    standard = standardise(values.clip(low, high), np.ones(len(x)))
    with warnings.catch_warnings(), config_context(assume_finite=True, skip_parameter_validation=True):
        warnings.filterwarnings("ignore", "Orthogonal matching pursuit ended prematurely")  # fewer features sufficed
        weights = orthogonal_mp(
            standard.values / np.sqrt(len(x)), scores - scores.mean(), n_nonzero_coefs=min(most, len(columns))
        )
    weights = np.atleast_1d(weights) / np.sqrt(len(x))
    kept = np.flatnonzero(weights)
    curves = {at: ((low[at], low[at]), (high[at], high[at])) for at in kept if columns[at] < features}
    stored = tuple(
        SignatureFeature(
            column="",
            weight=weights[at],
            centre=standard.centre[at],
            scale=standard.scale[at],
            curve=curves.get(at),
            fill=fills[columns[at]],
        )
        for at in kept
    )
    return _Approximation(columns[kept], stored, standard.values @ weights)
