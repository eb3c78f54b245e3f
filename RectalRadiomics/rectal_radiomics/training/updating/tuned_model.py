"""The file of a tuned model: what it keeps of the stored one, and what the local cohort replaces."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from rectal_radiomics.models.domain import Domain
from rectal_radiomics.models.evidence import Origin
from rectal_radiomics.models.later_scanners import with_later_scanners
from rectal_radiomics.models.model import Model
from rectal_radiomics.models.terms import CategoryTerm, SignatureTerm, Term
from rectal_radiomics.tables.sites import Site
from rectal_radiomics.training.data.fingerprinting import with_fingerprints
from rectal_radiomics.training.data.predictors import Predictor
from rectal_radiomics.training.evaluation.cross_validation import Fit
from rectal_radiomics.training.fitting.case_mix import summarise_cohort
from rectal_radiomics.training.fitting.domain import domain_inputs, fit_domain
from rectal_radiomics.training.fitting.equation import Equation, fit_equation
from rectal_radiomics.training.fitting.training import Training
from rectal_radiomics.training.fitting.uncertainty import signature_variance
from rectal_radiomics.training.statistics.arrays import Floats
from rectal_radiomics.training.updating.closed_testing import ORIGINAL, REFIT, Update
from rectal_radiomics.training.updating.cohort import Cases
from rectal_radiomics.wording import counted

_MOST_OUTSIDE = 0.05


def tuned_model(model: Model, cases: Cases, whole: Fit[Update], name: str | None) -> Model:
    """``model`` is the stored one, already adapted to the cohort's sites."""
    sample, update, equation = cases.sample, whole.detail, whole.equations[0]
    training = replace(whole.training, cox=bool(model.baseline))
    status, patient = "ready", "patient"
    if sample.synthetic:
        status, patient = "demonstration", "synthetic patient"
    summary = f"'{model.name}', tuned on {counted(sum(sample.counts()), patient)} by closed testing: {update.name}."
    fields: dict[str, Any] = {
        "name": name or f"{model.name}-tuned",
        "title": f"{model.title.removesuffix(', tuned')}, tuned",
        "status": status,
        "origin": Origin(summary=summary, doi=model.origin.doi),
        "gaps": (),
        "domain": _domain(model, cases, equation),
    }
    if update.name == ORIGINAL:
        fields |= _as_confirmed(model, cases, equation, training)
    else:
        fields |= _as_changed(model, cases, equation, training, refitted=update.name == REFIT)
    if model.signatures:
        fields["settings"] = model.settings or sample.table.settings(sample.rows.tolist())
    tuned = with_later_scanners(Model(**(dict(model) | fields)), cases.rows, cases.sites)
    return with_fingerprints(tuned, sample)


def _local_sites(cases: Cases) -> tuple[Site, ...]:
    if cases.sample.sites is None:
        return ()
    return cases.sample.sites.known


def _as_confirmed(model: Model, cases: Cases, equation: Equation, training: Training) -> dict[str, Any]:
    """The equation stays, and now holds here too."""
    terms = []
    for predictor in equation.predictors:
        local = predictor.fitted(np.zeros(predictor.term.size), training.included & ~np.isnan(predictor.values))
        terms.append(_with_both_ranges(predictor.term, local))
    known = {site.name for site in model.sites}
    new = [site for site in _local_sites(cases) if site.name not in known]
    return {"terms": tuple(terms), "cutoffs": equation.cutoffs, "sites": (*model.sites, *new)}


def _as_changed(
    model: Model, cases: Cases, equation: Equation, training: Training, *, refitted: bool
) -> dict[str, Any]:
    """A new intercept is right for the local sites only, and the earlier evidence was of another equation."""
    fields: dict[str, Any] = {"cutoffs": (), "site_offsets": {}, "evidence": (), "sites": _local_sites(cases)}
    fields |= equation.model_fields(training) | {"later_scanners": {}}
    if not refitted:
        stored = {term.name: term for term in model.terms}
        fields["terms"] = tuple(_with_both_ranges(term, stored[term.name]) for term in fields["terms"])
    fields["site_variance"] = equation.sites.variance or model.site_variance
    fields["residual_variance"] = _residual_variance(model, cases, equation, training)
    fields["case_mix"] = summarise_cohort(equation.predictors, cases.sample)
    return fields


def _with_both_ranges(term: Term, other: Term) -> Term:
    """A coefficient that was kept still holds wherever it was learned."""
    if isinstance(term, CategoryTerm) or isinstance(other, CategoryTerm) or not other.range:
        return term
    both = np.array([term.range or other.range, other.range])
    return term.model_copy(update={"range": (float(both.min()), float(both.max()))})


def _inputs(cases: Cases, predictors: Sequence[Predictor]) -> dict[str, Floats]:
    sample = cases.sample
    return domain_inputs(
        predictors, lambda column: sample.table.numbers([column])[sample.rows, 0], np.array(cases.sites)
    )


def _residual_variance(model: Model, cases: Cases, equation: Equation, training: Training) -> float:
    """Tuning leaves a signature's weights as uncertain as they were; more so, if its features show more here."""
    variance = model.residual_variance or 0.0
    features = _inputs(cases, [each for each in equation.predictors if isinstance(each.term, SignatureTerm)])
    if features:
        size, offsets = len(cases.rows), equation.sites.of_rows
        clinical = [each for each in equation.predictors if not isinstance(each.term, SignatureTerm)]
        without = fit_equation(clinical, training, offset=offsets).linear_predictor(size) + offsets
        x = np.column_stack(list(features.values()))
        variance = max(variance, signature_variance(x, training, without, equation.linear_predictor(size)))
    return variance + equation.sites.error_variance


def _domain(model: Model, cases: Cases, equation: Equation) -> Domain | None:
    """The stored domain where it holds these patients, and otherwise their own."""
    inputs = _inputs(cases, equation.predictors)
    if not inputs:
        return None
    columns = [each.column for each in getattr(model.domain, "inputs", ())]
    if model.domain and set(columns) <= inputs.keys():
        distances = model.domain.distances(np.column_stack([inputs[column] for column in columns]))
        if np.mean(distances > model.domain.limit) <= _MOST_OUTSIDE:
            return model.domain
    return fit_domain(list(inputs), np.column_stack(list(inputs.values())), cases.sample.groups)
