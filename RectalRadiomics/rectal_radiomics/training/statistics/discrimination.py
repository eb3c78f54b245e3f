"""The ROC curve and its area.

With ``folds``, only patients whom the same model scored are compared. Pooling folds would also rank the folds'
models against each other, which pulls a weak model below 0.5 and flatters whatever is compared with it.

``weights`` make up for censoring. Without them late deaths, which are the hard ones to predict, count too little.
"""

import math

import numpy as np

from rectal_radiomics.training.statistics.estimate import Estimate, wald
from rectal_radiomics.training.statistics.repeats import fold_members, refitting_factor
from rectal_radiomics.training.statistics.weights import effective_weights

RESAMPLES = 2000

ArrayOrNone = np.ndarray | None


def auc(y: np.ndarray, scores: np.ndarray, folds: ArrayOrNone = None, weights: ArrayOrNone = None) -> float:
    """The share of pairs of an event and a non-event in which the event scores higher; a tie counts half."""
    return _placements(y, scores, folds, weights)[0]


def auc_interval(y: np.ndarray, scores: np.ndarray, folds: ArrayOrNone = None, weights: ArrayOrNone = None) -> Estimate:
    """With DeLong's interval, and a test against 0.5."""
    area, placements = _placements(y, scores, folds, weights)
    if area in (0, 1):
        # DeLong's interval has no width here. This one is exact for as many pairs as share no patient.
        pairs = min(np.count_nonzero(y), len(y) - np.count_nonzero(y))
        bound = 0.025 ** (1 / pairs)
        low, high = (bound, 1.0) if area else (0.0, 1 - bound)
        return Estimate(area, low, high, 2 * 0.5**pairs)
    excess = wald(area - 0.5, _variance(y, placements, folds, weights))
    return Estimate(area, excess.low + 0.5, excess.high + 0.5, excess.p).within(0, 1)


def compare_auc(
    y: np.ndarray, a: np.ndarray, b: np.ndarray, folds: ArrayOrNone = None, weights: ArrayOrNone = None
) -> Estimate:
    """DeLong's paired test of the AUC of ``a`` less that of ``b``."""
    (area_a, placements_a), (area_b, placements_b) = (_placements(y, scores, folds, weights) for scores in (a, b))
    return wald(area_a - area_b, _variance(y, placements_a - placements_b, folds, weights)).within(-1, 1)


