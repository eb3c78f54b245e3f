"""Steps that drop features before any are given a weight."""

from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np
from pydantic import Field
from scipy.special import chdtrc
from scipy.stats import mannwhitneyu

from rectal_radiomics.training.statistics.arrays import Floats
from rectal_radiomics.training.statistics.cox import score_statistics
from rectal_radiomics.training.statistics.reliability import icc
from rectal_radiomics.training.statistics.weights import difference_p, standardise, weighted_ranks
from rectal_radiomics.training.steps.base import Screen
from rectal_radiomics.training.steps.context import Context

Share = Annotated[float, Field(gt=0, lt=1)]

_BLOCK = 256
_TESTS = {
    "mann_whitney": "differed between the outcomes at p ≤ {p:g} in the Mann-Whitney (Wilcoxon rank-sum) test",
    "anova": "differed between the outcomes at p ≤ {p:g} in one-way ANOVA",
    "cox": "reached p ≤ {p:g} in the score test of a univariate Cox regression",
}
_DROPPED = {"weaker": "with the larger rank-sum p", "later": "later in the table"}


def _unit_rows(x: Floats, weights: Floats) -> Floats:
    """Features by rows, such that the product of two is their weighted correlation."""
    return np.ascontiguousarray(standardise(x, weights).values.T) * np.sqrt(weights / weights.sum())


@dataclass(eq=False, repr=False)
class Reliability(Screen):
    """Keeps what agrees with every other reading of the contours, and everything where there is none.

    Args:
        above: The ICC(2,1) that a feature must exceed.
        filter: False to report the ICC and keep every feature.
    """

    step: Literal["icc"] = "icc"
    above: Share = 0.75
    filter: bool = True

    title = "ICC"
    sees_outcome = False

    def learn(self, x: Floats, y: Floats, context: Context) -> None:
        self.icc_: Floats | None = None
        self.support_ = np.ones(x.shape[1], dtype=bool)
        if context.readings:
            self.icc_ = np.min([icc(pair) for pair in context.readings], axis=0)
        if self.icc_ is not None and self.filter:
            self.support_ = self.icc_ > self.above

    def describe(self) -> str:
        if self.filter:
            return f"Features were kept if their ICC(2,1) between readings of the contours was above {self.above:g}."
        return (
            f"Agreement between readings of the contours was measured by ICC(2,1), with {self.above:g} taken as "
            "satisfactory; no feature was dropped for it."
        )


@dataclass(eq=False, repr=False)
class Univariate(Screen):
    """Keeps the features that are related to the outcome on their own.

    Args:
        test: ``mann_whitney``, ``anova`` or, for a Cox model, ``cox``.
        p: The largest p that passes.
    """

    step: Literal["univariate"] = "univariate"
    test: Literal["mann_whitney", "anova", "cox"] = "mann_whitney"
    p: Share = 0.05

    title = "Univariate test"

    def suits(self, *, cox: bool) -> bool:
        return cox == (self.test == "cox")

    def learn(self, x: Floats, y: Floats, context: Context) -> None:
        weights = context.weights
        if self.test == "cox":
            assert context.years is not None
            self.pvalues_ = chdtrc(1, score_statistics(x, context.years, y, weights))
        elif self.test == "anova":  # of two groups, which is Student's test
            self.pvalues_ = difference_p(x, y, weights, context.groups)
        elif np.ptp(weights) == 0 and len(set(context.groups)) == len(y):
            self.pvalues_ = mannwhitneyu(x[y == 1], x[y == 0], method="asymptotic").pvalue
        else:  # SciPy's takes no weights, and Student's test of the ranks is its large-sample form
            self.pvalues_ = difference_p(weighted_ranks(x, weights), y, weights, context.groups)
        self.support_ = self.pvalues_ <= self.p

    def describe(self) -> str:
        return f"Features were kept if they {_TESTS[self.test].format(p=self.p)}."


@dataclass(eq=False, repr=False)
class Spearman(Screen):
    """Goes through the features from the most to the least favoured, keeping those unlike all kept so far.

    Args:
        above: The absolute correlation from which two features are alike.
        drop: Of such a pair, the ``later`` in the table or the one with the ``weaker`` tie to the outcome.
    """

    step: Literal["spearman"] = "spearman"
    above: Share = 0.9
    drop: Literal["weaker", "later"] = "later"

    title = "Spearman pruning"

    def suits(self, *, cox: bool) -> bool:
        return not cox or self.drop == "later"

    def learn(self, x: Floats, y: Floats, context: Context) -> None:
        ranks = _unit_rows(weighted_ranks(x, context.weights), context.weights)
        order = np.arange(len(ranks))
        if self.drop == "weaker":
            # The correlation of ranks with the outcome is the rank-sum test's z, up to a constant.
            strength = np.abs(ranks @ _unit_rows(y[:, None], context.weights)[0]).round(10)
            order = np.argsort(-strength, kind="stable")
        self.support_ = np.zeros(len(ranks), dtype=bool)
        # In blocks, because the whole matrix of 20,000 features would take 3 GB.
        for block in np.split(order, range(_BLOCK, len(order), _BLOCK)):
            block = block[(np.abs(ranks[block] @ ranks[self.support_].T) <= self.above).all(axis=1)]
            alike = np.abs(ranks[block] @ ranks[block].T) > self.above
            dropped = np.zeros(len(block), dtype=bool)
            for position, feature in enumerate(block):
                if not dropped[position]:
                    self.support_[feature] = True
                    dropped |= alike[position]

    def describe(self) -> str:
        return (
            f"Of two features with an absolute Spearman correlation above {self.above:g}, "
            f"the one {_DROPPED[self.drop]} was dropped."
        )


@dataclass(eq=False, repr=False)
class Mrmr(Screen):
    """Greedy, with the mutual information of two normal variables: -ln(1 - r^2) / 2.

    Args:
        keep: How many features to keep.
    """

    step: Literal["mrmr"] = "mrmr"
    keep: Annotated[int, Field(ge=1, le=1000)] = 20

    title = "mRMR"

    def learn(self, x: Floats, y: Floats, context: Context) -> None:
        features = _unit_rows(x, context.weights)

        def information(other: Floats) -> Floats:
            return -np.log1p(-np.minimum(np.square(features @ other), 1 - 1e-12)) / 2

        relevance = information(_unit_rows(y[:, None], context.weights)[0])
        redundancy = np.zeros(len(features))
        self.support_ = np.zeros(len(features), dtype=bool)
        for kept in range(min(self.keep, len(features))):
            best = np.where(self.support_, -np.inf, relevance - redundancy / max(kept, 1)).argmax()
            self.support_[best] = True
            redundancy += information(features[best])

    def describe(self) -> str:
        return f"Minimum-redundancy maximum-relevance selection kept {self.keep} features."
