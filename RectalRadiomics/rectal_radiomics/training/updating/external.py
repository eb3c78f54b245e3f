"""Validating a stored model, unchanged, on a new cohort."""

import numpy as np

from rectal_radiomics.errors import InputError
from rectal_radiomics.models.model import Model
from rectal_radiomics.models.prediction import predict_row, status_obstacle
from rectal_radiomics.training.data.joining import Source
from rectal_radiomics.training.data.predictors import Predictor
from rectal_radiomics.training.data.roster import Endpoint
from rectal_radiomics.training.data.strata import Stratum
from rectal_radiomics.training.evaluation.assembly import patient_fields, subgroups_of
from rectal_radiomics.training.evaluation.results import Comparator, Predictions, Role, Settings, StudyResult
from rectal_radiomics.training.fitting.methods import CENSORING
from rectal_radiomics.training.updating.cohort import Cases, read_cases, stored_signature


def validate_model(model: Model, source: Source, endpoint: Endpoint) -> StudyResult:
    if refusal := status_obstacle(model, synthetic=True):
        raise InputError(refusal)
    cases = read_cases(model, source, endpoint)
    sample = cases.sample
    predictors = [Predictor.read(term, cases.rows) for term in model.terms]
    scores = [p.variable for p in predictors if p.term.kind == "signature"]
    clinical = [p.variable for p in predictors if p.term.kind != "signature"]
    method = f"The stored model '{model.name}' and its cut-offs were applied unchanged."
    return StudyResult(
        kind="validate",
        model=model,
        settings=Settings(
            table=sample.table.sheet.path.name,
            seed=0,
            folds=0,
            repeats=1,
            protocol=model.protocol,
            methods=(*[CENSORING] * bool(sample.follow_up), method),
        ),
        signature=stored_signature(model, sample, [score.values for score in scores]),
        subgroups=subgroups_of(stored_strata(model, predictors), sample),
        seen_before=cases.seen_before,
        notes=cases.notes,
        **patient_fields(sample, [as_stored(model, cases, "Stored model", "stored")], None, clinical, scores),
    )


def as_stored(model: Model, cases: Cases, name: str, role: Role, repeats: int = 1) -> Comparator:
    """Through the same code as ``predict``."""
    predictions = [predict_row(model, row, synthetic=cases.sample.synthetic, despite_doubts=True) for row in cases.rows]
    probability = np.array([[prediction.probability for prediction in predictions]] * repeats, dtype=float)
    cutoff = np.array([[prediction.cutoff for prediction in predictions]] * repeats, dtype=float)
    return Comparator(name, role, Predictions(probability, cutoff), columns=model.feature_columns)


def stored_strata(model: Model, predictors: list[Predictor]) -> list[Stratum]:
    by_name = {predictor.term.name: predictor for predictor in predictors}
    return [Stratum.of(by_name[cutoff.term], cutoff.levels) for cutoff in model.cutoffs if cutoff.term in by_name]
