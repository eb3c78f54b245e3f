"""One training run: fit, validate, and gather the model and the result."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from rectal_radiomics.errors import InputError
from rectal_radiomics.features.protocol import Protocol
from rectal_radiomics.models.model import Model
from rectal_radiomics.progress import Progress
from rectal_radiomics.training.data.readings import read_agreement
from rectal_radiomics.training.data.records import Variable
from rectal_radiomics.training.data.sample import Sample
from rectal_radiomics.training.data.splits import choose_split
from rectal_radiomics.training.data.study_data import StudyData
from rectal_radiomics.training.evaluation.assembly import (
    analysed_rows,
    patient_fields,
    subgroups_of,
    variables_of,
    with_origin,
)
from rectal_radiomics.training.evaluation.comparators import columns_of, plan_comparators
from rectal_radiomics.training.evaluation.cross_validation import checked_seed, describe_validation
from rectal_radiomics.training.evaluation.cutoffs import Target, with_target_cutoff
from rectal_radiomics.training.evaluation.results import Comparator, Settings, StudyResult
from rectal_radiomics.training.evaluation.signature_results import held_out_scores, signature_results
from rectal_radiomics.training.evaluation.site_validation import validate_sites
from rectal_radiomics.training.evaluation.trial import Trainer, Trial, comparators_of
from rectal_radiomics.training.evaluation.variants import on_complete_cases, with_later_scans
from rectal_radiomics.training.fitting.methods import describe_fitting
from rectal_radiomics.training.fitting.recipe import Recipe
from rectal_radiomics.training.fitting.signature import LABEL
from rectal_radiomics.training.fitting.stored import stored_model

_RELEARNED = "any harmonisation and imputation, the scaling, selection, signature, coefficients and cut-offs"
_MOST_GRADES = 7


@dataclass(frozen=True)
class StudyOptions:
    """What the user asked of a run, beyond its data and recipe; see ``train``."""

    name: str | None = None
    split: str | None = None
    agreement: Sequence[str] = ()
    compare: Sequence[str] = ()
    grade: str | None = None
    cutoff: Target | None = None
    seed: int = 0

    @property
    def described_columns(self) -> list[str]:
        """Those that the report shows, and that no stored model takes."""
        columns = []
        for pair in self.agreement:
            columns += pair.split("=")
        for rival in self.compare:
            columns += columns_of(rival)
        if self.grade:
            columns.append(self.grade)
        return columns


def run_study(
    data: StudyData, recipe: Recipe, protocol: Protocol | None, options: StudyOptions, progress: Progress
) -> StudyResult:
    # Whatever can be refused is read before anything is fitted.
    sample, rows = data.sample, analysed_rows(data.sample)
    trainer = Trainer(data, recipe, checked_seed(options.seed), progress)
    readings = [variables_of(read_agreement(pair, sample), rows) for pair in options.agreement]
    grade = _grade(sample, options.grade)
    split, split_notes = choose_split(options.split, recipe.validation, sample, options.seed)
    plans = plan_comparators(data, recipe, options.compare)

    trial = trainer.trial(plans, split)
    final = trial.whole.detail[0]
    comparators = comparators_of(plans, trial)
    short_model = _short_model(trainer, trial, comparators)
    comparators = [each for each in comparators if each.role != "short" or short_model]
    comparators += with_later_scans(trainer, final.plan)
    comparators += on_complete_cases(trainer, final.plan)
    model = stored_model(data, recipe, final, name=options.name, protocol=protocol)

    notes = [*data.notes, *split_notes]
    signature, scores = None, []
    if final.plan.signature:
        signature = signature_results(data, model, trial)
        scores = [Variable(LABEL, held_out_scores(trial))]
        if not model.signatures:
            notes.append("No signature earned a place, so the model uses no radiomic feature.")

    clinical = [predictor.variable for predictor in data.clinical]
    result = StudyResult(
        kind="train",
        model=model,
        settings=_settings(trainer, trial, protocol),
        signature=signature,
        subgroups=subgroups_of(data.strata, sample),
        readings=tuple((first, second) for first, second in readings),
        notes=tuple(notes),
        grade=grade,
        short_model=short_model,
        refitted=np.array([fit.predictions[0].probability[rows] for fit in trial.fold_fits]),
        **patient_fields(sample, comparators, trial.folds, clinical, scores, split),
    )
    if result.sites:
        result = replace(result, sites=validate_sites(result.sites, trainer, trial))
    if options.cutoff and model.terms:
        result = with_target_cutoff(result, options.cutoff)
    return with_origin(result, sample)


def _grade(sample: Sample, column: str | None) -> Variable | None:
    if column is None:
        return None
    (grade,) = variables_of([sample.variable(column)], analysed_rows(sample))
    known = ~np.isnan(grade.values)
    values, positions = np.unique(grade.values[known], return_inverse=True)
    if not 2 <= len(values) <= _MOST_GRADES:
        raise InputError(f"'{column}' has {len(values)} values", f"give --grade a column with 2 to {_MOST_GRADES}.")
    levels = [f"{value:g}" for value in values]
    if grade.levels:
        levels = [grade.levels[int(value)] for value in values]
    index = np.full(len(known), np.nan)
    index[known] = positions
    return Variable(grade.name, index, tuple(levels))


def _short_model(trainer: Trainer, trial: Trial, comparators: Sequence[Comparator]) -> Model | None:
    """None where the final model's signature is no longer, or the short one earned no place."""
    final = trial.whole.detail[0]
    for comparator, fitted in zip(comparators, trial.whole.detail, strict=True):
        if comparator.role == "short" and fitted.uses_signature and np.any(fitted.scores != final.scores):
            return stored_model(trainer.data, trainer.recipe, fitted, name=None, protocol=None)
    return None


def _settings(trainer: Trainer, trial: Trial, protocol: Protocol | None) -> Settings:
    data, recipe, final = trainer.data, trainer.recipe, trial.whole.detail[0]
    settings = Settings(
        table=data.sample.table.sheet.path.name,
        seed=trainer.seed,
        folds=int(trial.folds.max()) + 1,
        repeats=len(trial.folds),
        recipe=recipe.name,
        candidate_columns=tuple(data.columns),
        parameters=final.equation.parameters - 1,
        methods=(*describe_fitting(data, recipe), describe_validation(data.sample, trial.folds, _RELEARNED)),
        split_resamples=recipe.validation.bootstrap_samples,
    )
    if protocol:
        settings = replace(settings, protocol=protocol.name)
    if final.plan.signature:
        settings = replace(settings, candidates=len(final.plan.signature.columns))
    return settings
