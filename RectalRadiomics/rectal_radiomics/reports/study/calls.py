"""Who is called high, and which compared model plays which part."""

import numpy as np

from rectal_radiomics.training.results import Comparator, Predictions, Role, StudyResult


def called_high(predictions: Predictions) -> np.ndarray | None:
    """None for a model without a cut-off for every patient."""
    return None if np.isnan(predictions.cutoff).any() else predictions.probability >= predictions.cutoff


def playing(result: StudyResult, role: Role) -> Comparator | None:
    return next((comparator for comparator in result.comparators if comparator.role == role), None)


def validation_name(result: StudyResult) -> str:
    """What the headline figures are called."""
    return "validation" if result.folds is None else "cross-validated"


def folds_of(result: StudyResult, patients: np.ndarray) -> np.ndarray | None:
    return None if result.folds is None else result.folds[:, patients]
