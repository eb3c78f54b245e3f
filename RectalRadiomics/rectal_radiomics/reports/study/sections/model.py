"""The final model as a nomogram and as coefficients."""

import math
from collections.abc import Iterator
from functools import partial

import numpy as np

from rectal_radiomics.models.model import Model
from rectal_radiomics.models.terms import CategoryTerm, NumberTerm
from rectal_radiomics.reports.prediction_text import years_text
from rectal_radiomics.reports.study.figures.nomogram import nomogram_figure
from rectal_radiomics.reports.study.parts import Figure, Paragraph, Part, Row, Table
from rectal_radiomics.reports.study.wording import (
    decimal,
    measurement,
    ratio_with_interval,
    step_of,
)
from rectal_radiomics.training.evaluation.assembly import group_name
from rectal_radiomics.training.evaluation.results import StudyResult
from rectal_radiomics.training.statistics.estimate import wald
from rectal_radiomics.wording import counted, listed


def parts(result: StudyResult) -> Iterator[Part]:
    model = result.model
    if not model.terms:
        yield Paragraph(
            "No predictor was kept, so there is no nomogram. The model knows only how common the outcome is."
        )
        return
    predictors = [term.label for term in model.clinical_terms]
    if model.site_offsets:
        predictors.append("the site")
    predictors += [f"a radiomic score of {counted(len(term.features), 'feature')}" for term in model.signatures]
    yield Paragraph(f"The model takes {listed(predictors, 50)}.{_cutoffs(model)}")
    yield Figure(
        "nomogram",
        partial(nomogram_figure, model),
        "Nomogram. Read each predictor's points from the top scale, add them, and read the probability below.",
        wide=True,
    )
    caption = "The final model, fitted on all patients"
    if result.kind == "validate":
        caption = "The stored model"
    yield coefficient_table("model", caption, model)


def coefficient_table(name: str, caption: str, model: Model) -> Table:
    header, note = "Odds ratio", "The logit of the probability is the intercept plus each coefficient times its value."
    if model.baseline:
        baseline = [f"{measurement(each.cumulative, 4)} at {years_text(each.years)}" for each in model.hazards_shown]
        header = "Hazard ratio"
        note = (
            "Survival is exp(−H × exp(L)), where L is the intercept plus each coefficient times its value, and the "
            f"baseline hazard H is {listed(baseline)}."
        )
    note += " These ratios serve prediction and may be shrunk; "
    note += "those in the supplement describe associations, and so differ."
    if model.covariance is not None:
        header += " (95% CI)"
        note += " The intervals take the choice of predictors, and any signature's weights, as given."
    return Table(name, caption, ("Predictor", "Coefficient", header), list(_coefficient_rows(model)), note)


def _coefficient_rows(model: Model) -> Iterator[Row]:
    variances = iter(np.diagonal(model.covariance or [[0]])[1:])

    def ratio(coefficient: float, step: float = 1) -> str:
        text = ratio_with_interval(wald(step * coefficient, step**2 * next(variances, math.nan)).exp())
        if step == 1:
            return text
        return f"{text} per {step:g}"

    yield Row(("Intercept", measurement(model.intercept, 4)))
    for term in model.terms:
        if isinstance(term, CategoryTerm):
            first, *others = term.levels
            yield Row((term.label,))
            yield Row((first.name, measurement(first.coefficient, 4), "reference"), indented=True)
            for level in others:
                against_first = (level.coefficient or 0.0) - (first.coefficient or 0.0)
                yield Row((level.name, measurement(level.coefficient, 4), ratio(against_first)), indented=True)
            continue
        step = "per unit"
        if isinstance(term, NumberTerm):
            step = step_of(term.unit, term.transform)
        shown = ratio(term.coefficient or 0.0, _readable_step(term.coefficient or 0.0))
        yield Row((f"{term.label}, {step}", measurement(term.coefficient, 4), shown))
    if model.site_offsets:
        yield Row(("Site, against the average site",))
    for site, offset in model.site_offsets.items():
        yield Row((site, measurement(offset, 4), ratio_with_interval(wald(offset, math.nan).exp())), indented=True)


def _readable_step(coefficient: float) -> float:
    """One unit, or the power of ten that keeps the ratio from printing as 1.00 or as over 100."""
    if not coefficient or 0.001 < abs(coefficient) < math.log(100):
        return 1
    return 10 ** -math.ceil(math.log10(abs(coefficient)))


def _cutoffs(model: Model) -> str:
    cutoffs = []
    for cutoff in model.cutoffs:
        text = decimal(cutoff.probability, 3)
        if cutoff.term:
            text += f" for {group_name(cutoff.term, cutoff.levels)}"
        elif len(model.cutoffs) > 1:
            text += " for anyone else"
        cutoffs.append(text)
    if not cutoffs:
        return ""
    return f" The high group starts at a probability of {listed(cutoffs, len(cutoffs))}."
