"""What the steps share."""

from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np
from pydantic import ConfigDict
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin

from rectal_radiomics.training.statistics.arrays import Flags, Floats, Indices
from rectal_radiomics.training.statistics.folds import draw_folds, usable_folds


@dataclass(frozen=True)
class Context:
    """What a step may need to know beyond the features and the outcome."""

    weights: Floats
    groups: Indices
    """The patient that each row belongs to."""
    seed: int = 0
    readings: tuple[Floats, ...] = ()
    """For each other reading of the contours: both readings, by the patients who have it, by features."""

    @classmethod
    def plain(cls, rows: int) -> Self:
        return cls(np.ones(rows), np.arange(rows))

    def of_rows(self, rows: Flags | Indices) -> Self:
        return replace(self, weights=self.weights[rows], groups=self.groups[rows])

    def of_columns(self, columns: Flags | Indices) -> Self:
        return replace(self, readings=tuple(pair[..., columns] for pair in self.readings))

    def folds(self, y: Floats, wanted: int, repeats: int = 1) -> Indices:
        return draw_folds(y, self.groups, usable_folds(wanted, y, self.groups), repeats, self.seed)


class Step(BaseEstimator):
    """Subclasses are dataclasses, so that pydantic checks a recipe against the estimator's own parameters."""

    __pydantic_config__ = ConfigDict(extra="forbid", allow_inf_nan=False)
    title: ClassVar[str]
    sees_outcome: ClassVar[bool] = True

    def fit(self, x: Floats, y: Floats, context: Context | None = None) -> Self:
        x = np.asarray(x, dtype=float)
        self.n_features_in_ = x.shape[1]
        self._learn(x, np.asarray(y, dtype=float), context or Context.plain(len(x)))
        return self

    def _learn(self, x: Floats, y: Floats, context: Context) -> None:
        raise NotImplementedError

    def describe(self) -> str:
        """A sentence for a methods paragraph."""
        raise NotImplementedError


class Screen(SelectorMixin, Step):
    """A step that keeps some of the features."""

    support_: Flags

    def _get_support_mask(self) -> Flags:
        return self.support_


class Weighing(Step):
    """A step that gives each feature a weight. Later steps see only the features whose weight is not zero."""

    coef_: Floats
    intercept_: float

    @property
    def gives_logits(self) -> bool:
        """Whether the score is meant to serve as a logit as it stands."""
        return False

    def decision_function(self, x: Floats) -> Floats:
        return self.intercept_ + x @ self.coef_
