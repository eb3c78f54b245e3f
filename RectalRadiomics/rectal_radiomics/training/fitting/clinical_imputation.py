"""Imputation of missing clinical values from the other clinical values, without the outcome."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.linear_model import RidgeCV

from rectal_radiomics.models.terms import CategoryTerm
from rectal_radiomics.training.data.predictors import Predictor
from rectal_radiomics.training.statistics.arrays import Flags, Floats
from rectal_radiomics.training.statistics.combat import Moments
from rectal_radiomics.training.statistics.weights import standardise

_PENALTIES = np.geomspace(1, 1e4, 9)
_FEWEST_TO_REGRESS = 10


@dataclass(frozen=True)
class Imputed(Predictor):
    """Its ``values`` keep their gaps. Its ``columns`` hold the expected value there, or each level's probability.

    An expectation, unlike a likeliest level or a random draw, does not pull the predictor's coefficient toward nil.
    """

    filled: Floats

    @property
    def columns(self) -> Floats:
        return self.filled


def impute(predictors: Sequence[Predictor], training: Flags) -> list[Predictor]:
    """Every row's gaps are filled by regressions that are fitted on the ``training`` rows alone."""
    if not any(np.isnan(predictor.columns).any() for predictor in predictors):
        return list(predictors)
    means = [Moments.of(predictor.columns[training]).mean for predictor in predictors]
    blocks = [
        np.where(np.isnan(each.columns), mean, each.columns) for each, mean in zip(predictors, means, strict=True)
    ]

    imputed = list(predictors)
    for position, predictor in enumerate(predictors):
        missing = np.isnan(predictor.columns).any(axis=1)
        if not missing.any():
            continue
        filled, known = blocks[position].copy(), training & ~missing
        others = blocks[:position] + blocks[position + 1 :]
        if others and known.sum() >= _FEWEST_TO_REGRESS:
            filled[missing] = _expected(np.hstack(others), filled, known)[missing]
        if isinstance(predictor.term, CategoryTerm):
            filled /= np.maximum(filled.sum(axis=1, keepdims=True), 1)
        imputed[position] = Imputed(predictor.term, predictor.values, filled)
    return imputed


def _expected(others: Floats, columns: Floats, known: Flags) -> Floats:
    standard = standardise(others[known], np.ones(known.sum()))
    ridge = RidgeCV(_PENALTIES).fit(standard.values, columns[known])
    expected = ridge.predict((others - standard.centre) / standard.scale).reshape(columns.shape)
    return expected.clip(columns[known].min(axis=0), columns[known].max(axis=0))
