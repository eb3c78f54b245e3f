"""Weights that stand in for patients lost to follow-up."""

import numpy as np


def effective_weights(weights: np.ndarray | None, patients: int) -> np.ndarray:
    """Scaled to add up to Kish's effective number of patients, so that weighting never narrows an interval."""
    return np.ones(patients) if weights is None else weights * weights.sum() / (weights @ weights)
