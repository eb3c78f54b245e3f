"""Clinical predictors that pass through a recipe's steps beside the features, as in one LASSO over both."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from rectal_radiomics.errors import InputError
from rectal_radiomics.training.data.predictors import Predictor
from rectal_radiomics.training.fitting.signature import FittedSignature
from rectal_radiomics.training.statistics.arrays import Floats


@dataclass(frozen=True)
class Parts:
    """A score over features and clinical columns, as ``signature`` + ``constant`` + the predictors by ``weights``."""

    signature: FittedSignature
    predictors: list[Predictor]
    weights: Floats
    constant: float


def candidate_columns(predictors: Sequence[Predictor], rows: int) -> Floats:
    """A stage enters as its steps, such as "T3 or more", so that dropping one joins two neighbouring levels."""
    return np.hstack([np.empty((rows, 0)), *(predictor.columns @ predictor.steps for predictor in predictors)])


def separate(joint: FittedSignature, features: int, predictors: Sequence[Predictor]) -> Parts:
    """``joint`` was fitted on this many ``features`` followed by the predictors' ``candidate_columns``."""
    slopes, constant = np.zeros(sum(predictor.term.size for predictor in predictors)), 0.0
    radiomic = []
    for column, feature in zip(joint.columns, joint.unnamed, strict=True):
        if column < features:
            radiomic.append(feature)
            continue
        if feature.curve or feature.transforms or feature.centre is None or feature.scale is None:
            raise InputError(
                "A clinical term cannot be stored after a step that bends its values, such as rank scaling",
                "scale with z or minmax, or set combination.clinical to 'after_steps'.",
            )
        slopes[column - features] = feature.weight / feature.scale
        constant -= feature.weight * feature.centre / feature.scale

    kept, weights, start = [], [np.empty(0)], 0
    for predictor in predictors:
        own = slopes[start : start + predictor.term.size]
        start += predictor.term.size
        if own.any():
            kept.append(predictor)
            weights.append(predictor.steps @ own)
    signature = replace(joint, columns=joint.columns[joint.columns < features], unnamed=tuple(radiomic), inner=())
    return Parts(signature, kept, np.concatenate(weights), constant)
