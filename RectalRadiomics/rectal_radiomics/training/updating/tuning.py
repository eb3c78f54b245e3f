"""Tuning a stored model to a local cohort, and validating the tuning as a whole."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from rectal_radiomics.errors import InputError
from rectal_radiomics.models.model import Model, Origin
from rectal_radiomics.models.terms import CategoryTerm, SignatureTerm, Term
from rectal_radiomics.progress import Progress
from rectal_radiomics.training.data.joining import Source
from rectal_radiomics.training.data.lists import listed
from rectal_radiomics.training.data.outcome import FAMILIAR_TITLES
from rectal_radiomics.training.data.predictors import Predictor
from rectal_radiomics.training.data.roster import Endpoint
from rectal_radiomics.training.data.strata import Stratum
from rectal_radiomics.training.evaluation.assembly import patient_fields, subgroups_of, with_origin
from rectal_radiomics.training.evaluation.cross_validation import Fit, cross_validate, describe_validation
from rectal_radiomics.training.evaluation.results import Settings, StudyResult, Tuning
from rectal_radiomics.training.fitting.equation import Equation
from rectal_radiomics.training.fitting.methods import CENSORING
from rectal_radiomics.training.fitting.recipe import Validation
from rectal_radiomics.training.fitting.training import Training
from rectal_radiomics.training.updating.closed_testing import LEVEL, ORIGINAL, REFIT, SLOPE, Update, closed_test
from rectal_radiomics.training.updating.cohort import Cases, read_cases, stored_signature
from rectal_radiomics.training.updating.completion import UnscaledSignature, what_is_missing
from rectal_radiomics.training.updating.external import as_stored, stored_strata
from rectal_radiomics.wording import counted

_REVERSED = -1.96


def tune_model(
    model: Model, source: Source, endpoint: Endpoint, *, name: str | None, seed: int, progress: Progress
) -> StudyResult:
    cases = read_cases(model, source, endpoint)
    model, supplied = cases.model, what_is_missing(cases.model)
    sample, incomplete = cases.sample, model.status == "needs tuning"
    parts = [
        UnscaledSignature(term, sample)
        if incomplete and isinstance(term, SignatureTerm)
        else Predictor.read(term, cases.rows)
        for term in model.terms
    ]
    clinical = [part for part in parts if isinstance(part, Predictor) and part.term.kind != "signature"]
    strata = stored_strata(model, clinical)

    def procedure(training: Training) -> tuple[Sequence[Equation], Update]:
        predictors = [part if isinstance(part, Predictor) else part.completed_on(training.rows) for part in parts]
        update = closed_test(predictors, None if supplied else model.intercept, training)
        if update.name == ORIGINAL and model.cutoffs:
            return [replace(update.equation, cutoffs=model.cutoffs)], update
        return [update.equation.with_cutoffs(training, _still_known(strata, update.equation))], update

    validated = cross_validate(procedure, sample, Validation(), None, seed, progress)
    update = validated.whole.detail
    confirmed = endpoint.event or endpoint.time or sample.outcome.title == model.outcome
    if update.slope_z < _REVERSED and not confirmed:
        raise InputError(
            f"Patients who are '{sample.outcome.labels[1]}' get the lower probability of {model.outcome} from "
            f"'{model.name}', so the outcome may be coded the other way; name the right value as --event."
        )
    tuned = _tuned(model, cases, validated.whole, name)
    comparators = [validated.comparator(0, "Tuned model", "tuned", tuned.feature_columns)]
    if not incomplete:
        comparators.append(as_stored(model, cases, "Original model", "original", len(validated.folds)))

    local = f"The cohort supplied {listed(supplied)}; any missing scaling was to mean 0 and SD 1."
    methods = [
        *[CENSORING] * bool(sample.follow_up),
        *[local] * bool(supplied),
        f"The model '{model.name}' was updated by closed testing: each simpler update was compared with a refit "
        f"of every term's coefficient by likelihood ratio at {LEVEL:g}, and the first that was not worse was kept "
        f"({update.name}).",
        describe_validation(
            sample, validated.folds, "the scaling, the choice of update, its coefficients and cut-offs"
        ),
    ]
    scores = [predictor.variable for predictor in update.equation.predictors if predictor.term.kind == "signature"]
    result = StudyResult(
        kind="tune",
        model=tuned,
        settings=Settings(
            table=sample.table.sheet.path.name,
            seed=seed,
            folds=int(validated.folds.max()) + 1,
            repeats=len(validated.folds),
            protocol=model.protocol,
            parameters=max(update.equation.parameters - 1, 0),
            methods=tuple(methods),
        ),
        signature=stored_signature(tuned, sample, [score.values for score in scores]),
        subgroups=subgroups_of(strata, sample),
        tuning=Tuning(
            update.name, update.tests, supplied, dict(Counter(fit.detail.name for r in validated.in_folds for fit in r))
        ),
        seen_before=cases.seen_before,
        notes=(*cases.notes, *_notes(model, tuned, update)),
        **patient_fields(sample, comparators, validated.folds, [p.variable for p in clinical], scores),
    )
    return with_origin(result, sample)


def _still_known(strata: list[Stratum], equation: Equation) -> list[Stratum]:
    """A refit drops the levels that no patient has."""
    levels = {predictor.term.name: predictor.variable.levels for predictor in equation.predictors}
    narrowed = (replace(s, levels=tuple(name for name in s.levels if name in levels.get(s.term, ()))) for s in strata)
    return [stratum for stratum in narrowed if stratum.levels]


def _tuned(model: Model, cases: Cases, whole: Fit[Update], name: str | None) -> Model:
    sample, update = cases.sample, whole.detail
    fields = whole.equations[0].model_fields(whole.training)
    stored = {term.name: term for term in model.terms}
    if update.name != REFIT:
        fields["terms"] = tuple(_with_stored_range(term, stored[term.name]) for term in fields["terms"])
    if update.name == ORIGINAL:
        fields["covariance"] = model.covariance
    patients = counted(sum(sample.counts()), "synthetic patient" if sample.synthetic else "patient")
    return Model(
        name=name or f"{model.name}-tuned",
        title=f"{model.title}, tuned",
        outcome=sample.outcome.title if sample.outcome.title in FAMILIAR_TITLES else model.outcome,
        horizon_years=model.horizon_years,
        status="demonstration" if sample.synthetic else "ready",
        origin=Origin(
            summary=f"'{model.name}', tuned on {patients} by closed testing: {update.name}.", doi=model.origin.doi
        ),
        protocol=model.protocol,
        extraction=model.extraction,
        **fields,
    )


def _with_stored_range(term: Term, stored: Term) -> Term:
    """A coefficient that was kept still holds wherever it was learned."""
    if isinstance(term, CategoryTerm) or isinstance(stored, CategoryTerm) or not (term.range and stored.range):
        return term
    both = np.array([term.range, stored.range])
    return term.model_copy(update={"range": (float(both.min()), float(both.max()))})


def _notes(model: Model, tuned: Model, update: Update) -> list[str]:
    def offered(version: Model) -> list[str]:
        levels = [f"{t.name} {level.name}" for t in version.terms if isinstance(t, CategoryTerm) for level in t.levels]
        return [*(term.name for term in version.terms), *levels]

    notes = []
    if lost := [part for part in offered(model) if part not in offered(tuned)]:
        notes.append(f"The tuned model has no {listed(lost)}: this cohort could not give a coefficient.")
    if update.slope_z < _REVERSED or (update.slope_z < 0 and update.name == SLOPE):
        notes.append("On this cohort the stored weights point the wrong way, so the tuned model owes them little.")
    return notes
