"""The ROC curve: what one threshold gives for all patients.

Averaging the folds' curves would let each small fold choose its own threshold, and so claim a sensitivity at 100%
specificity that no threshold has.
"""

from dataclasses import dataclass

import numpy as np
from sklearn.metrics import roc_curve

from rectal_radiomics.training.statistics.pairs import blocks_of
from rectal_radiomics.training.statistics.repeats import fold_members
from rectal_radiomics.training.statistics.weights import effective_weights

_GRID = np.linspace(0, 1, 201)


@dataclass(frozen=True)
class RocCurve:
    false_positive_rate: np.ndarray
    sensitivity: np.ndarray


def roc_points(
    y: np.ndarray,
    scores: np.ndarray,
    folds: np.ndarray | None = None,
    weights: np.ndarray | None = None,
    sites: np.ndarray | None = None,
) -> RocCurve:
    """Over all repeats. With ``sites``, each site has its own threshold for a specificity. Empty for one outcome."""
    y, scores = np.asarray(y, dtype=bool), np.atleast_2d(scores)
    weights = effective_weights(weights, len(y))
    if not any(blocks_of(y, scores.shape, None, sites)):
        return RocCurve(np.empty(0), np.empty(0))
    if not varies_within_folds(scores, folds):
        return RocCurve(_GRID, _GRID)
    if sites is not None:
        return _within_sites(y, scores, weights, sites)
    repeats = len(scores)
    false, true, _ = roc_curve(np.tile(y, repeats), scores.ravel(), sample_weight=np.tile(weights, repeats))
    return RocCurve(false, true)


def varies_within_folds(scores: np.ndarray, folds: np.ndarray | None) -> bool:
    """False where each fold gives everyone one score, so that a figure would only compare the folds' event rates."""
    for row, sets in zip(scores, fold_members(folds, scores.shape), strict=True):
        if any(np.ptp(row[members]) > 1e-9 for members in sets):
            return True
    return False


def _within_sites(y: np.ndarray, scores: np.ndarray, weights: np.ndarray, sites: np.ndarray) -> RocCurve:
    """Each event is placed among its own site's non-events.

    Beating all of n non-events shows a specificity of only about n / (n + 1), so each place is a range.
    """
    found, total = np.zeros(len(_GRID)), 0.0
    for row, blocks in zip(scores, blocks_of(y, scores.shape, None, sites), strict=True):
        for block in blocks:
            others = weights[block.others]
            shares = others / (others.sum() + others.mean())
            first = (row[block.others] > row[block.events, None]) @ shares
            last = 1 - (row[block.others] < row[block.events, None]) @ shares
            event_weights = block.pair_weight * weights[block.events] * others.sum()
            found += np.clip((_GRID[:, None] - first) / (last - first), 0, 1) @ event_weights
            total += event_weights.sum()
    return RocCurve(_GRID, found / total)
