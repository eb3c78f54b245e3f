"""The ROC curve and its area.

With ``folds``, only patients whom the same model scored are compared. Pooling folds would also rank the folds'
models against each other, which pulls a weak model below 0.5 and flatters whatever is compared with it.
"""

import math

import numpy as np
from scipy.stats import rankdata

from rectal_radiomics.training.statistics.estimate import UNDEFINED, Estimate, wald
from rectal_radiomics.training.statistics.repeats import fold_members, refitting_factor

RESAMPLES = 2000


def auc(y: np.ndarray, scores: np.ndarray, folds: np.ndarray | None = None) -> float:
    """The share of pairs of an event and a non-event in which the event scores higher; a tie counts half."""
    return _placements(y, scores, folds)[0]


def auc_interval(y: np.ndarray, scores: np.ndarray, folds: np.ndarray | None = None) -> Estimate:
    """With DeLong's interval, and a test against 0.5."""
    area, placements = _placements(y, scores, folds)
    excess = wald(area - 0.5, _variance(y, placements, folds))
    if area in (0, 1):
        # DeLong's interval has no width here. This one is exact for as many pairs as share no patient.
        pairs = min(np.count_nonzero(y), len(y) - np.count_nonzero(y))
        bound = 0.025 ** (1 / pairs)
        low, high = (bound, 1.0) if area else (0.0, 1 - bound)
        return Estimate(area, low, high, 2 * 0.5**pairs)
    return Estimate(area, excess.low + 0.5, excess.high + 0.5, excess.p).within(0, 1)


def compare_auc(y: np.ndarray, a: np.ndarray, b: np.ndarray, folds: np.ndarray | None = None) -> Estimate:
    """DeLong's paired test of the AUC of ``a`` less that of ``b``."""
    (area_a, placements_a), (area_b, placements_b) = _placements(y, a, folds), _placements(y, b, folds)
    return wald(area_a - area_b, _variance(y, placements_a - placements_b, folds)).within(-1, 1)


def auc_bootstrap(y: np.ndarray, scores: np.ndarray, folds: np.ndarray | None = None, seed: int = 0) -> Estimate:
    """With a percentile interval from resampling events and non-events apart."""
    y, scores = np.asarray(y, dtype=bool), np.atleast_2d(scores)
    area = auc(y, scores, folds)
    if not 0 < area < 1:
        return UNDEFINED if math.isnan(area) else Estimate(area, math.nan, math.nan)
    random = np.random.default_rng(seed)
    members = fold_members(folds, scores.shape)
    batches = max(20, len(scores))
    deviations = []
    for batch in range(batches):
        # The first row is the cohort itself, so that each repeat's resamples are measured from its own area.
        counts = np.ones((1 + RESAMPLES // batches, len(y)))
        for group in (y, ~y):
            size = int(group.sum())
            counts[1:, group] = random.multinomial(size, np.full(size, 1 / size), len(counts) - 1)
        repeat = batch % len(scores)
        areas = _weighted_areas(y, scores[repeat], members[repeat], counts)
        deviations.append(areas[1:] - areas[0])
    low, high = area + np.nanquantile(deviations, [0.025, 0.975]) * math.sqrt(refitting_factor(folds))
    return Estimate(area, low, high).within(0, 1)


def roc_points(y: np.ndarray, scores: np.ndarray, folds: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
    """1 - specificity and sensitivity. The folds' curves are averaged so that the area beneath is ``auc``."""
    from sklearn.metrics import roc_curve

    y, scores = np.asarray(y, dtype=bool), np.atleast_2d(scores)
    curves, pairs = [], []
    for row, repeat in zip(scores, fold_members(folds, scores.shape), strict=True):
        for members in repeat:
            if count := y[members].sum() * (~y[members]).sum():
                curves.append(roc_curve(y[members], row[members])[:2])
                pairs.append(count)
    if not curves:
        return np.empty(0), np.empty(0)
    corners = np.unique(np.concatenate([false for false, _ in curves]))
    # Just before and just after each corner, since a curve may rise straight up there.
    sides = np.column_stack([corners - 1e-12, corners + 1e-12]).ravel()
    return np.repeat(corners, 2), np.average([np.interp(sides, *curve) for curve in curves], axis=0, weights=pairs)


def _placements(y: np.ndarray, scores: np.ndarray, folds: np.ndarray | None) -> tuple[float, np.ndarray]:
    """The area, and for each repeat and patient the share of their own pairs that is in the right order."""
    y, scores = np.asarray(y, dtype=bool), np.atleast_2d(scores)
    placements = np.full(scores.shape, np.nan)
    wins = pairs = 0.0
    for row, out, repeat in zip(scores, placements, fold_members(folds, scores.shape), strict=True):
        for members in repeat:
            events, others = members[y[members]], members[~y[members]]
            if len(events) and len(others):
                ranks = rankdata(row[np.r_[events, others]])
                beaten = ranks[: len(events)] - rankdata(row[events])
                out[events] = beaten / len(others)
                out[others] = 1 - (ranks[len(events) :] - rankdata(row[others])) / len(events)
                wins += beaten.sum()
                pairs += len(events) * len(others)
    return (float(wins / pairs) if pairs else math.nan), placements


def _variance(y: np.ndarray, placements: np.ndarray, folds: np.ndarray | None) -> float:
    y = np.asarray(y, dtype=bool)
    variances = []
    for row in placements:
        groups = [row[group & ~np.isnan(row)] for group in (y, ~y)]
        if min(map(len, groups)) > 1:
            variances.append(sum(group.var(ddof=1) / len(group) for group in groups))
    return float(np.mean(variances)) * refitting_factor(folds) if variances else math.nan


def _weighted_areas(y: np.ndarray, scores: np.ndarray, repeat: list[np.ndarray], counts: np.ndarray) -> np.ndarray:
    wins, pairs = np.zeros((2, len(counts)))
    for members in repeat:
        events, others = members[y[members]], members[~y[members]]
        others = others[np.argsort(scores[others])]
        below = np.pad(counts[:, others].cumsum(axis=1), ((0, 0), (1, 0)))
        first = np.searchsorted(scores[others], scores[events], "left")
        last = np.searchsorted(scores[others], scores[events], "right")
        wins += (counts[:, events] * (below[:, first] + below[:, last])).sum(axis=1) / 2
        pairs += counts[:, events].sum(axis=1) * below[:, -1]
    return wins / np.where(pairs, pairs, np.nan)
