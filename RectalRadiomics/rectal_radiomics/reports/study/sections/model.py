"""The final model as a nomogram and as coefficients."""

import math
from collections.abc import Iterator

import numpy as np

from rectal_radiomics.models.model import Model
from rectal_radiomics.models.terms import CategoryTerm, NumberTerm
from rectal_radiomics.reports.nomogram import nomogram_svg
from rectal_radiomics.reports.study.parts import Figure, Paragraph, Part, Row, Table
from rectal_radiomics.reports.study.wording import decimal, measurement, ratio_with_interval, step_of
from rectal_radiomics.training.data.lists import listed
from rectal_radiomics.training.evaluation.results import StudyResult
from rectal_radiomics.training.statistics.estimate import wald


def parts(result: StudyResult) -> Iterator[Part]:
    model = result.model
    if not model.terms:
        probability = f"{float(np.average(result.outcome, weights=result.weights)):.0%}"
        yield Paragraph(f"No predictor was kept, so there is no nomogram. Everyone is given {probability}.")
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
        variance = math.nan if variances is None else next(variances)
        return name, measurement(coefficient, 4), ratio_with_interval(wald(coefficient, variance).exp())

    yield Row(("Intercept", measurement(model.intercept, 4)))
    for term in model.terms:
        if not isinstance(term, CategoryTerm):
            step = step_of(term) if isinstance(term, NumberTerm) else "per unit"
            yield Row(cells(f"{term.label}, {step}", term.coefficient or 0.0))
            continue
        yield Row((term.label,))
        names = [level.name for level in term.levels]
        reference = term.levels[0].coefficient or 0.0
        yield Row((names[0], measurement(reference, 4), "reference"), indented=True)
        for name, level in zip(names[1:], term.levels[1:], strict=True):
            ratio = cells(name, (level.coefficient or 0.0) - reference)[2]
            yield Row((name, measurement(level.coefficient, 4), ratio), indented=True)


def _cutoffs(model: Model) -> str:
    cutoffs = [
        decimal(cutoff.probability, 3) + (f" for {cutoff.term} {'/'.join(cutoff.levels)}" if cutoff.term else "")
        for cutoff in model.cutoffs
    ]
    if len(cutoffs) > 1 and model.cutoffs[-1].term is None:
        cutoffs[-1] += " for anyone else"
    return f" The high group starts at a probability of {listed(cutoffs, len(cutoffs))}." if cutoffs else ""
