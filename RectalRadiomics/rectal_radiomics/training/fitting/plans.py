"""What a model is to be made from."""

from collections.abc import Sequence
from dataclasses import dataclass

from rectal_radiomics.training.data.predictors import Predictor
from rectal_radiomics.training.steps import Step


@dataclass(frozen=True)
class SignaturePlan:
    columns: tuple[int, ...]
    """The candidates' positions among the study's features."""
    steps: tuple[Step, ...]


@dataclass(frozen=True)
class ModelPlan:
    signature: SignaturePlan | None = None
    screened: bool = False
    """Takes the study's clinical predictors that pass the recipe's screen."""
    fixed: Sequence[Predictor] = ()
    """Predictors that enter in any case."""
    as_published: bool = False
    """The papers' way: the equation is fitted on the signature's own training scores, without priors or sites."""
    most_features: int | None = None
    """Shortens the signature; by default as the recipe says."""
