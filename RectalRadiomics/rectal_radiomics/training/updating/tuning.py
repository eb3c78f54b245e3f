"""Tuning a stored model to a local cohort, and validating the tuning as a whole."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from rectal_radiomics.errors import InputError
from rectal_radiomics.models.model import Model
from rectal_radiomics.models.terms import CategoryTerm, SignatureTerm
from rectal_radiomics.progress import Progress
from rectal_radiomics.training.data.gaps import refuse_mostly_missing
from rectal_radiomics.training.data.joining import Source
from rectal_radiomics.training.data.predictors import Predictor
from rectal_radiomics.training.data.roster import Endpoint
from rectal_radiomics.training.data.strata import Stratum
from rectal_radiomics.training.evaluation.assembly import patient_fields, subgroups_of, with_origin
from rectal_radiomics.training.evaluation.cross_validation import Validated, cross_validate, describe_validation
from rectal_radiomics.training.evaluation.results import Comparator, Settings, StudyResult, Tuning
from rectal_radiomics.training.fitting.equation import Equation
from rectal_radiomics.training.fitting.methods import CENSORING
from rectal_radiomics.training.fitting.recipe import Validation
from rectal_radiomics.training.fitting.training import Training
from rectal_radiomics.training.statistics.estimate import Z_95
from rectal_radiomics.training.updating.adaptation import Adaptation, adapt_to_sites
from rectal_radiomics.training.updating.closed_testing import LEVEL, ORIGINAL, Update, closed_test
from rectal_radiomics.training.updating.cohort import Cases, read_cases
from rectal_radiomics.training.updating.comparison import as_stored, case_mix, stored_signature, variables_of_kind
from rectal_radiomics.training.updating.completion import UnscaledSignature, what_is_missing
from rectal_radiomics.training.updating.external import stored_strata
from rectal_radiomics.training.updating.stored_equation import stored_equation
from rectal_radiomics.training.updating.tuned_model import tuned_model
from rectal_radiomics.wording import listed


class _Procedure:
    """All that tuning learns from the outcomes, to be repeated in each fold."""

    def __init__(self, model: Model, cases: Cases) -> None:
        self._model, self._sites = model, cases.sites
        self._parts: list[Predictor | UnscaledSignature] = []
        for term in model.terms:
            if isinstance(term, SignatureTerm) and model.status == "needs tuning":
                self._parts.append(UnscaledSignature(term, cases.sample, cases.sites))
            else:
                self._parts += cases.predictors([term])
        self.read = [part for part in self._parts if isinstance(part, Predictor)]
        for predictor in self.read:
            refuse_mostly_missing(predictor.term.name, predictor.values)
        self.strata = stored_strata(model, self.read)
        self._complete = not what_is_missing(model)

    def __call__(self, training: Training) -> tuple[Sequence[Equation], Update]:
        training = replace(training, cox=bool(self._model.baseline))
        predictors = [self._completed(part, training) for part in self._parts]
        stored = None
        if self._complete:
            stored = stored_equation(self._model, predictors, self._sites)
        update = closed_test(predictors, stored, training, self._sites)
        if update.name == ORIGINAL and self._model.cutoffs:
            return [update.equation], update
        return [update.equation.with_cutoffs(training, _still_known(self.strata, update.equation))], update

    @staticmethod
    def _completed(part: Predictor | UnscaledSignature, training: Training) -> Predictor:
        if isinstance(part, Predictor):
            return part
        return part.completed_on(training.included)


def tune_model(
    model: Model, source: Source, endpoint: Endpoint, *, name: str | None, seed: int, progress: Progress
) -> StudyResult:
    """The tuned model has the stored one's outcome, direction, horizon and moment."""
    cases = read_cases(model, source, endpoint, keep_gaps=True)
    model, sample = cases.model, cases.sample
    adaptation = adapt_to_sites(model, sample.table, sample.rows, sample.sites)
    procedure = _Procedure(adaptation.model, cases)
    validated = cross_validate(procedure, sample, Validation(), None, seed, progress)
    update = validated.whole.detail
    if update.slope_z < -Z_95:
        raise InputError(
            f"Patients who are '{sample.outcome.labels[1]}' get the lower probability of {model.outcome} from "
            f"'{model.name}', so the outcome may be coded the other way",
            "name the right value as --event. If it is right, the model does not hold here: train a new one.",
        )
    tuned = tuned_model(adaptation.model, cases, validated.whole, name)
    comparators = [validated.comparator(0, "Tuned model", "tuned", tuned.feature_columns)]
    described = procedure.read
    if model.status != "needs tuning":
        described = cases.predictors(model.terms)
        original = as_stored(model, described, cases, len(validated.folds))
        comparators.append(Comparator("Original model", "original", original, columns=model.feature_columns))

    scores = variables_of_kind(update.equation.predictors, signatures=True)
    clinical = variables_of_kind(procedure.read, signatures=False)
    choices = Counter(fit.detail.name for fit in validated.fold_fits)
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
            methods=tuple(_methods(cases, adaptation, procedure.read, validated)),
        ),
        signature=stored_signature(tuned, cases, scores),
        subgroups=subgroups_of(procedure.strata, sample),
        tuning=Tuning(update.name, update.tests, what_is_missing(model), dict(choices)),
        case_mix=case_mix(cases, described),
        notes=(*sample.notes, *_notes(model, tuned, update)),
        **patient_fields(sample, comparators, validated.folds, clinical, scores),
    )
    return with_origin(result, sample)


