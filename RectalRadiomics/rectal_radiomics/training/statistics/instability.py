"""How far a patient's probability would move if the model were trained on another cohort of the same size."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, ndtr, ndtri

from rectal_radiomics.training.statistics.calibration import logits_of
from rectal_radiomics.training.statistics.estimate import Z_95

_NORMAL_SCORES = ndtri((np.arange(40) + 0.5) / 40)
_SUREST = 1e-9


@dataclass(frozen=True)
class Instability:
    """One entry for each patient."""

    low: np.ndarray
    high: np.ndarray
    mean_change: np.ndarray
    regrouped: np.ndarray
    """The chance of falling on the other side of the cut-off."""


def instability(final: np.ndarray, refitted: np.ndarray, folds: int, cutoff: np.ndarray) -> Instability:
    """The grouped jackknife of each patient's logit; ``refitted`` is the validation fits by patients.

    Those fits share most of their patients, so their variance is about 1 / (folds - 1) of that between cohorts.
    """
    (centre,) = logits_of(final)
    deviation = np.sqrt((folds - 1) * logits_of(refitted).var(axis=0)) + _SUREST
    others = expit(centre + deviation * _NORMAL_SCORES[:, None])
    return Instability(
        low=expit(centre - Z_95 * deviation),
        high=expit(centre + Z_95 * deviation),
        mean_change=np.abs(others - final).mean(axis=0),
        regrouped=ndtr(-np.abs(centre - logits_of(cutoff)[0]) / deviation),
    )
