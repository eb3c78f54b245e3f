"""A study's result, in the forms that the statistics take."""

from typing import NamedTuple

import numpy as np

from rectal_radiomics.training.evaluation.results import Comparator, Predictions, Role, StudyResult
from rectal_radiomics.training.statistics.discrimination import compare_auc
from rectal_radiomics.training.statistics.estimate import Estimate


def called_high(predictions: Predictions) -> np.ndarray | None:
    """None for a model without a cut-off for every patient."""
    return None if np.isnan(predictions.cutoff).any() else predictions.probability >= predictions.cutoff


def playing(result: StudyResult, role: Role) -> Comparator | None:
    return next((comparator for comparator in result.comparators if comparator.role == role), None)


def learned_signature(result: StudyResult) -> bool:
    """Whether the model has a signature whose weights came from these patients."""
    return result.kind == "train" and bool(result.model.signatures)


def validation_name(result: StudyResult) -> str:
    """What the headline figures are called."""
    return "validation" if result.folds is None else "cross-validated"


class Scored(NamedTuple):
    """The arguments that the AUC, its curve and calibration take."""

    outcome: np.ndarray
    probability: np.ndarray
    folds: np.ndarray | None
    weights: np.ndarray

    def among(self, patients: np.ndarray) -> "Scored":
        folds = None if self.folds is None else self.folds[:, patients]
        return Scored(self.outcome[patients], self.probability[..., patients], folds, self.weights[patients])


def held_out(result: StudyResult, model: Comparator) -> Scored:
    return Scored(result.outcome, model.held_out.probability, result.folds, result.weights)


def of_one_fit(result: StudyResult, predictions: Predictions) -> Scored:
    return Scored(result.outcome, predictions.probability, None, result.weights)


def auc_gain(result: StudyResult, new: Comparator, old: Comparator) -> Estimate:
    return compare_auc(result.outcome, new.held_out.probability, old.held_out.probability, result.folds, result.weights)
