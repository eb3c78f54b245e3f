"""Oversampling the rarer outcome."""

from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from rectal_radiomics.training.statistics.arrays import Floats
from rectal_radiomics.training.steps.base import Resampler
from rectal_radiomics.training.steps.context import Context


@dataclass(eq=False, repr=False)
class Smote(Resampler):
    """Adds rows between a patient with the rarer outcome and a near one, until the outcomes are equally common.

    Args:
        neighbours: Among how many of the nearest the partner is drawn.
    """

    step: Literal["smote"] = "smote"
    neighbours: Annotated[int, Field(ge=1)] = 5

    title = "SMOTE"

    def learn(self, x: Floats, y: Floats, context: Context) -> None:
        random = np.random.default_rng(context.seed)
        weights = context.weights
        rare = np.flatnonzero(y == (weights @ y < weights.sum() / 2))
        wanted = round((weights.sum() - 2 * weights[rare].sum()) / weights[rare].mean())
        products = x[rare] @ x[rare].T
        distances = products.diagonal() - 2 * products  # squared, less a constant in each row
        np.fill_diagonal(distances, np.inf)
        nearest = distances.argsort(axis=1)[:, : max(1, min(self.neighbours, len(rare) - 1))]
        parents = np.resize(random.permutation(len(rare)), wanted)
        partners = nearest[parents, random.integers(nearest.shape[1], size=len(parents))]
        self.parents_, self.partners_, self.shares_ = rare[parents], rare[partners], random.random((len(parents), 1))
        self.sources_ = np.concatenate([np.arange(len(y)), self.parents_])

    def resample(self, x: Floats) -> Floats:
        return np.vstack([x, x[self.parents_] + self.shares_ * (x[self.partners_] - x[self.parents_])])

    def describe(self) -> str:
        return (
            f"SMOTE with {self.neighbours} neighbours balanced the outcomes while the signature was built; "
            "probabilities were fitted on real patients only."
        )
