"""The area under the ROC curve.

``folds`` and ``sites`` say which patients are compared: see ``pairs``. ``weights`` make up for censoring. Without them
late deaths, which are the hard ones to predict, count too little.
"""

import math
from dataclasses import dataclass

import numpy as np

from rectal_radiomics.training.statistics.estimate import Estimate, wald
from rectal_radiomics.training.statistics.pairs import Block, blocks_of, in_order, weight_below
from rectal_radiomics.training.statistics.repeats import refitting_factor
from rectal_radiomics.training.statistics.weights import effective_weights

RESAMPLES = 2000
CHANCE = 0.5

ArrayOrNone = np.ndarray | None


def auc(
    y: np.ndarray, scores: np.ndarray, folds: ArrayOrNone = None, weights: ArrayOrNone = None, sites: ArrayOrNone = None
) -> float:
    """The share of pairs of an event and a non-event in which the event scores higher; a tie counts half."""
    scores = np.atleast_2d(scores)
    return _Comparison.of(y, scores, folds, weights, sites).area(scores)


def auc_interval(
    y: np.ndarray,
    scores: np.ndarray,
    folds: ArrayOrNone = None,
    weights: ArrayOrNone = None,
    sites: ArrayOrNone = None,
    *,
    many_features: bool = False,
) -> Estimate:
    """With DeLong's interval, and a test against 0.5."""
    scores = np.atleast_2d(scores)
    comparison = _Comparison.of(y, scores, folds, weights, sites)
    area = comparison.area(scores)
    if area in (0, 1):
        return _perfect(area, comparison.separate_pairs())
    # Chance is a model that gives everyone one score.
    variance = comparison.variance(scores, np.zeros(scores.shape)) * refitting_factor(
        folds, many_features=many_features
    )
    return wald(area - CHANCE, variance).shifted(CHANCE).within(0, 1)


def compare_auc(
    y: np.ndarray,
    a: np.ndarray,
    b: np.ndarray,
    folds: ArrayOrNone = None,
    weights: ArrayOrNone = None,
    sites: ArrayOrNone = None,
) -> Estimate:
    """DeLong's paired test of the AUC of ``a`` less that of ``b``."""
    a, b = np.atleast_2d(a), np.atleast_2d(b)
    comparison = _Comparison.of(y, a, folds, weights, sites)
    variance = comparison.variance(a, b) * refitting_factor(folds)
    return wald(comparison.area(a) - comparison.area(b), variance).within(-1, 1)


