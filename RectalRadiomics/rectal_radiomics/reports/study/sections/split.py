"""One division into training and test patients, as the papers report."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial

import numpy as np

from rectal_radiomics.reports.study.figures.canvas import HALF
from rectal_radiomics.reports.study.figures.curves import calibration_plot, decision_curves, roc_curves
from rectal_radiomics.reports.study.figures.violins import violins_by_part
from rectal_radiomics.reports.study.figures.waterfall import waterfall
from rectal_radiomics.reports.study.parts import Figure, Paragraph, Part, Row, Table
from rectal_radiomics.reports.study.sections import survival
from rectal_radiomics.reports.study.sections.comparisons import against_each, every_pair, radar
from rectal_radiomics.reports.study.sections.cutoffs import COUNT_HEADERS, count_rows
from rectal_radiomics.reports.study.sections.patients import characteristics, described
from rectal_radiomics.reports.study.sections.performance import (
    CALIBRATION_HEADERS,
    SHARE_HEADERS,
    calibration_cells,
    share_cells,
)
from rectal_radiomics.reports.study.wording import decimal, p_phrase, whole_percent, with_interval
from rectal_radiomics.training.data.records import Variable
from rectal_radiomics.training.evaluation.results import Settings, StudyResult
from rectal_radiomics.training.evaluation.scored import Scored
from rectal_radiomics.training.statistics.baseline import mann_whitney_p
from rectal_radiomics.training.statistics.classification import youden_cutoff
from rectal_radiomics.wording import counted

Models = Mapping[str, Scored]


def parts(result: StudyResult) -> Iterator[Part]:
    if result.split is None or result.final.split is None:
        return
    test = result.split.test
    members = {"training": ~test, "test": test}
    sides = {"training": _models(result, ~test, seen=True), "test": _models(result, test, seen=False)}
    yield Paragraph(
        f"The patients were also divided once, {result.split.description}. Every step was learned on "
        f"{counted(int((~test).sum()), 'patient')} and tested on the other {test.sum():,}. Figures of the training "
        "patients are optimistic. One split rests on fewer patients than cross-validation, and varies more; it is "
        "given for comparison with published studies."
    )
    outcome = Variable("Outcome", result.outcome.astype(float), result.outcome_labels)
    variables = described(result)
    yield characteristics("split-patients", "Training and test patients", (outcome, *variables), test, tuple(members))
    for side, patients in members.items():
        if variables:
            theirs = [replace(variable, values=variable.values[patients]) for variable in variables]
            caption, y = f"The {side} patients by outcome", result.outcome[patients]
            yield characteristics(f"patients-{side}", caption, theirs, y, result.outcome_labels)
    yield from _tables(sides)
    if result.settings.split_resamples:
        yield _bootstrap(sides, result.settings)
    yield from _curves(result.final.name, sides)
    if result.signature and result.signature.split_score is not None and np.ptp(result.signature.split_score) > 0:
        yield from _scores(result.signature.split_score, outcome, members, result)
    yield from survival.in_split(result)


def _models(result: StudyResult, patients: np.ndarray, *, seen: bool) -> dict[str, Scored]:
    comparators = filter(None, (*result.main_comparators, result.comparator("published")))
    fits = {each.name: result.of_one_fit(each.split) for each in comparators if each.split}
    return {name: replace(scored.among(patients), seen=seen) for name, scored in fits.items()}


def _tables(sides: Mapping[str, Models]) -> Iterator[Table]:
    performance, calibration, counts = [], [], []
    for side, models in sides.items():
        heading = Row((f"{side.capitalize()} patients",))
        performance.append(heading)
        calibration.append(heading)
        counts += [heading, *count_rows(models, indented=True)]
        for name, scored in models.items():
            cells = [name, with_interval(scored.auc, 3), *share_cells(scored)]
            if scored.has_cutoff:
                cells += [whole_percent(scored.classification.accuracy.value), decimal(scored.classification.f1)]
            performance.append(Row(cells, indented=True))
            calibration.append(Row((name, *calibration_cells(scored)), indented=True))
    headers = ("Model", "AUC (95% CI)", *SHARE_HEADERS, "Accuracy", "F1")
    yield Table("split", "Performance in the single split", headers, performance, "Cut-offs were set in training.")
    note = "Hosmer and Lemeshow's test has a degree of freedom for each group, and two fewer in training."
    yield Table(
        "split-calibration", "Calibration in the single split", ("Model", *CALIBRATION_HEADERS), calibration, note
    )
    yield Table("split-confusion", "Confusion matrices in the single split", ("Model", *COUNT_HEADERS), counts)
    if len(sides["test"]) > 1:
        yield against_each(
            "split-comparisons", "The final model against each other, in the test patients", sides["test"]
        )
    if len(sides["test"]) > 2:
        yield every_pair("split-delong", "DeLong's p for every pair of models, in the test patients", sides["test"])


def _bootstrap(sides: Mapping[str, Models], settings: Settings) -> Table:
    rows = []
    for name in sides["test"]:
        areas = [models[name].bootstrap_auc(settings.seed, settings.split_resamples) for models in sides.values()]
        rows.append(Row((name, *(with_interval(area, 3) for area in areas))))
    caption = f"AUCs in the single split, with intervals from {settings.split_resamples:,} bootstrap samples"
    return Table("split-bootstrap", caption, ("Model", "Training (95% CI)", "Test (95% CI)"), rows)


def _curves(final: str, sides: Mapping[str, Models]) -> Iterator[Figure]:
    for side, models in sides.items():
        yield Figure(f"roc-{side}", partial(roc_curves, models), f"ROC curves of the {side} patients.")
    for side, models in sides.items():
        fit_p = p_phrase(models[final].calibration.hosmer_lemeshow_p)
        caption = f"Calibration of “{final}” in the {side} patients; Hosmer-Lemeshow {fit_p}."
        yield Figure(f"calibration-{side}", partial(calibration_plot, models[final]), caption)
    for side, models in sides.items():
        caption = f"Decision curves of the {side} patients."
        yield Figure(f"decision-curve-{side}", partial(decision_curves, models), caption)
    for side, models in sides.items():
        yield from radar(f"radar-{side}", f"Each model's AUC and performance in the {side} patients.", models)


def _scores(
    score: np.ndarray, outcome: Variable, members: Mapping[str, np.ndarray], result: StudyResult
) -> Iterator[Figure]:
    y, training, tests = outcome.values == 1, members["training"], []
    for side, patients in members.items():
        draw = partial(waterfall, score[patients], y[patients], outcome.levels, HALF)
        yield Figure(f"waterfall-{side}", draw, f"The radiomic score of each {side} patient.")
        tests.append(f"{p_phrase(mann_whitney_p(score[patients & y], score[patients & ~y]))} in the {side} patients")
    higher = y
    if result.model.baseline:  # a Cox model's score rises with the hazard
        higher = ~y
    cutoff = youden_cutoff(higher[training], score[training], result.weights[training])
    panels = {side.capitalize(): patients for side, patients in members.items()}
    yield Figure(
        "violin-split",
        partial(violins_by_part, Variable("Radiomic score", score), outcome, panels, cutoff),
        f"The radiomic score by outcome; Mann-Whitney {' and '.join(tests)}. The dashed line is Youden's cut-off in "
        f"training, {decimal(cutoff, 3)}.",
    )