def auc_bootstrap(
    y: np.ndarray, scores: np.ndarray, folds: ArrayOrNone = None, weights: ArrayOrNone = None, *, seed: int = 0
) -> Estimate:
    """With a percentile interval from resampling events and non-events apart."""
    y, scores, area = np.asarray(y, dtype=bool), np.atleast_2d(scores), auc(y, scores, folds, weights)
    if not 0 < area < 1:
        return Estimate(area, math.nan, math.nan)
    random, repeats = np.random.default_rng(seed), _divided_folds(y, scores, folds)
    batches, deviations = max(20, len(scores)), []
    for batch in range(batches):
        # The first row is the cohort itself, so that each repeat's resamples are measured from its own area.
        counts = np.ones((1 + RESAMPLES // batches, len(y)))
        for group in (y, ~y):
            size = int(group.sum())
            counts[1:, group] = random.multinomial(size, np.full(size, 1 / size), len(counts) - 1)
        counts *= effective_weights(weights, len(y))
        row, (wins, pairs) = scores[batch % len(scores)], np.zeros((2, len(counts)))
        for events, others in repeats[batch % len(scores)]:
            wins += (counts[:, events] * _weight_below(row[events], row[others], counts[:, others])).sum(axis=1)
            pairs += counts[:, events].sum(axis=1) * counts[:, others].sum(axis=1)
        areas = wins / np.where(pairs, pairs, np.nan)
        deviations.append(areas[1:] - areas[0])
    low, high = area + np.nanquantile(deviations, [0.025, 0.975]) * math.sqrt(refitting_factor(folds))
    return Estimate(area, low, high).within(0, 1)


def roc_points(
    y: np.ndarray, scores: np.ndarray, folds: ArrayOrNone = None, weights: ArrayOrNone = None
) -> tuple[np.ndarray, np.ndarray]:
    """1 - specificity and sensitivity. The folds' curves are averaged so that the area beneath is ``auc``."""
    from sklearn.metrics import roc_curve

    scores, weight = np.atleast_2d(scores), effective_weights(weights, len(y))
    curves, pairs = [], []
    for row, repeat in zip(scores, _divided_folds(y, scores, folds), strict=True):
        for events, others in repeat:
            members = np.r_[events, others]
            curves.append(roc_curve(y[members], row[members], sample_weight=weight[members])[:2])
            pairs.append(weight[events].sum() * weight[others].sum())
    if not curves:
        return np.empty(0), np.empty(0)
    corners = np.unique(np.concatenate([false for false, _ in curves]))
    # Just before and just after each corner, since a curve may rise straight up there.
    sides = np.column_stack([corners - 1e-12, corners + 1e-12]).ravel()
    return np.repeat(corners, 2), np.average([np.interp(sides, *curve) for curve in curves], axis=0, weights=pairs)


def _divided_folds(y: np.ndarray, scores: np.ndarray, folds: ArrayOrNone) -> list[list[tuple[np.ndarray, np.ndarray]]]:
    """For each repeat, the events and the non-events of every fold that has both."""
    y = np.asarray(y, dtype=bool)
    return [
        [(members[y[members]], members[~y[members]]) for members in repeat if 0 < y[members].sum() < len(members)]
        for repeat in fold_members(folds, scores.shape)
    ]


def _weight_below(scores: np.ndarray, rivals: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """For each score, the weight of the rivals that it beats and half that of those it ties with."""
    order = np.argsort(rivals)
    running = np.insert(weights[..., order].cumsum(axis=-1), 0, 0, axis=-1)
    first, last = (np.searchsorted(rivals[order], scores, side) for side in ("left", "right"))
    return (running[..., first] + running[..., last]) / 2


def _placements(
    y: np.ndarray, scores: np.ndarray, folds: ArrayOrNone, weights: ArrayOrNone
) -> tuple[float, np.ndarray]:
    """The area, and for each repeat and patient the share of their own pairs that is in the right order."""
    scores, weight = np.atleast_2d(scores), effective_weights(weights, len(y))
    placements = np.full(scores.shape, np.nan)
    wins = pairs = 0.0
    for row, out, repeat in zip(scores, placements, _divided_folds(y, scores, folds), strict=True):
        for events, others in repeat:
            beaten = _weight_below(row[events], row[others], weight[others])
            out[events] = beaten / weight[others].sum()
            out[others] = _weight_below(-row[others], -row[events], weight[events]) / weight[events].sum()
            wins += weight[events] @ beaten
            pairs += weight[events].sum() * weight[others].sum()
    # Rounded, so that the sums of weights leave 0.5 and 1 exact.
    return (round(float(wins / pairs), 12) if pairs else math.nan), placements.round(12)


def _variance(y: np.ndarray, placements: np.ndarray, folds: ArrayOrNone, weights: ArrayOrNone) -> float:
    y, weight = np.asarray(y, dtype=bool), effective_weights(weights, len(y))

    def of_mean(row: np.ndarray, group: np.ndarray) -> float:
        shares = weight[group] / weight[group].sum()
        return np.square(shares * (row[group] - shares @ row[group])).sum() * len(shares) / (len(shares) - 1)

    variances = []
    for row in placements:
        groups = [group & ~np.isnan(row) for group in (y, ~y)]
        if min(group.sum() for group in groups) > 1:
            variances.append(sum(of_mean(row, group) for group in groups))
    return float(np.mean(variances)) * refitting_factor(folds) if variances else math.nan
