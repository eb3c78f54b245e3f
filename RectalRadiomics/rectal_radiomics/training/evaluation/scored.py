"""One model's predictions beside the outcomes, and every figure that is measured on them."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from rectal_radiomics.training.statistics.arrays import Flags, Floats, Indices
from rectal_radiomics.training.statistics.calibration import Calibration, brier, calibration
from rectal_radiomics.training.statistics.classification import Classification, classification
from rectal_radiomics.training.statistics.discrimination import (
    CHANCE,
    RESAMPLES,
    auc_bootstrap,
    auc_interval,
    compare_auc,
)
from rectal_radiomics.training.statistics.estimate import Z_95, Estimate, wald
from rectal_radiomics.training.statistics.roc import RocCurve, roc_points


@dataclass(frozen=True)
class Scored:
    """``probability``, ``cutoff`` and ``folds`` are repeats by patients; without folds, one row will do."""

    outcome: Flags
    probability: Floats
    cutoff: Floats
    weights: Floats
    folds: Indices | None = None
    sites: Indices | None = None
    seen: bool = False
    """The model was fitted on these patients."""
    many_features: bool = False
    """Each fold's model chose among radiomic features, which widens the AUC's interval."""

    def among(self, patients: Flags) -> "Scored":
        part = replace(
            self,
            outcome=self.outcome[patients],
            probability=self.probability[..., patients],
            cutoff=self.cutoff[..., patients],
            weights=self.weights[patients],
            sites=None,
        )
        if self.folds is not None:
            part = replace(part, folds=self.folds[:, patients])
        if self.sites is not None and len(set(self.sites[patients])) > 1:
            part = replace(part, sites=self.sites[patients])
        return part

    def across_sites(self) -> "Scored":
        """Comparing patients whatever their site, which rewards a model for telling the sites apart."""
        return replace(self, sites=None)

    @property
    def patients(self) -> int:
        return len(self.outcome)

    @property
    def events(self) -> int:
        return int(self.outcome.sum())

    @property
    def prevalence(self) -> float:
        return float(np.average(self.outcome, weights=self.weights))

    @property
    def mean_probability(self) -> float:
        return float(np.average(np.atleast_2d(self.probability).mean(axis=0), weights=self.weights))

    @cached_property
    def auc(self) -> Estimate:
        return auc_interval(
            self.outcome, self.probability, self.folds, self.weights, self.sites, many_features=self.many_features
        )

    def bootstrap_auc(self, seed: int, resamples: int = RESAMPLES) -> Estimate:
        return auc_bootstrap(
            self.outcome,
            self.probability,
            self.folds,
            self.weights,
            self.sites,
            seed=seed,
            resamples=resamples,
            many_features=self.many_features,
        )

    def auc_difference(self, other: "Scored") -> Estimate:
        return compare_auc(self.outcome, self.probability, other.probability, self.folds, self.weights, self.sites)

    def gain_over(self, rival: "Scored") -> Estimate:
        """The difference in AUC. A rival that fell below chance counts as chance, since anyone can reach that."""
        difference = self.auc_difference(rival)
        if not rival.auc.value < CHANCE:
            return difference
        # Its true AUC is as uncertain as before, so its bad luck must not narrow the interval either.
        over_chance = self.auc.shifted(-CHANCE)
        margin = max(difference.high - difference.value, difference.value - difference.low)
        if not margin > over_chance.value - over_chance.low:
            return over_chance
        return wald(over_chance.value, (margin / Z_95) ** 2).within(-1, 1)

    @property
    def roc(self) -> RocCurve:
        return roc_points(self.outcome, self.probability, self.folds, self.weights, self.sites)

    @property
    def brier(self) -> float:
        return brier(self.outcome, self.probability, self.weights)

    @cached_property
    def calibration(self) -> Calibration:
        return calibration(self.outcome, self.probability, self.folds, self.weights, seen=self.seen)

    @property
    def has_cutoff(self) -> bool:
        return not np.isnan(self.cutoff).any()

    @property
    def called_high(self) -> Flags:
        return np.atleast_2d(self.probability >= self.cutoff)

    @cached_property
    def classification(self) -> Classification:
        return classification(self.outcome, self.called_high, self.weights)
