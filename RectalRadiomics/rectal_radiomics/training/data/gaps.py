"""A study's clinical predictors, for which a patient with a gap stays in the study."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from rectal_radiomics.errors import InputError
from rectal_radiomics.tables.columns import Column
from rectal_radiomics.training.data.clinical import code_column
from rectal_radiomics.training.data.predictors import Predictor
from rectal_radiomics.training.data.sample import Sample
from rectal_radiomics.wording import counted, listed

MOST_MISSING = 0.5


@dataclass(frozen=True)
class Clinical:
    predictors: list[Predictor]
    """NaN where a value is missing, to be imputed inside each fold."""
    notes: list[str]


def clinical_predictors(sample: Sample, columns: Sequence[Column]) -> Clinical:
    predictors, notes = [], []
    for whole in columns:
        column = replace(whole, texts=[whole.texts[row] for row in sample.rows])
        term = code_column(column)
        values = np.zeros(len(sample.rows))
        if term:
            predictor = Predictor.of_column(term, column)
            values = predictor.values
        elif not any(column.texts):
            values += np.nan
        refuse_mostly_missing(column.name, values)
        if np.nanmin(values) == np.nanmax(values):
            notes.append(f"'{column.name}' is the same for every patient, and was left out.")
            continue
        predictors.append(predictor)
        typed = np.array(list(map(bool, column.texts))) | np.isin(sample.rows, whole.unreadable)
        unusable = [sample.patients[row] for row in np.flatnonzero(typed & np.isnan(values))]
        if unusable:
            notes.append(
                f"'{column.name}' is unreadable or impossible for {counted(len(unusable), 'patient')}, and counted as "
                f"missing: {listed(unusable)}."
            )
    return Clinical(predictors, notes)


def refuse_mostly_missing(name: str, values: np.ndarray) -> None:
    missing = np.isnan(values)
    if missing.mean() > MOST_MISSING:
        raise InputError(
            f"'{name}' is missing or unreadable for {missing.sum()} of {len(missing)} patients, too many to impute",
            "fill it in, or leave it out.",
        )
