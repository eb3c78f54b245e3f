"""From arrays over a sample's rows to a result over its patients."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from rectal_radiomics import __version__
from rectal_radiomics.models.model import Origin
from rectal_radiomics.training.data.records import Exclusion, Variable
from rectal_radiomics.training.data.roster import Sample
from rectal_radiomics.training.data.strata import Stratum
from rectal_radiomics.training.evaluation.results import Comparator, Predictions, StudyResult, Subgroup, Survival
from rectal_radiomics.training.statistics.arrays import Indices
from rectal_radiomics.training.statistics.calibration import brier
from rectal_radiomics.training.statistics.discrimination import auc


def analysed_rows(sample: Sample) -> Indices:
    """The first row of each patient whose outcome is known."""
    return sample.first_rows[~np.isnan(sample.y[sample.first_rows])]


def variables_of(variables: Sequence[Variable], rows: Indices) -> tuple[Variable, ...]:
    return tuple(replace(variable, values=variable.values[rows]) for variable in variables)


def subgroups_of(strata: Sequence[Stratum], sample: Sample) -> tuple[Subgroup, ...]:
    rows = analysed_rows(sample)
    return tuple(Subgroup(f"{group.term} {', '.join(group.levels)}", group.members[rows]) for group in strata)


def _predictions_of(predictions: Predictions, rows: Indices) -> Predictions:
    return Predictions(predictions.probability[..., rows], predictions.cutoff[..., rows])


def patient_fields(
    sample: Sample,
    comparators: Sequence[Comparator],
    folds: Indices | None,
    clinical: Sequence[Variable],
    scores: Sequence[Variable],
) -> dict:
    """The fields of a StudyResult that train, tune and validate fill in the same way."""
    rows, everyone = analysed_rows(sample), sample.first_rows
    exclusions, survival = sample.exclusions, None
    if sample.follow_up:
        follow_up = sample.follow_up.of_rows(sample.rows[everyone])
        survival = Survival(
            follow_up.horizon,
            follow_up.years,
            follow_up.died,
            _predictions_of(comparators[0].held_out, everyone),
            None if folds is None else folds[:, everyone],
            variables_of([*scores, *clinical], everyone),
        )
        if censored := tuple(sample.patients[row] for row in np.setdiff1d(everyone, rows)):
            exclusions += (
                Exclusion(f"had no event and were followed for under {follow_up.horizon:g} years", censored),
            )
    weights = (sample.weights(np.ones(len(sample.rows), dtype=bool)) * np.bincount(sample.groups)[sample.groups])[rows]
    return {
        "outcome_column": sample.outcome.column,
        "outcome_labels": sample.outcome.labels,
        "patients": tuple(sample.patients[row] for row in rows),
        "outcome": sample.y[rows] == 1,
        "weights": weights,
        "folds": None if folds is None else folds[:, rows],
        "patients_in_table": len(set(sample.table.patients)),
        "exclusions": exclusions,
        "clinical": variables_of(clinical, rows),
        "comparators": tuple(
            replace(
                model,
                held_out=_predictions_of(model.held_out, rows),
                apparent=model.apparent and _predictions_of(model.apparent, rows),
                split=model.split and _predictions_of(model.split, rows),
            )
            for model in comparators
        ),
        "synthetic": sample.synthetic,
        "survival": survival,
        "unmatched": sample.unmatched,
    }


def with_origin(result: StudyResult, sample: Sample) -> StudyResult:
    """Add the cohort and the honest estimates to the model's account of itself."""
    probability = result.final.held_out.probability
    origin = Origin(
        summary=result.model.origin.summary,
        doi=result.model.origin.doi,
        patients=len(result.patients),
        events=int(result.outcome.sum()),
        auc=auc(result.outcome, probability, result.folds, result.weights),
        brier=brier(result.outcome, probability, result.weights),
        software=f"RectalRadiomics {__version__}",
        cohort=sample.fingerprint,
    )
    return replace(result, model=result.model.model_copy(update={"origin": origin}))
