"""From the model fitted on everyone to its file."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from rectal_radiomics.cohort.patient_result import measurement_columns
from rectal_radiomics.features.protocol import Protocol
from rectal_radiomics.models.domain import Domain
from rectal_radiomics.models.evidence import Origin, Summary
from rectal_radiomics.models.later_scanners import with_later_scanners
from rectal_radiomics.models.model import Model, Rival
from rectal_radiomics.models.terms import NumberTerm, SignatureTerm, Term
from rectal_radiomics.training.data.fingerprinting import with_fingerprints
from rectal_radiomics.training.data.predictors import Predictor
from rectal_radiomics.training.data.study_data import StudyData
from rectal_radiomics.training.data.volumes import volume_predictors
from rectal_radiomics.training.fitting.case_mix import summarise_cohort
from rectal_radiomics.training.fitting.domain import domain_inputs, fit_domain
from rectal_radiomics.training.fitting.equation import Equation
from rectal_radiomics.training.fitting.fitted import FittedModel
from rectal_radiomics.training.fitting.inputs import site_names
from rectal_radiomics.training.fitting.learner import Learner
from rectal_radiomics.training.fitting.plans import ModelPlan
from rectal_radiomics.training.fitting.recipe import Recipe
from rectal_radiomics.training.fitting.uncertainty import residual_variance
from rectal_radiomics.wording import counted


def stored_model(
    data: StudyData, recipe: Recipe, fitted: FittedModel, *, name: str | None, protocol: Protocol | None
) -> Model:
    """The model file's content, before validation adds its evidence."""
    sample, equation = data.sample, _with_named_signature(fitted)
    fields = equation.model_fields(fitted.training)
    fields["terms"] = tuple(map(_measurable, fields["terms"]))
    fields["status"], patient = "ready", "patient"
    if sample.synthetic:
        fields["status"], patient = "demonstration", "synthetic patient"
    if fitted.uses_signature:
        fields |= _provenance(data, protocol)
    if sample.follow_up:
        fields["horizon_years"] = sample.follow_up.horizon
    if sample.sites:
        fields["sites"] = sample.sites.known
    model = Model(
        name=name or re.sub(r"\W+", "-", f"{sample.outcome.column}-{recipe.name}").strip("-").lower(),
        title=f"Model of {sample.outcome.title}, {data.moment}",
        outcome=sample.outcome.title,
        moment=data.moment,
        origin=Origin(summary=f"Trained on {counted(sum(sample.counts()), patient)} with the {recipe.name} recipe."),
        residual_variance=residual_variance(fitted),
        site_variance=equation.sites.variance or None,
        domain=_domain(fitted, equation),
        case_mix=_case_mix(data, equation),
        rivals=_rivals(fitted, recipe),
        **fields,
    )
    if sample.sites:
        rows = [sample.table.sheet.rows[row] for row in sample.rows]
        model = with_later_scanners(model, rows, sample.sites.of_rows.tolist())
    return with_fingerprints(model, sample)


def _measurable(term: Term) -> Term:
    """A measurement of the contours is made again for a new patient, and need not be typed."""
    if isinstance(term, NumberTerm) and term.name in measurement_columns():
        return term.model_copy(update={"measured": term.name})
    return term


def _with_named_signature(fitted: FittedModel) -> Equation:
    term = fitted.signature_term()
    if term is None:
        return fitted.equation
    score, *clinical = fitted.equation.predictors
    return replace(fitted.equation, predictors=(Predictor(term, score.values), *clinical))


def _provenance(data: StudyData, protocol: Protocol | None) -> dict[str, Any]:
    if protocol is None:
        return {"settings": data.settings}
    return {"settings": data.settings, "protocol": protocol.name, "extraction": protocol.extraction}


def _domain(fitted: FittedModel, equation: Equation) -> Domain | None:
    data, rows = fitted.data, fitted.training.included
    inputs = domain_inputs(equation.predictors, lambda column: data.x[:, data.columns.index(column)], site_names(data))
    if not inputs:
        return None
    return fit_domain(list(inputs), np.column_stack(list(inputs.values()))[rows], data.sample.groups[rows])


def _case_mix(data: StudyData, equation: Equation) -> tuple[Summary, ...]:
    scores = [predictor for predictor in equation.predictors if isinstance(predictor.term, SignatureTerm)]
    return summarise_cohort([*data.clinical, *volume_predictors(data.sample, data.columns), *scores], data.sample)


def _rivals(fitted: FittedModel, recipe: Recipe) -> tuple[Rival, ...]:
    """What a radiomic model must beat in another cohort too."""
    data = fitted.data
    if not fitted.uses_signature:
        return ()
    volumes = volume_predictors(data.sample, fitted.feature_columns) or volume_predictors(data.sample, data.columns)
    offered: dict[tuple[str, str], Sequence[Predictor]] = {
        ("Clinical", "clinical"): data.clinical,
        ("Tumour volume", "volume"): volumes,
    }
    offered = {names: predictors for names, predictors in offered.items() if predictors}
    plans = [ModelPlan(fixed=predictors) for predictors in offered.values()]
    rivals = []
    for (name, role), rival in zip(offered, Learner(data, recipe, 0).fit(plans, fitted.training), strict=True):
        fields = rival.equation.model_fields(rival.training)
        del fields["covariance"]
        rivals.append(Rival.model_validate(fields | {"name": name, "role": role}))
    return tuple(rivals)
