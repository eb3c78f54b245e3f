"""One training run: fit, validate, and gather the model and the result."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from rectal_radiomics.features.protocol import Protocol
from rectal_radiomics.models.model import Model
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
from rectal_radiomics.training.evaluation.comparators import choose_contenders
from rectal_radiomics.training.evaluation.cross_validation import (
    Validated,
    checked_seed,
    cross_validate,
    describe_validation,
)
from rectal_radiomics.training.evaluation.results import Settings, Signature, StudyResult
from rectal_radiomics.training.fitting.combining import SCORE
from rectal_radiomics.training.fitting.equation import Equation
from rectal_radiomics.training.fitting.learner import FittedModel, Learner
from rectal_radiomics.training.fitting.methods import describe_fitting
from rectal_radiomics.training.fitting.recipe import Recipe
from rectal_radiomics.training.fitting.stored import stored_model
from rectal_radiomics.training.fitting.training import Training
from rectal_radiomics.training.steps.screens import Reliability


def run_study(
    data: StudyData,
    recipe: Recipe,
    protocol: Protocol | None,
    *,
    name: str | None,
    split: str | None,
    agreement: Sequence[str],
    seed: int,
    progress: Progress,
) -> StudyResult:
    sample, rows = data.sample, analysed_rows(data.sample)
    readings = [variables_of(read_agreement(pair, sample), rows) for pair in agreement]
    division, split_notes = choose_split(split, recipe.validation, sample, checked_seed(seed))
    contenders = choose_contenders(data, recipe)
    learner = Learner(data, recipe, seed)

    def procedure(training: Training) -> tuple[list[Equation], list[FittedModel]]:
        models = learner.fit([contender.plan for contender in contenders], training)
        return [model.equation for model in models], models

    validated = cross_validate(procedure, sample, recipe.validation, division, seed, progress)
    whole, plan = validated.whole, contenders[0].plan.signature

    comparators = []
    for index, contender in enumerate(contenders):
        columns = whole.detail[index].feature_columns
        comparators.append(validated.comparator(index, contender.name, contender.role, columns))
    model = stored_model(data, recipe, whole.detail[0], name=name, protocol=protocol)
    signature, scores, notes = None, [], [*data.notes, *split_notes]
    if plan is not None:
        held_out = validated.held_out(lambda fit: _standard_scores(fit.detail[0])).mean(axis=0)
        everyone = whole.detail[0].scores
        assert everyone is not None
        # Each fold's signature has its own offset and spread; these are in the units of the final one.
        held_out = everyone.mean() + held_out * (everyone.std() or 1)
        signature, scores = _signature(data, model, validated, held_out), [Variable(SCORE.label, held_out)]
        if not model.signatures:
            notes.append("No signature earned a place, so the model uses no radiomic feature.")

    settings = Settings(
        table=sample.table.sheet.path.name,
        seed=seed,
        folds=int(validated.folds.max()) + 1,
        repeats=len(validated.folds),
        recipe=recipe.name,
        protocol=protocol.name if protocol else None,
        candidates=len(plan.columns) if plan else 0,
        parameters=whole.equations[0].parameters - 1,
        methods=(*describe_fitting(data, recipe), describe_validation(sample, validated.folds, _RELEARNED)),
    )
    result = StudyResult(
        kind="train",
        model=model,
        settings=settings,
        signature=signature,
        split=division and replace(division, test=division.test[rows]),
        subgroups=subgroups_of(data.strata, sample),
        readings=tuple((first, second) for first, second in readings),
        notes=tuple(notes),
        **patient_fields(sample, comparators, validated.folds, [p.variable for p in data.clinical], scores),
    )
    return with_origin(result, sample)


_RELEARNED = "the stand-ins for missing values, scaling, selection, signature, coefficients and cut-offs"


def _standard_scores(fitted: FittedModel) -> np.ndarray:
    assert fitted.scores is not None
    seen = fitted.scores[fitted.training.rows]
    if not np.ptp(seen):
        return np.zeros(len(fitted.scores))
    return (fitted.scores - seen.mean()) / seen.std()


def _signature(
    data: StudyData, model: Model, validated: Validated[list[FittedModel]], held_out: np.ndarray
) -> Signature:
    rows, final = analysed_rows(data.sample), validated.whole.detail[0]
    fitted, scores = final.signature, final.scores
    assert fitted is not None and scores is not None
    positions = [data.columns.index(column) for column in model.feature_columns]
    fits = [fit.detail[0].signature for repeat in validated.in_folds for fit in repeat]
    chosen = Counter(column for fit in fits if fit for column in fit.columns.tolist())
    return Signature(
        columns=model.feature_columns,
        values=data.x[np.ix_(rows, np.array(positions, dtype=int))],
        score=scores[rows],
        held_out_score=held_out[rows],
        funnel=tuple((step, left) for step, left in fitted.funnel if step != Reliability.title or data.retests),
        stability={data.columns[position]: chosen[position] / len(fits) for position in positions},
        path=fitted.path,
        icc=fitted.icc,
    )
