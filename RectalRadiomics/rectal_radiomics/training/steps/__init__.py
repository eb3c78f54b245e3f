"""The steps that a recipe composes, as scikit-learn estimators whose parameters are the recipe's keys."""

from rectal_radiomics.training.steps.base import Regression, Resampler, Screen, Step, Transformer
from rectal_radiomics.training.steps.blend import Blend
from rectal_radiomics.training.steps.context import Context
from rectal_radiomics.training.steps.regression import Lasso, Logistic
from rectal_radiomics.training.steps.scaling import Scale
from rectal_radiomics.training.steps.screens import Mrmr, Reliability, Spearman, Univariate
from rectal_radiomics.training.steps.smote import Smote

__all__ = [
    "Blend",
    "Context",
    "Lasso",
    "Logistic",
    "Mrmr",
    "Regression",
    "Reliability",
    "Resampler",
    "Scale",
    "Screen",
    "Smote",
    "Spearman",
    "Step",
    "Transformer",
    "Univariate",
]