def auc_bootstrap(
    y: np.ndarray,
    scores: np.ndarray,
    folds: ArrayOrNone = None,
    weights: ArrayOrNone = None,
    sites: ArrayOrNone = None,
    *,
    seed: int = 0,
    resamples: int = RESAMPLES,
    many_features: bool = False,
) -> Estimate:
    """With a percentile interval from resampling events and non-events apart."""
    scores = np.atleast_2d(scores)
    comparison = _Comparison.of(y, scores, folds, weights, sites)
    area = comparison.area(scores)
    if not 0 < area < 1:
        return Estimate(area, math.nan, math.nan)
    random = np.random.default_rng(seed)
    batches = max(20, len(scores))
    deviations = []
    for batch in range(batches):
        # The first row is the cohort itself, so that each repeat's resamples are measured from its own area.
        counts = np.ones((1 + resamples // batches, len(y)))
        for group in (comparison.y, ~comparison.y):
            size = int(group.sum())
            counts[1:, group] = random.multinomial(size, np.full(size, 1 / size), len(counts) - 1)
        repeat = batch % len(scores)
        wins, pairs = _wins_and_pairs(scores[repeat], comparison.repeats[repeat], counts * comparison.weights)
        areas = wins / np.where(pairs, pairs, np.nan)
        deviations.append(areas[1:] - areas[0])
    widening = math.sqrt(refitting_factor(folds, many_features=many_features))
    low, high = area + widening * np.nanquantile(deviations, [0.025, 0.975])
    return Estimate(area, low, high).within(0, 1)


def binormal_variance(area: float, events: float, others: float) -> float:
    """Hanley and McNeil's variance of an AUC, from the numbers of patients alone."""
    two_events = area / (2 - area) - area**2
    two_others = 2 * area**2 / (1 + area) - area**2
    return (area * (1 - area) + (events - 1) * two_events + (others - 1) * two_others) / (events * others)


def _perfect(area: float, pairs: int) -> Estimate:
    """DeLong's interval has no width at 0 and 1. This one is exact for as many pairs as share no patient."""
    bound = 0.025 ** (1 / pairs)
    p = 2 * 0.5**pairs
    if area == 1:
        return Estimate(area, bound, 1.0, p)
    return Estimate(area, 0.0, 1 - bound, p)


def _wins_and_pairs(scores: np.ndarray, blocks: list[Block], weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The weight of the pairs that are in the right order, and of all pairs, for each row of ``weights``."""
    wins, pairs = np.zeros((2, len(weights)))
    for block in blocks:
        events, others = weights[:, block.events], weights[:, block.others]
        beaten = weight_below(scores[block.events], scores[block.others], others)
        wins += block.pair_weight * (events * beaten).sum(axis=1)
        pairs += block.pair_weight * events.sum(axis=1) * others.sum(axis=1)
    return wins, pairs


@dataclass(frozen=True)
class _Comparison:
    """Who is compared with whom, and with what weight."""

    y: np.ndarray
    weights: np.ndarray
    repeats: list[list[Block]]
    within_sites: bool

    @classmethod
    def of(
        cls, y: np.ndarray, scores: np.ndarray, folds: ArrayOrNone, weights: ArrayOrNone, sites: ArrayOrNone
    ) -> "_Comparison":
        repeats = blocks_of(y, scores.shape, folds, sites)
        return cls(np.asarray(y, dtype=bool), effective_weights(weights, len(y)), repeats, sites is not None)

    def area(self, scores: np.ndarray) -> float:
        totals = np.zeros((2, 1))
        for row, blocks in zip(scores, self.repeats, strict=True):
            totals += _wins_and_pairs(row, blocks, self.weights[None])
        wins, pairs = totals.ravel().tolist()
        if not pairs:
            return math.nan
        return round(wins / pairs, 12)  # so that the sums of weights leave 0.5 and 1 exact

    def separate_pairs(self) -> int:
        """How many pairs can be made that share no patient."""
        if not self.within_sites:
            return int(min(self.y.sum(), (~self.y).sum()))
        blocks = max(self.repeats, key=len)
        return sum(min(len(block.events), len(block.others)) for block in blocks)

    def variance(self, a: np.ndarray, b: np.ndarray) -> float:
        """Of the AUC of ``a`` less that of ``b``, for one repeat."""
        of_repeat = self._delong_variance
        if self.within_sites:
            of_repeat = self._pairwise_variance
        variances = np.array([of_repeat(*repeat) for repeat in zip(a, b, self.repeats, strict=True)])
        if np.isnan(variances).all():
            return math.nan
        return float(np.nanmean(variances))

    def _delong_variance(self, a: np.ndarray, b: np.ndarray, blocks: list[Block]) -> float:
        placements = self._placements(a, blocks) - self._placements(b, blocks)
        variance = 0.0
        for outcome in (self.y, ~self.y):
            group = outcome & ~np.isnan(placements)
            size = group.sum()
            if size < 2:
                return math.nan
            shares = self.weights[group] / self.weights[group].sum()
            deviations = placements[group] - shares @ placements[group]
            variance += np.square(shares * deviations).sum() * size / (size - 1)
        return variance

    def _placements(self, scores: np.ndarray, blocks: list[Block]) -> np.ndarray:
        """For each patient, the share of their own pairs that is in the right order."""
        placements = np.full(len(scores), np.nan)
        for block in blocks:
            events, others = block.events, block.others
            placements[events] = weight_below(scores[events], scores[others], self.weights[others])
            placements[events] /= self.weights[others].sum()
            placements[others] = weight_below(-scores[others], -scores[events], self.weights[events])
            placements[others] /= self.weights[events].sum()
        return placements.round(12)

    def _pairwise_variance(self, a: np.ndarray, b: np.ndarray, blocks: list[Block]) -> float:
        """A U-statistic's variance. DeLong's counts each pair for both its patients, which doubles it in tiny sites."""
        separate = sum(min(len(block.events), len(block.others)) for block in blocks)
        if separate < 2:
            return math.nan
        gains = [in_order(a, block) - in_order(b, block) for block in blocks]
        weights = [
            block.pair_weight * np.outer(self.weights[block.events], self.weights[block.others]) for block in blocks
        ]
        total = sum(weight.sum() for weight in weights)
        mean = sum((weight * gain).sum() for weight, gain in zip(weights, gains, strict=True)) / total
        by_patient = by_pair = 0.0
        for weight, gain in zip(weights, gains, strict=True):
            residuals = weight * (gain - mean) / total
            by_patient += np.square(residuals.sum(axis=0)).sum() + np.square(residuals.sum(axis=1)).sum()
            by_pair += np.square(residuals).sum()
        return max(by_patient - by_pair, by_pair) * separate / (separate - 1)
