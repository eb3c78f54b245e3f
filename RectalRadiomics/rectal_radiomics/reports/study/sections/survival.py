"""All follow-up, including that of the patients who were censored before the horizon."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from rectal_radiomics.models.scorer import Predictions
from rectal_radiomics.reports.prediction_text import years_text
from rectal_radiomics.reports.study.figures.curves import calibration_curves
from rectal_radiomics.reports.study.figures.survival import kaplan_meier_plot
from rectal_radiomics.reports.study.parts import Figure, Paragraph, Part, Row, Table
from rectal_radiomics.reports.study.sections.predictors import per_deviation, ratio_table
from rectal_radiomics.reports.study.wording import (
    decimal,
    in_sentence,
    p_phrase,
    p_value,
    validation_name,
    whole_percent,
    with_interval,
)
from rectal_radiomics.training.data.records import Variable
from rectal_radiomics.training.evaluation.results import StudyResult, Survival
from rectal_radiomics.training.evaluation.survival_results import ALL_TOGETHER, c_index, hazards_tests, over_time
from rectal_radiomics.training.statistics.survival import concordance, log_rank
from rectal_radiomics.training.statistics.tables import cox_tables
from rectal_radiomics.wording import capitalised, counted, listed


def parts(result: StudyResult) -> Iterator[Part]:
    survival = result.survival
    if survival is None:
        return
    yield Paragraph(
        f"Over the whole follow-up of all {counted(len(survival.years), 'patient')}, the "
        f"{validation_name(result.folds)} C-index of “{result.final.name}” was {in_sentence(c_index(survival))}."
        f"{_hazards_remark(result, survival)}"
    )
    caption = f"Kaplan-Meier curves by “{result.final.name}”, with 95% bands; ticks mark censoring. Low risk is a "
    caption += "probability at or above the cut-off"
    if survival.folds is not None:
        caption += ", both learned without that patient"
    yield from _risk_groups("kaplan-meier", f"{caption}.", survival, survival.held_out, survival.folds)
    yield from _over_time(result, survival)


def regression(result: StudyResult) -> Iterator[Part]:
    survival = result.survival
    if survival is None:
        return
    variables = _variables(result, survival)
    if not variables:
        return
    alone, adjusted = cox_tables(variables, survival.years, survival.died)
    caption = f"Cox regression for the time to {_event(result)}"
    yield ratio_table("cox", caption, "HR", alone, adjusted, result)
    yield _hazards_table(variables, survival)
    if survival.signature_alone:
        caption = "Kaplan-Meier curves by the signature alone, learned without that patient."
        yield from _risk_groups("kaplan-meier-signature", caption, survival, survival.signature_alone, survival.folds)


def in_split(result: StudyResult) -> Iterator[Part]:
    survival = result.survival
    if survival is None or survival.split_test is None:
        return
    sides = {"training": ~survival.split_test, "test": survival.split_test}
    rows = []
    for model, predictions in survival.split.items():
        risk, cells = -predictions.probability, [model]
        for members in sides.values():
            sites = None
            if survival.sites is not None:
                sites = survival.sites[members]
            index = concordance(survival.years[members], survival.died[members], risk[members], None, sites)
            cells.append(with_interval(index, 3))
        rows.append(Row(cells))
    yield Table("split-c-index", "C-index in the single split", ("Model", "Training (95% CI)", "Test (95% CI)"), rows)
    for comparator in (result.final, result.comparator("signature")):
        if comparator is None or comparator.name not in survival.split:
            continue
        name = "kaplan-meier"
        if comparator is not result.final:
            name += "-signature"
        for side, members in sides.items():
            caption = f"Kaplan-Meier curves of the {side} patients by “{comparator.name}”, at its training cut-off."
            yield from _risk_groups(f"{name}-{side}", caption, survival, survival.split[comparator.name], None, members)
        if result.final.role == "signature":
            break


def _event(result: StudyResult) -> str:
    if result.outcome_labels[0].startswith("Died"):
        return "death"
    return "the event"


def _risk_groups(
    name: str,
    caption: str,
    survival: Survival,
    predictions: Predictions,
    folds: np.ndarray | None,
    members: np.ndarray | slice = slice(None),
) -> Iterator[Figure]:
    if np.isnan(predictions.cutoff).any():
        return
    years, died = survival.years[members], survival.died[members]
    low_risk = np.atleast_2d(predictions.probability >= predictions.cutoff)[:, members]
    sites = None
    if survival.sites is not None:
        sites = survival.sites[members]
        caption += " The test is stratified by site."
    # The repeat with the median p, so that the curves and their test are of one and the same grouping.
    tests = np.array([log_rank(years, died, row, folds, sites) for row in low_risk])
    repeat = np.argsort(tests)[len(tests) // 2]
    groups = {"Low risk": low_risk[repeat], "High risk": ~low_risk[repeat]}
    test = f"Log-rank {p_phrase(tests[repeat])}"
    yield Figure(name, partial(kaplan_meier_plot, years, died, groups, survival.horizon_years, test), caption)


def _over_time(result: StudyResult, survival: Survival) -> Iterator[Part]:
    times = {years_text(years): scored for years, scored in over_time(survival).items()}
    if not times:
        return
    kind = validation_name(result.folds).capitalize()
    caption = f"{kind} calibration of survival at each time, with 95% bands."
    yield Figure("calibration-over-time", partial(calibration_curves, times), caption)
    rows = []
    for time, scored in times.items():
        survived = f"{whole_percent(scored.prevalence)} / {whole_percent(scored.mean_probability)}"
        figures = (with_interval(scored.auc, 3), decimal(scored.brier, 3), with_interval(scored.calibration.slope))
        rows.append(Row((time, f"{scored.patients - scored.events:,}", survived, *figures)))
    yield Table(
        "over-time",
        f"{kind} time-dependent performance of “{result.final.name}”",
        ("Time", "Events by then", "Survival, observed / predicted", "AUC (95% CI)", "Brier score", "Slope (95% CI)"),
        rows,
        "The AUC compares those with the event by then and those still free of it. All figures are weighted for "
        "censoring. A time with fewer than five of either is left out.",
    )


def _variables(result: StudyResult, survival: Survival) -> list[Variable]:
    score_count = len(survival.variables) - len(result.clinical)
    variables = list(survival.variables[score_count:])
    if result.model.signatures:
        variables[:0] = map(per_deviation, survival.variables[:score_count])
    return variables


def _hazards_remark(result: StudyResult, survival: Survival) -> str:
    """Only a Cox model rests on the assumption."""
    if not result.model.baseline:
        return ""
    tests = hazards_tests(_variables(result, survival), survival)
    drifting = [f"{name} ({p_phrase(test.p)})" for name, test in tests.items() if test.p < 0.05]
    if drifting:
        return f" Hazards were not proportional for {listed(drifting)}, so mind the calibration at each time."
    if not any(test.p >= 0.05 for test in tests.values()):
        return ""
    return f" No departure from proportional hazards was found ({p_phrase(tests[ALL_TOGETHER].p)})."


def _hazards_table(variables: list[Variable], survival: Survival) -> Table:
    rows = []
    for name, test in hazards_tests(variables, survival).items():
        rows.append(Row((capitalised(name), decimal(test.chi_square), str(test.degrees_of_freedom), p_value(test.p))))
    return Table(
        "proportional-hazards",
        "Test of proportional hazards",
        ("Predictor", "χ²", "Degrees of freedom", "p"),
        rows,
        "Grambsch and Therneau's test in the multivariable model. A small p means that the hazard ratio changes "
        "with time.",
    )
