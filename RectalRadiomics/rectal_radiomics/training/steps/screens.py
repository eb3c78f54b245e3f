"""Steps that drop features before any are weighed."""

from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np
from pydantic import Field
from scipy.stats import mannwhitneyu, rankdata, ttest_ind

from rectal_radiomics.training.statistics.arrays import Floats
from rectal_radiomics.training.statistics.lasso.choice import standardise
from rectal_radiomics.training.statistics.reliability import icc
from rectal_radiomics.training.steps.base import Screen
from rectal_radiomics.training.steps.context import Context

Share = Annotated[float, Field(gt=0, lt=1)]

_BLOCK = 256


def _unit_rows(x: Floats) -> Floats:
    """Features by rows, such that the product of two is their correlation."""
    return np.ascontiguousarray(standardise(x, np.ones(len(x)))[0].T) / np.sqrt(len(x))


@dataclass(eq=False, repr=False)
class Reliability(Screen):
    """Keeps what agrees with every other reading of the contours, and everything where there is none."""

    step: Literal["icc"] = "icc"
    above: Share = 0.75

    title = "ICC"
    sees_outcome = False

    def learn(self, x: Floats, y: Floats, context: Context) -> None:
        self.icc_ = np.min([icc(pair) for pair in context.readings], axis=0) if context.readings else None
        self.support_ = np.ones(x.shape[1], dtype=bool) if self.icc_ is None else self.icc_ > self.above

    def describe(self) -> str:
        return f"Features were kept if their ICC(2,1) between readings of the contours was above {self.above:g}."


@dataclass(eq=False, repr=False)
class Univariate(Screen):
    step: Literal["univariate"] = "univariate"
    test: Literal["mann_whitney", "anova"] = "mann_whitney"
    p: Share = 0.05

    title = "Univariate test"

    def learn(self, x: Floats, y: Floats, context: Context) -> None:
        cases, controls = x[y == 1], x[y == 0]
        if self.test == "anova":  # of two groups, which is Student's test
            self.pvalues_ = ttest_ind(cases, controls).pvalue
        else:
            self.pvalues_ = mannwhitneyu(cases, controls, method="asymptotic").pvalue
        self.support_ = self.pvalues_ <= self.p

    def describe(self) -> str:
        test = "one-way ANOVA" if self.test == "anova" else "the Mann-Whitney (Wilcoxon rank-sum) test"
        return f"Features were kept if they differed between the outcomes at p ≤ {self.p:g} in {test}."


@dataclass(eq=False, repr=False)
class Spearman(Screen):
    """Goes through the features from the most to the least favoured, keeping those unlike all kept so far."""

    step: Literal["spearman"] = "spearman"
    above: Share = 0.9
    drop: Literal["weaker", "later"] = "later"

    title = "Spearman pruning"

    def learn(self, x: Floats, y: Floats, context: Context) -> None:
        ranks = _unit_rows(rankdata(x, axis=0))
        # The correlation of ranks with the outcome is the rank-sum test's z, up to a constant.
        strength = np.abs(ranks @ y).round(10) if self.drop == "weaker" else np.zeros(len(ranks))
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
        loser = "with the larger rank-sum p" if self.drop == "weaker" else "later in the table"
        return (
            f"Of two features with an absolute Spearman correlation above {self.above:g}, the one {loser} was dropped."
        )


@dataclass(eq=False, repr=False)
class Mrmr(Screen):
    """Greedy, with the mutual information of two normal variables: -ln(1 - r^2) / 2."""

    step: Literal["mrmr"] = "mrmr"
    keep: Annotated[int, Field(ge=1, le=1000)] = 20

    title = "mRMR"

    def learn(self, x: Floats, y: Floats, context: Context) -> None:
        features = _unit_rows(x)

        def information(other: Floats) -> Floats:
            return -np.log1p(-np.minimum(np.square(features @ other), 1 - 1e-12)) / 2

        relevance, redundancy = information(_unit_rows(y[:, None])[0]), np.zeros(len(features))
        self.support_ = np.zeros(len(features), dtype=bool)
        for kept in range(min(self.keep, len(features))):
            best = np.where(self.support_, -np.inf, relevance - redundancy / max(kept, 1)).argmax()
            self.support_[best] = True
            redundancy += information(features[best])

    def describe(self) -> str:
        return f"Minimum-redundancy maximum-relevance selection kept {self.keep} features."
