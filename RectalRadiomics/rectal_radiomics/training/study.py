"""One training run: fit, validate, and gather the model and the result."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from rectal_radiomics.features.protocol import Protocol
from rectal_radiomics.models.model import Model, Origin
from rectal_radiomics.models.terms import SignatureTerm
from rectal_radiomics.progress import Progress
from rectal_radiomics.training.data.predictors import Predictor
from rectal_radiomics.training.data.readings import read_agreement
from rectal_radiomics.training.data.records import Variable
from rectal_radiomics.training.data.splits import choose_split
from rectal_radiomics.training.data.study_data import StudyData
from rectal_radiomics.training.evaluation.assembly import (
    CENSORING,
    analysed_rows,
    patient_fields,
    subgroups_of,
    variables_of,
    with_origin,
)
from rectal_radiomics.training.evaluation.comparators import Contest, SignaturePlan, Signatures
from rectal_radiomics.training.evaluation.cross_validation import (
    Validated,
    checked_seed,
    cross_validate,
    describe_validation,
)
from rectal_radiomics.training.evaluation.results import Settings, Signature, StudyResult
from rectal_radiomics.training.fitting.combining import CLINICAL_PRIOR, SCORE
from rectal_radiomics.training.fitting.equation import Equation
from rectal_radiomics.training.fitting.recipe import Recipe
from rectal_radiomics.training.steps.screens import Reliability
from rectal_radiomics.wording import counted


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
    contest = Contest(data, recipe, seed)
    validated = cross_validate(contest, sample, recipe.validation, division, seed, progress)
    whole, plan = validated.whole, contest.contenders[0].signature

    comparators = []
    for index, contender in enumerate(contest.contenders):
        used = contender.signature and _has_signature(whole.equations[index]) and whole.detail[contender.signature][0]
        columns = [data.columns[column] for column in used.columns] if used else []
        comparators.append(validated.comparator(index, contender.name, contender.role, columns))
    model = _model(data, recipe, protocol, name, validated, plan)
    signature, scores, notes = None, [], [*data.notes, *split_notes]
    if plan is not None:
        held_out = validated.held_out(lambda fit: _standard_scores(fit.detail[plan][1], fit.training.rows)).mean(axis=0)
        everyone = whole.detail[plan][1]
        # Each fold's signature has its own offset and spread; these are in the units of the final one.
        held_out = everyone.mean() + held_out * (everyone.std() or 1)
        signature, scores = _signature(data, model, validated, plan, held_out), [Variable(SCORE.label, held_out)]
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
        methods=(*_methods(data, recipe), describe_validation(sample, validated.folds, _RELEARNED)),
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


def _has_signature(equation: Equation) -> bool:
    return any(predictor.term is SCORE for predictor in equation.predictors)


def _standard_scores(scores: np.ndarray, rows: np.ndarray) -> np.ndarray:
    return (scores - scores[rows].mean()) / scores[rows].std() if np.ptp(scores[rows]) else np.zeros(len(scores))


def _model(
    data: StudyData,
    recipe: Recipe,
    protocol: Protocol | None,
    name: str | None,
    validated: Validated[Signatures],
    plan: SignaturePlan | None,
) -> Model:
    sample, whole = data.sample, validated.whole
    equation = whole.equations[0]
    if plan is not None and _has_signature(equation):
        fitted, scores = whole.detail[plan]
        taken = {predictor.term.name.casefold() for predictor in data.clinical}
        term = SignatureTerm(
            name=next(name for name in ("rad_score", "radiomic_score", "signature_score") if name not in taken),
            label=SCORE.label,
            intercept=fitted.intercept,
            features=fitted.features(data.columns, data.x[whole.training.rows]),
        )
        equation = replace(equation, predictors=(Predictor(term, scores), *equation.predictors[1:]))
    else:
        protocol = None
    title, patients = sample.outcome.title, sum(sample.counts())
    return Model(
        name=name or re.sub(r"\W+", "-", f"{sample.outcome.column}-{recipe.name}").strip("-").lower(),
        title=f"Model of {title}",
        outcome=title,
        horizon_years=sample.follow_up.horizon if sample.follow_up else None,
        status="demonstration" if sample.synthetic else "ready",
        origin=Origin(
            summary=f"Trained on {counted(patients, 'synthetic patient' if sample.synthetic else 'patient')} "
            f"with the {recipe.name} recipe."
        ),
        protocol=protocol.name if protocol else None,
        extraction=protocol.extraction if protocol else None,
        **equation.model_fields(whole.training),
    )


def _signature(
    data: StudyData, model: Model, validated: Validated[Signatures], plan: SignaturePlan, held_out: np.ndarray
) -> Signature:
    rows, (fitted, scores) = analysed_rows(data.sample), validated.whole.detail[plan]
    positions = [data.columns.index(column) for column in model.feature_columns]
    fits = [fit for repeat in validated.in_folds for fit in repeat]
    chosen = Counter(column for fit in fits for column in fit.detail[plan][0].columns.tolist())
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


def _methods(data: StudyData, recipe: Recipe) -> list[str]:
    rules, sentences = recipe.combination, [CENSORING] * bool(data.sample.follow_up)
    if data.columns:
        if np.isnan(data.x).any():
            sentences.append(
                "A feature that could not be computed took the training median or, for a tumour that had all but "
                "vanished, the median of the smallest tenth of residual tumours."
            )
        sentences.append("Constant features and those missing in over half of the patients were dropped.")
        for step in recipe.steps:
            if not isinstance(step, Reliability):
                sentences.append(step.describe())
            elif data.retests:
                sizes = " and ".join(str(len(rows)) for rows, _ in data.retests)
                sentences += [step.describe(), f"The ICC came from other contours of {sizes} patients."]
        sentences.append(
            "Logistic regression turned the signature into a probability, using "
            + (
                "out-of-fold scores, with its coefficient shrunk in line with its uncertainty."
                if rules.scores == "out_of_fold"
                else "the scores of the patients that it was built on."
            )
        )
    if data.clinical:
        screened = (
            f" with a univariate likelihood-ratio p below {rules.clinical_p:g}"
            if rules.clinical_p and data.columns
            else ""
        )
        prior = f", under a normal prior with SD {CLINICAL_PRIOR:g} on each log odds ratio" * rules.shrink_clinical
        sentences.append(f"Clinical predictors{screened} entered the logistic model{prior}.")
    subgroups = f", overall and within groups of {data.strata[0].term}" if data.strata else ""
    return [*sentences, f"Cut-offs maximised Youden's index{subgroups}."]
