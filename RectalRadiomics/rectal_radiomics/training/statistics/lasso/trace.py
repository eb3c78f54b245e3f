"""A cross-validated LASSO path, as a report draws it."""

from dataclasses import dataclass

from rectal_radiomics.training.statistics.arrays import Floats


@dataclass(frozen=True)
class LassoPath:
    """The cross-validated LASSO on all patients; arrays have one entry per lambda, largest first."""

    lambdas: Floats
    coefficients: Floats
    """Lambdas by the features that ever enter, in units of their standard deviation."""
    measure: str
    """Such as "Binomial deviance" or "AUC"."""
    mean: Floats
    standard_error: Floats
    chosen: int
