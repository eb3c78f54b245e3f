"""What a penalised fit minimises. Scores and weights are problems by rows."""

from dataclasses import dataclass
from typing import ClassVar, Literal

import numpy as np
from scipy.special import expit, logit

from rectal_radiomics.training.statistics.arrays import Floats

LossName = Literal["logistic", "squared", "cox"]

_WORST_LOGIT = -np.log(1e-5)  # glmnet's bound on what one patient can cost


@dataclass(frozen=True)
class Slopes:
    """Along each row's score: how steeply the loss falls, and how it curves."""

    residuals: Floats
    curvature: Floats


@dataclass(frozen=True)
class Squared:
    y: Floats

    measure: ClassVar[str] = "Mean squared error"

    def intercepts(self, weights: Floats) -> Floats:
        """The best without any feature, for weights that add up to 1."""
        return weights @ self.y

    def slopes(self, scores: Floats, weights: Floats) -> Slopes:
        return Slopes((self.y - scores) * weights, weights)

    def deviance(self, scores: Floats, weights: Floats) -> Floats:
        return (np.square(self.y - scores) * weights).sum(axis=-1)

    def held_out_deviance(self, scores: Floats, everyone: Floats, held_out: Floats) -> Floats:
        return self.deviance(scores, held_out)

    def sizes(self, weights: Floats) -> Floats:
        """What a deviance is divided by."""
        return weights.sum(axis=-1)


@dataclass(frozen=True)
class Binomial(Squared):
    measure = "Binomial deviance"

    def intercepts(self, weights: Floats) -> Floats:
        return logit((weights @ self.y).clip(1e-6, 1 - 1e-6))

    def slopes(self, scores: Floats, weights: Floats) -> Slopes:
        fitted = expit(scores)
        return Slopes((self.y - fitted) * weights, weights * (fitted * (1 - fitted) + 1e-9))

    def deviance(self, scores: Floats, weights: Floats) -> Floats:
        return 2 * (np.log1p(np.exp(np.minimum(scores * (1 - 2 * self.y), _WORST_LOGIT))) * weights).sum(axis=-1)


class PartialLikelihood(Squared):
    """Cox's, with Breslow's ties as in glmnet. ``y`` is 1 for an event."""

    measure = "Partial likelihood deviance"

    def __init__(self, y: Floats, years: Floats) -> None:
        super().__init__(y)
        self._order = np.argsort(years, kind="stable")
        self._first_at_risk = np.searchsorted(years[self._order], years)
        self._last_lived = np.searchsorted(years[self._order], years, side="right") - 1

    def intercepts(self, weights: Floats) -> Floats:
        return np.zeros(len(weights))

    def slopes(self, scores: Floats, weights: Floats) -> Slopes:
        """The curvature is Poisson's with the baseline hazard held still, which is never too small."""
        risks = weights * np.exp(scores - scores.max(axis=-1, keepdims=True))
        increments = weights * self.y / self._at_risk(risks)
        expected = risks * increments[..., self._order].cumsum(axis=-1)[..., self._last_lived]
        return Slopes(weights * self.y - expected, expected + 1e-9 * weights)

    def deviance(self, scores: Floats, weights: Floats) -> Floats:
        scores = scores - scores.max(axis=-1, keepdims=True)
        at_risk = self._at_risk(weights * np.exp(scores))
        return -2 * (weights * self.y * (scores - np.log(at_risk))).sum(axis=-1)

    def held_out_deviance(self, scores: Floats, everyone: Floats, held_out: Floats) -> Floats:
        """Verweij and van Houwelingen's, since a fold alone has too few patients at risk."""
        return self.deviance(scores, everyone) - self.deviance(scores, everyone - held_out)

    def sizes(self, weights: Floats) -> Floats:
        return weights @ self.y

    def _at_risk(self, risks: Floats) -> Floats:
        from_here_on = risks[..., self._order[::-1]].cumsum(axis=-1)[..., ::-1]
        return np.maximum(from_here_on[..., self._first_at_risk], 1e-300)


Loss = Squared
"""The other two have the same methods."""


def loss_for(name: LossName, y: Floats, years: Floats | None = None) -> Loss:
    if name == "cox":
        if years is None:
            raise ValueError("the Cox loss needs follow-up times")
        return PartialLikelihood(y, years)
    return {"logistic": Binomial, "squared": Squared}[name](y)