def _still_known(strata: list[Stratum], equation: Equation) -> list[Stratum]:
    """A refit drops the levels that no patient has."""
    levels = {predictor.term.name: predictor.variable.levels for predictor in equation.predictors}
    narrowed = []
    for stratum in strata:
        left = tuple(name for name in stratum.levels if name in levels.get(stratum.term, ()))
        if left:
            narrowed.append(replace(stratum, levels=left))
    return narrowed


def _methods(
    cases: Cases, adaptation: Adaptation, predictors: Sequence[Predictor], validated: Validated[Update]
) -> list[str]:
    sentences, supplied = [], what_is_missing(cases.model)
    if cases.sample.follow_up:
        sentences.append(CENSORING)
    if adaptation.adapted:
        sentences.append(adaptation.method)
    if any(np.isnan(predictor.values).any() for predictor in predictors):
        sentences.append("A missing clinical value was imputed from the model's other terms, without the outcome.")
    if supplied:
        sentences.append(f"The cohort supplied {listed(supplied)}; any missing scaling was to mean 0 and SD 1.")
    return [
        *sentences,
        f"The model '{cases.model.name}' was updated by closed testing: each simpler update was compared with a refit "
        f"of every term's coefficient by likelihood ratio at {LEVEL:g}, and the first that was not worse was kept "
        f"({validated.whole.detail.name}).",
        "A refit kept the share 1 − df / χ² of its difference from the recalibrated model.",
        describe_validation(
            cases.sample, validated.folds, "imputation, scaling, the choice of update, its coefficients and cut-offs"
        ),
    ]


def _offered(model: Model) -> list[str]:
    parts = []
    for term in model.terms:
        parts.append(term.name)
        if isinstance(term, CategoryTerm):
            parts += [f"{term.name} = {level.name}" for level in term.levels]
    return parts


def _notes(model: Model, tuned: Model, update: Update) -> list[str]:
    notes = []
    lost = [part for part in _offered(model) if part not in _offered(tuned)]
    if lost:
        notes.append(f"The tuned model lacks {listed(lost)}, for which this cohort could give no coefficient.")
    left = {site.name for site in model.sites} - {site.name for site in tuned.sites}
    if left and model.signatures:
        notes.append(f"The tuned model is for this cohort's sites; for {listed(sorted(left))}, keep the original.")
    if update.slope_z < 0 and update.name.endswith("slope"):
        notes.append("On this cohort the stored weights point the wrong way, so the tuned model owes them little.")
    return notes
