"""The final model as a nomogram and as coefficients."""

from collections.abc import Iterator

import numpy as np

from rectal_radiomics.models.model import Model
from rectal_radiomics.models.terms import CategoryTerm, NumberTerm, Term
from rectal_radiomics.reports.nomogram import nomogram_svg
from rectal_radiomics.reports.study.parts import Figure, Paragraph, Part, Row, Table
from rectal_radiomics.reports.study.wording import decimal, listed, measurement, ratio_with_interval
from rectal_radiomics.training.results import StudyResult
from rectal_radiomics.training.statistics.estimate import wald


def parts(result: StudyResult) -> Iterator[Part]:
    model = result.model
    if not model.terms:
        probability = f"{float(np.average(result.outcome, weights=result.weights)):.0%}"
        yield Paragraph(f"No predictor was kept, so there is no nomogram. The outcome occurred in {probability}.")
        return
    caption = "Nomogram. Read each predictor's points from the top scale, add them, and read the probability below."
    yield Figure("nomogram", nomogram_svg(model), caption, wide=True)
    note = "The logit of the probability is the intercept plus each coefficient times its value."
    if model.covariance is not None:
        note += " The intervals take the choice of predictors, and any signature's weights, as given."
    yield Table(
        "The stored model" if result.kind == "validate" else "The final model, fitted on all patients",
        ("Predictor", "Coefficient", "Odds ratio (95% CI)" if model.covariance else "Odds ratio"),
        list(_coefficient_rows(model)),
        note + _cutoffs(model),
    )


def _coefficient_rows(model: Model) -> Iterator[Row]:
    variances = iter(np.diagonal(model.covariance)[1:]) if model.covariance else None

    def cells(name: str, coefficient: float) -> tuple[str, ...]:
        if variances is None:
            return name, measurement(coefficient), measurement(float(np.exp(coefficient)))
        return name, measurement(coefficient), ratio_with_interval(wald(coefficient, next(variances)).exp())

    yield Row(("Intercept", measurement(model.intercept)))
    for term in model.terms:
        if not isinstance(term, CategoryTerm):
            yield Row(cells(f"{term.label}, {_step(term)}", term.coefficient or 0.0))
            continue
        yield Row((term.label,))
        names = [", ".join((level.name, *level.includes)) for level in term.levels]
        reference = term.levels[0].coefficient or 0.0
        yield Row((names[0], measurement(reference), "reference"), indented=True)
        for name, level in zip(names[1:], term.levels[1:], strict=True):
            ratio = cells(name, (level.coefficient or 0.0) - reference)[2]
            yield Row((name, measurement(level.coefficient), ratio), indented=True)


def _step(term: Term) -> str:
    if not isinstance(term, NumberTerm):
        return "per unit"
    steps = {"none": f"per {term.unit or 'unit'}", "log": "per unit of ln(value)", "log1p": "per unit of ln(1 + value)"}
    return steps[term.transform]


def _cutoffs(model: Model) -> str:
    cutoffs = [
        decimal(cutoff.probability, 3) + (f" for {cutoff.term} {'/'.join(cutoff.levels)}" if cutoff.term else "")
        for cutoff in model.cutoffs
    ]
    if len(cutoffs) > 1 and model.cutoffs[-1].term is None:
        cutoffs[-1] += " for anyone else"
    return f" The high group starts at a probability of {listed(cutoffs)}." if cutoffs else ""
