"""The training patients in summary, for comparing another cohort with them."""

from collections.abc import Sequence

import numpy as np

from rectal_radiomics.models.evidence import Summary
from rectal_radiomics.training.data.predictors import Predictor
from rectal_radiomics.training.data.records import Variable
from rectal_radiomics.training.data.sample import Sample
from rectal_radiomics.training.statistics.arrays import Indices


def summarise_cohort(predictors: Sequence[Predictor], sample: Sample) -> tuple[Summary, ...]:
    """These predictors, and sex and age where they are not among them."""
    variables = {predictor.term.name: predictor.variable for predictor in predictors}
    labels = {variable.name.casefold() for variable in variables.values()}
    variables |= {each.name: each for each in sample.demographics if each.name.casefold() not in labels}
    return tuple(summarise(name, variable, sample.first_rows) for name, variable in variables.items())


def summarise(name: str, variable: Variable, rows: Indices) -> Summary:
    """Over these rows, one for each patient."""
    values = variable.values[rows]
    known = values[~np.isnan(values)]
    summary = Summary(
        name=name, label=variable.name, unit=variable.unit, known=len(known), missing=len(values) - len(known)
    )
    if variable.levels:
        counts = np.bincount(known.astype(int), minlength=len(variable.levels)).tolist()
        return summary.model_copy(update={"counts": dict(zip(variable.levels, counts, strict=True))})
    if len(known) < 2:
        return summary
    quartiles = tuple(np.quantile(known, [0.25, 0.5, 0.75]).tolist())
    return summary.model_copy(update={"mean": known.mean(), "sd": known.std(ddof=1), "quartiles": quartiles})
