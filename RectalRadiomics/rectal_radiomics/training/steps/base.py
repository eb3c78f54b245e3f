"""The four kinds of step. A new step subclasses one of them, and a recipe can then name it."""

from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np
from pydantic import ConfigDict
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.feature_selection import SelectorMixin

from rectal_radiomics.models.transforms import Transform
from rectal_radiomics.training.statistics.arrays import Flags, Floats, Indices
from rectal_radiomics.training.statistics.lasso.trace import LassoPath
from rectal_radiomics.training.steps.context import Context


@dataclass(frozen=True)
class Batch:
    """What passes from one step to the next: the training rows, and what has been done to each feature so far."""

    x: Floats
    y: Floats
    context: Context
    columns: Indices
    """The position of each of the columns of ``x`` among the candidates."""
    transformers: tuple[tuple["Transformer", Indices], ...] = ()
    """Each with the position that each of the columns of ``x`` had in its input."""

    def keep(self, kept: Indices) -> "Batch":
        transformers = tuple((step, positions[kept]) for step, positions in self.transformers)
        return Batch(self.x[:, kept], self.y, self.context.of_columns(kept), self.columns[kept], transformers)

    def transforms(self, column: int) -> list[Transform]:
        """All that was done to one of the columns of ``x``, as a model file stores it."""
        found: list[Transform] = []
        for step, positions in self.transformers:
            found += step.stored(int(positions[column]))
        return found


class Step(BaseEstimator):
    """A subclass is a dataclass whose fields are its keys in a recipe; the default of ``step`` is its name."""

    __pydantic_config__ = ConfigDict(extra="forbid", allow_inf_nan=False)
    by_name: ClassVar[dict[str, type["Step"]]] = {}
    title: ClassVar[str]
    sees_outcome: ClassVar[bool] = True
    step: str

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        if "step" in vars(cls):
            Step.by_name[cls.step] = cls
            cls.title = getattr(cls, "title", cls.step)

    def fit(self, x: Floats, y: Floats, context: Context | None = None) -> Self:
        """Learn from rows by features ``x`` and the outcome ``y``, 0 or 1. By default all rows weigh the same."""
        x = np.asarray(x, dtype=float)
        self.n_features_in_ = x.shape[1]
        self.learn(x, np.asarray(y, dtype=float), context or Context.plain(len(x)))
        return self

    def learn(self, x: Floats, y: Floats, context: Context) -> None:
        """Set what the step learns, from training rows alone. ``x`` has no gaps."""

    def suits(self, *, cox: bool) -> bool:
        """Whether it can serve a Cox model, or a logistic one. A yes-or-no outcome is assumed, if it sees any."""
        return not (cox and self.sees_outcome)

    def apply(self, batch: Batch) -> Batch:
        """What the next step receives. Each of the four kinds defines it."""
        raise NotImplementedError

    def describe(self) -> str:
        """A sentence for a methods paragraph."""
        return f"The step '{self.step}' was applied."


class Screen(SelectorMixin, Step):
    """Keeps the features for which ``learn`` sets ``support_``."""

    support_: Flags

    def apply(self, batch: Batch) -> Batch:
        return batch.keep(np.flatnonzero(self.support_))

    def _get_support_mask(self) -> Flags:
        return self.support_


class Transformer(TransformerMixin, Step):
    """Changes each feature's values, in the way that ``stored`` gives for the model file."""

    def stored(self, column: int) -> list[Transform]:
        """What is done to the feature at position ``column`` of the ``x`` that was learnt from."""
        raise NotImplementedError

    def transform(self, x: Floats) -> Floats:
        """``x`` after the stored transforms. A step may override this with a faster way to the same values."""
        changed = np.array(x, dtype=float)
        for column in range(changed.shape[1]):
            for transform in self.stored(column):
                changed[:, column] = transform.apply(changed[:, column])
        return changed

    def apply(self, batch: Batch) -> Batch:
        transformers = (*batch.transformers, (self, np.arange(len(batch.columns))))
        return replace(batch, x=self.transform(batch.x), transformers=transformers)


class Resampler(Step):
    """Changes the rows that later steps learn from, and nothing about a patient who is scored."""

    sources_: Indices
    """For each new row, the old one whose outcome, weight and fold it takes."""

    def resample(self, x: Floats) -> Floats:
        """The new rows, one for each of ``sources_``."""
        return x[self.sources_]

    def apply(self, batch: Batch) -> Batch:
        context = batch.context.of_rows(self.sources_)
        return replace(batch, x=self.resample(batch.x), y=batch.y[self.sources_], context=context)


class Regression(Step):
    """Sets ``coef_`` and ``intercept_``. Later steps see only the features whose weight is not zero."""

    coef_: Floats
    intercept_: float
    path_: LassoPath | None = None
    folds_: Indices | None = None
    """Where the step cross-validates itself, each row's fold."""
    fold_coef_: Floats
    """With ``folds_``: folds by features, the weights from the rows outside each fold."""

    @property
    def gives_logits(self) -> bool:
        """Whether the score is meant to serve as a logit as it stands."""
        return False

    def decision_function(self, x: Floats) -> Floats:
        return self.intercept_ + x @ self.coef_

    def apply(self, batch: Batch) -> Batch:
        return batch.keep(np.flatnonzero(self.coef_))
