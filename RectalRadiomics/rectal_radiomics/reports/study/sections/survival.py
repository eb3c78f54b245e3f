"""All follow-up, including that of the patients who were censored before the horizon."""

from collections.abc import Iterator

import numpy as np

from rectal_radiomics.reports.study.figures.survival import kaplan_meier_plot
from rectal_radiomics.reports.study.parts import Figure, Paragraph, Part
from rectal_radiomics.reports.study.sections.predictors import per_deviation, ratio_table
from rectal_radiomics.reports.study.views import called_high, learned_signature, validation_name
from rectal_radiomics.reports.study.wording import in_sentence, p_phrase
from rectal_radiomics.training.evaluation.results import StudyResult
from rectal_radiomics.training.statistics.survival import concordance, log_rank
from rectal_radiomics.training.statistics.tables import cox_tables
from rectal_radiomics.wording import counted


def parts(result: StudyResult) -> Iterator[Part]:
    survival = result.survival
    if survival is None:
        return
    years, died = survival.years, survival.died
    index = concordance(years, died, -survival.held_out.probability, survival.folds)
    event = "death" if result.outcome_labels[0].startswith("Died") else "the event"
    early = int((~died & (years < survival.horizon_years)).sum())
    yield Paragraph(
        f"All {counted(len(years), 'patient')} with follow-up count here: {died.sum():,} were followed to {event}, and "
        f"{early:,} were censored before {survival.horizon_years:g} years. "
        f"The {validation_name(result)} C-index of “{result.final.name}” is {in_sentence(index)}."
    )
    if (called := called_high(survival.held_out)) is not None:
        # The repeat with the median p, so that the curves and their test are of one and the same grouping.
        tests = np.array([log_rank(years, died, row, survival.folds) for row in called])
        repeat = np.argsort(tests)[len(tests) // 2]
        groups = {"Low risk": called[repeat], "High risk": ~called[repeat]}
        caption = "Kaplan-Meier curves with 95% bands; ticks mark censoring. Low risk is a probability at or above "
        caption += "the cut-off" + ", both learned without that patient" * (survival.folds is not None)
        svg = kaplan_meier_plot(years, died, groups, survival.horizon_years, f"Log-rank {p_phrase(tests[repeat])}")
        yield Figure("kaplan-meier", svg, f"{caption}.", wide=True)
    scores = survival.variables[: len(survival.variables) - len(result.clinical)]
    variables = [*map(per_deviation, scores if result.model.signatures else ()), *survival.variables[len(scores) :]]
    if variables:
        tables = cox_tables(variables, years, died)
        folds = survival.folds if learned_signature(result) else None
        yield ratio_table(f"Cox regression for the time to {event}", "HR", tables, folds)
