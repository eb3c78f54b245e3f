"""What a new cohort is compared with: the model's simpler rivals, and its training patients' case mix."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from rectal_radiomics.errors import InputError
from rectal_radiomics.models.evidence import Summary
from rectal_radiomics.models.model import Model
from rectal_radiomics.models.prediction import Prediction
from rectal_radiomics.models.scorer import Predictions
from rectal_radiomics.models.table_reading import values_for_model
from rectal_radiomics.training.data.predictors import Predictor
from rectal_radiomics.training.data.records import Variable
from rectal_radiomics.training.evaluation.assembly import analysed_rows
from rectal_radiomics.training.evaluation.results import CaseMix, Comparator, Role, Signature
from rectal_radiomics.training.fitting.case_mix import summarise
from rectal_radiomics.training.fitting.clinical_imputation import impute
from rectal_radiomics.training.updating.cohort import Cases
from rectal_radiomics.training.updating.stored_equation import stored_equation
from rectal_radiomics.wording import counted

_MOST_GAPS = 0.3


@dataclass(frozen=True)
class Rivals:
    comparators: list[Comparator]
    predictors: list[Predictor]
    notes: list[str]


def comparator_of(predictions: Sequence[Prediction], name: str, role: Role, model: Model) -> Comparator:
    probability = np.array([[prediction.probability for prediction in predictions]], dtype=float)
    cutoff = np.array([[prediction.cutoff for prediction in predictions]], dtype=float)
    at_years = {}
    for position, hazard in enumerate(model.hazards_shown):
        at_years[hazard.years] = np.array([[prediction.horizons[position].probability for prediction in predictions]])
    return Comparator(name, role, Predictions(probability, cutoff), columns=model.feature_columns, at_years=at_years)


def as_stored(model: Model, predictors: Sequence[Predictor], cases: Cases, repeats: int = 1) -> Predictions:
    """For a model that is only compared with, so that it has the same patients: their gaps are imputed."""
    everyone = np.ones(len(cases.rows), dtype=bool)
    found = stored_equation(model, impute(predictors, everyone), cases.sites).predict(len(cases.rows))
    return Predictions(np.tile(found.probability, (repeats, 1)), np.tile(found.cutoff, (repeats, 1)))


def score_rivals(cases: Cases) -> Rivals:
    """Each as it was fitted on the model's training patients."""
    rivals = Rivals([], [], [])
    for rival in cases.model.rivals:
        model = cases.model.rival_model(rival)
        try:
            predictors = _read_terms(model, cases)
        except InputError as error:
            rivals.notes.append(f"The comparator '{rival.name}' was not compared. {error}")
            continue
        gaps = int(np.isnan([predictor.values for predictor in predictors]).any(axis=0).sum())
        if gaps:
            rivals.notes.append(f"For '{rival.name}', values were imputed for {counted(gaps, 'patient')}.")
        rivals.comparators.append(Comparator(rival.name, rival.role, as_stored(model, predictors, cases)))
        rivals.predictors.extend(predictors)
    return rivals


def _read_terms(model: Model, cases: Cases) -> list[Predictor]:
    """A term that the final model has too was put in its unit with the cohort, and must not be converted again."""
    done = {term.name for term in cases.model.terms}
    others = model.model_copy(update={"terms": tuple(term for term in model.terms if term.name not in done)})
    sheet = values_for_model(cases.sample.table.sheet, others, ask_for_columns=False)
    predictors = replace(cases, rows=[sheet.rows[row] for row in cases.sample.rows]).predictors(model.terms)
    for predictor in predictors:
        if np.isnan(predictor.values).mean() > _MOST_GAPS:
            raise InputError(f"Too few patients have a usable '{predictor.term.name}'.")
    return predictors


def case_mix(cases: Cases, predictors: Sequence[Predictor]) -> tuple[CaseMix, ...]:
    sample, origin = cases.sample, cases.model.origin
    variables = {variable.name: variable for variable in sample.demographics}
    variables |= {predictor.term.name: predictor.variable for predictor in predictors}
    entries = []
    if origin.patients and origin.events is not None:
        share = float(np.mean(sample.y[analysed_rows(sample)]))
        entries.append(CaseMix(sample.outcome.labels[1], origin.events / origin.patients, share))
    for summary in cases.model.case_mix:
        variable = variables.get(summary.name) or _described(cases, summary)
        if variable:
            entries += _compared(summary, summarise(summary.name, variable, sample.first_rows))
    return tuple(entries)


def _described(cases: Cases, summary: Summary) -> Variable | None:
    """A column that the training table had, though no model uses it."""
    with suppress(InputError):
        return cases.sample.variable(summary.name)
    return None


def _compared(training: Summary, here: Summary) -> list[CaseMix]:
    if training.mean is not None and here.mean is not None and training.unit == here.unit:
        name = training.label
        if training.unit:
            name += f" ({training.unit})"
        return [CaseMix(name, training.mean, here.mean, training.sd, here.sd)]
    if not (training.known and here.known and here.counts and here.counts.keys() <= training.counts.keys()):
        return []
    return [
        CaseMix(f"{training.label}: {level}", count / training.known, here.counts.get(level, 0) / here.known)
        for level, count in training.counts.items()
    ]


def stored_signature(model: Model, cases: Cases, scores: Sequence[Variable]) -> Signature | None:
    """For the report, where the model has just one. Its weights were not fitted here, so every score is held out."""
    if len(scores) != 1:
        return None
    sample, rows = cases.sample, analysed_rows(cases.sample)
    features = sorted(model.signatures[0].features, key=lambda feature: -abs(feature.weight))
    columns = tuple(dict.fromkeys(feature.column for feature in features))
    return Signature(columns, sample.table.numbers(columns)[sample.rows[rows]], scores[0].values[rows])


def variables_of_kind(predictors: Sequence[Predictor], *, signatures: bool) -> list[Variable]:
    return [predictor.variable for predictor in predictors if (predictor.term.kind == "signature") == signatures]
