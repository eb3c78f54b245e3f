"""One training run: fit, validate, and gather the model and the result."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from rectal_radiomics.features.protocol import Protocol
from rectal_radiomics.progress import Progress
from rectal_radiomics.training.data.readings import read_agreement
from rectal_radiomics.training.data.records import Variable
from rectal_radiomics.training.data.splits import choose_split
from rectal_radiomics.training.data.study_data import StudyData
from rectal_radiomics.training.evaluation.assembly import (
    analysed_rows,
    patient_fields,
    subgroups_of,
    variables_of,
    with_origin,
)
from rectal_radiomics.training.evaluation.comparators import ComparatorPlan, plan_comparators
from rectal_radiomics.training.evaluation.cross_validation import checked_seed, cross_validate, describe_validation
from rectal_radiomics.training.evaluation.cutoffs import Target, with_target_cutoff
from rectal_radiomics.training.evaluation.results import Comparator, Settings, StudyResult
from rectal_radiomics.training.evaluation.signature_results import Trial, held_out_scores, signature_results
from rectal_radiomics.training.fitting.equation import Equation
from rectal_radiomics.training.fitting.learner import FittedModel, Learner
from rectal_radiomics.training.fitting.methods import describe_fitting
from rectal_radiomics.training.fitting.recipe import Recipe
from rectal_radiomics.training.fitting.signature import LABEL
from rectal_radiomics.training.fitting.stored import stored_model
from rectal_radiomics.training.fitting.training import Training

_RELEARNED = "the imputation, scaling, selection, signature, coefficients and cut-offs"


@dataclass(frozen=True)
class StudyOptions:
    """What the user asked of a run, beyond its data and recipe; see ``train``."""

    name: str | None = None
    split: str | None = None
    agreement: Sequence[str] = ()
    cutoff: Target | None = None
    seed: int = 0

    @property
    def described_columns(self) -> list[str]:
        """Those that the report shows and no model is stored with."""
        columns = []
        for pair in self.agreement:
            columns += pair.split("=")
        return columns


def run_study(
    data: StudyData, recipe: Recipe, protocol: Protocol | None, options: StudyOptions, progress: Progress
) -> StudyResult:
    sample, rows = data.sample, analysed_rows(data.sample)
    seed = checked_seed(options.seed)
    readings = [variables_of(read_agreement(pair, sample), rows) for pair in options.agreement]
    split, split_notes = choose_split(options.split, recipe.validation, sample, seed)
    plans = plan_comparators(data, recipe)
    learner = Learner(data, recipe, seed)

    def fit_all(training: Training) -> tuple[list[Equation], list[FittedModel]]:
        models = learner.fit([comparator.plan for comparator in plans], training)
        return [model.equation for model in models], models

    trial = cross_validate(fit_all, sample, recipe.validation, split, seed, progress)
    model = stored_model(data, recipe, trial.whole.detail[0], name=options.name, protocol=protocol)

    notes = [*data.notes, *split_notes]
    signature, scores = None, []
    if plans[0].plan.signature:
        signature = signature_results(data, model, trial)
        scores = [Variable(LABEL, held_out_scores(trial))]
        if not model.signatures:
            notes.append("No signature earned a place, so the model uses no radiomic feature.")

    clinical = [predictor.variable for predictor in data.clinical]
    result = StudyResult(
        kind="train",
        model=model,
        settings=_settings(data, recipe, protocol, plans[0], trial, seed),
        signature=signature,
        subgroups=subgroups_of(data.strata, sample),
        readings=tuple((first, second) for first, second in readings),
        notes=tuple(notes),
        refitted=np.array([fit.predictions[0].probability[rows] for fit in trial.fold_fits]),
        **patient_fields(sample, _comparators(plans, trial), trial.folds, clinical, scores, split),
    )
    if options.cutoff and model.terms:
        result = with_target_cutoff(result, options.cutoff)
    return with_origin(result, sample)


def _comparators(plans: Sequence[ComparatorPlan], trial: Trial) -> list[Comparator]:
    comparators = []
    for index, planned in enumerate(plans):
        columns = trial.whole.detail[index].feature_columns
        comparators.append(trial.comparator(index, planned.name, planned.role, columns))
    return comparators


def _settings(
    data: StudyData, recipe: Recipe, protocol: Protocol | None, final: ComparatorPlan, trial: Trial, seed: int
) -> Settings:
    settings = Settings(
        table=data.sample.table.sheet.path.name,
        seed=seed,
        folds=int(trial.folds.max()) + 1,
        repeats=len(trial.folds),
        recipe=recipe.name,
        candidate_columns=tuple(data.columns),
        parameters=trial.whole.equations[0].parameters - 1,
        methods=(*describe_fitting(data, recipe), describe_validation(data.sample, trial.folds, _RELEARNED)),
    )
    if protocol:
        settings = replace(settings, protocol=protocol.name)
    if final.plan.signature:
        settings = replace(settings, candidates=len(final.plan.signature.columns))
    return settings
