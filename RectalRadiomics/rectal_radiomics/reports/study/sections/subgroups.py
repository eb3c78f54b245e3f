"""Performance within groups of patients: by sex and age, and in the subgroups that have cut-offs of their own."""

import math
from collections.abc import Iterator
from functools import partial

import numpy as np

from rectal_radiomics.reports.study.figures.curves import roc_curves
from rectal_radiomics.reports.study.figures.violins import violins_by_part
from rectal_radiomics.reports.study.parts import Figure, Part, Row, Table
from rectal_radiomics.reports.study.sections.cutoffs import COUNT_HEADERS, count_rows
from rectal_radiomics.reports.study.sections.performance import SHARE_HEADERS, share_cells
from rectal_radiomics.reports.study.wording import (
    decimal,
    measurement,
    p_value,
    validation_name,
    with_interval,
    with_unit,
)
from rectal_radiomics.training.data.records import Variable
from rectal_radiomics.training.evaluation.results import StudyResult, Subgroup
from rectal_radiomics.training.evaluation.scored import Scored
from rectal_radiomics.training.evaluation.site_results import heterogeneity_p
from rectal_radiomics.wording import capitalised


def demographics(result: StudyResult) -> Iterator[Part]:
    if not result.demographics or not result.model.terms:
        return
    final, rows = result.held_out(result.final), []
    for variable in result.demographics:
        groups = {name: final.among(members) for name, members in _groups(variable).items() if members.any()}
        p = heterogeneity_p(list(groups.values()), final.auc.value)
        rows.append(Row((with_unit(capitalised(variable.name), variable.unit), "", "", p_value(p))))
        for name, scored in groups.items():
            figures = (with_interval(scored.auc), "", with_interval(scored.calibration.intercept))
            rows.append(Row((name, patients_cell(scored), *figures, *share_cells(scored)[:2]), indented=True))
    yield Table(
        "sex-and-age",
        f"{validation_name(result.folds).capitalize()} performance of “{result.final.name}” by sex and age",
        ("Group", "Patients (positive)", "AUC (95% CI)", "p", "Calibration intercept (95% CI)", *SHARE_HEADERS[:2]),
        rows,
        "Age is divided at its median. The p is Cochran's, for equal AUCs. An intercept above 0 means that the "
        "group's probabilities are too low.",
    )


def parts(result: StudyResult) -> Iterator[Part]:
    subgroups = [subgroup for subgroup in result.subgroups if subgroup.members.any()]
    if not subgroups:
        return
    kind = validation_name(result.folds).capitalize()
    rows, counts = [], []
    for subgroup in subgroups:
        models = {each.name: result.held_out(each).among(subgroup.members) for each in result.main_comparators}
        rows.append(Row((subgroup.name, patients_cell(models[result.final.name]))))
        for comparator in result.main_comparators:
            scored = models[comparator.name]
            cutoffs = (comparator.apparent or comparator.held_out).cutoff[..., subgroup.members]
            cutoff = ", ".join(decimal(value, 3) for value in np.unique(cutoffs))
            rows.append(Row((comparator.name, "", with_interval(scored.auc), cutoff, *share_cells(scored)), True))
        counts += [Row((subgroup.name,)), *count_rows(models, indented=True)]
    note = ""
    if result.folds is not None:
        note = "The cut-off shown is that of the fit on all patients; each validation fit set its own."
    headers = ("Subgroup", "Patients (positive)", "AUC (95% CI)", "Cut-off", *SHARE_HEADERS)
    yield Table("subgroups", f"{kind} performance by subgroup", headers, rows, note)
    yield Table("confusion-subgroups", f"{kind} confusion matrices by subgroup", ("Subgroup", *COUNT_HEADERS), counts)

    curves = {subgroup.name: result.held_out(result.final).among(subgroup.members) for subgroup in subgroups}
    figures: list[Figure] = []
    for number, subgroup in enumerate(subgroups, 1):
        figures += _in_split(result, subgroup, number)
    yield from sorted(
        figures, key=lambda figure: figure.name.startswith("roc")
    )  # so that figures of a kind stand side by side
    caption = f"{kind} ROC curves of “{result.final.name}” by subgroup."
    yield Figure("roc-subgroups", partial(roc_curves, curves), caption)


def patients_cell(scored: Scored) -> str:
    return f"{scored.patients:,} ({scored.events:,})"


def _groups(variable: Variable) -> dict[str, np.ndarray]:
    if variable.levels:
        return {level: variable.values == index for index, level in enumerate(variable.levels)}
    median = float(np.nanmedian(variable.values))
    return {
        f"Under {measurement(median)}": variable.values < median,
        f"{measurement(median)} and over": variable.values >= median,
    }


def _in_split(result: StudyResult, subgroup: Subgroup, number: int) -> Iterator[Figure]:
    if result.split is None or result.final.split is None:
        return
    sides = {"Training": subgroup.members & ~result.split.test, "Test": subgroup.members & result.split.test}
    probability = Variable("Probability", result.final.split.probability)
    outcome = Variable("Outcome", result.outcome.astype(float), result.outcome_labels)
    cutoffs, cutoff = np.unique(result.final.split.cutoff[subgroup.members]), math.nan
    if len(cutoffs) == 1:
        cutoff = cutoffs[0]
    yield Figure(
        f"probability-subgroup-{number}",
        partial(violins_by_part, probability, outcome, sides, cutoff),
        f"{subgroup.name} in the single split: the probabilities of “{result.final.name}”, and its cut-off.",
    )
    for side, members in sides.items():
        if len(set(result.outcome[members])) == 2:
            fits = {each.name: each.split for each in result.main_comparators if each.split}
            models = {name: result.of_one_fit(fit).among(members) for name, fit in fits.items()}
            caption = f"{subgroup.name} in the single split: ROC curves of the {side.lower()} patients."
            yield Figure(f"roc-subgroup-{number}-{side.lower()}", partial(roc_curves, models), caption)
