"""Whether a patient is like the training patients, judged from all of a model's numbers together."""

from typing import Self

import numpy as np
from pydantic import Field, model_validator

from rectal_radiomics.documents import Document
from rectal_radiomics.models.transforms import Floats

_LINEAR_UP_TO = 3.0


class DomainInput(Document):
    """How one feature or clinical number was spread over the training patients."""

    column: str
    median: float
    below: float = Field(gt=0)
    """The unit of a value's distance below the median."""
    above: float = Field(gt=0)
    loadings: tuple[float, ...] = ()
    """On the factors that the inputs share."""
    noise: float = Field(gt=0)
    """The variance that those factors leave."""


class Domain(Document):
    """A patient is outside it if their Mahalanobis distance from the training patients is above ``limit``."""

    inputs: tuple[DomainInput, ...] = Field(min_length=1)
    limit: float = Field(gt=0)

    @model_validator(mode="after")
    def _shares_factors(self) -> Self:
        if len({len(each.loadings) for each in self.inputs}) > 1:
            raise ValueError("every input of the domain must have as many loadings")
        return self

    def deviations(self, values: Floats) -> Floats:
        """``values`` is patients by inputs."""
        median, below, above = np.array([(each.median, each.below, each.above) for each in self.inputs]).T
        return deviations(values, median, below, above)

    def distances(self, values: Floats) -> Floats:
        noise = np.array([each.noise for each in self.inputs])
        loadings = np.array([each.loadings for each in self.inputs])
        return mahalanobis(self.deviations(values), loadings, noise)


def deviations(values: Floats, median: Floats, below: Floats, above: Floats) -> Floats:
    """Like z-scores, with each side in its own unit and far values drawn in, since features have long tails."""
    with np.errstate(over="ignore"):
        scores = np.nan_to_num((values - median) / np.where(values < median, below, above))
    return _LINEAR_UP_TO * np.arcsinh(scores / _LINEAR_UP_TO)


def mahalanobis(scores: Floats, loadings: Floats, noise: Floats) -> Floats:
    """Under the covariance ``loadings @ loadings.T + diag(noise)``, by Woodbury's identity."""
    weighted = loadings / noise[:, None]
    on_factors = scores @ weighted
    precision = np.eye(loadings.shape[1]) + loadings.T @ weighted
    explained = (on_factors * np.linalg.solve(precision, on_factors.T).T).sum(axis=1)
    return np.sqrt(np.maximum(np.square(scores) @ (1 / noise) - explained, 0))
