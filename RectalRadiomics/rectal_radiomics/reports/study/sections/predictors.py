"""Each predictor's odds ratio, alone and adjusted for the others."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from rectal_radiomics.reports.study.parts import Part, Row, Table
from rectal_radiomics.reports.study.wording import p_value, ratio_with_interval, step_of
from rectal_radiomics.training.data.records import Variable
from rectal_radiomics.training.evaluation.results import StudyResult
from rectal_radiomics.training.statistics.estimate import Z_95, wald
from rectal_radiomics.training.statistics.repeats import refitting_factor
from rectal_radiomics.training.statistics.tables import RatioRow, multivariable_table, univariate_table


def parts(result: StudyResult) -> Iterator[Part]:
    variables = list(result.clinical)
    if result.signature and result.signature.columns:
        variables.insert(0, per_deviation(Variable(result.model.signatures[0].label, result.signature.held_out_score)))
    if not variables:
        return
    alone = univariate_table(variables, result.outcome, result.weights)
    adjusted = multivariable_table(variables, result.outcome, result.weights)
    caption = f"Logistic regression for “{result.outcome_labels[1]}”"
    yield ratio_table("predictors", caption, "OR", alone, adjusted, result)


def per_deviation(score: Variable) -> Variable:
    return replace(score, values=score.values / (np.nanstd(score.values) or 1.0), unit="SD")


def ratio_table(
    name: str, caption: str, ratio: str, alone: Sequence[RatioRow], adjusted: Sequence[RatioRow], result: StudyResult
) -> Table:
    """Univariate beside multivariable. Where the study learned a signature, the first variable is its score."""
    note = (
        f"The multivariable model has every predictor listed, in the {adjusted[0].patients:,} patients with them all. "
        "These ratios describe associations, and differ from those under Model: they are neither shrunk nor "
        "screened, nothing is imputed, and a number's step may be another."
    )
    if result.learned_signature:
        factor = refitting_factor(result.folds)
        alone, adjusted = ([_widened(rows[0], factor), *rows[1:]] for rows in (alone, adjusted))
        note += " Each patient's score comes from fits that never saw that patient."
    if result.site_index is not None:
        note += " They are not adjusted for site."
    if any(row.penalised for row in (*alone, *adjusted)):
        note += " † Shrunk by a ridge penalty, because the outcomes are separated or nearly so."
    rows: list[Row] = []
    for pair in zip(alone, adjusted, strict=True):
        rows += _rows(*pair)
    headers = ("Predictor", "Patients", f"Univariate {ratio} (95% CI)", "p", f"Multivariable {ratio} (95% CI)", "p")
    return Table(name, caption, headers, rows, note)


def _rows(alone: RatioRow, adjusted: RatioRow) -> Iterator[Row]:
    variable, patients = alone.variable, f"{alone.patients:,}"
    if not variable.levels:
        step = step_of(variable.unit, variable.transform, alone.step)
        yield Row((f"{variable.name}, {step}", patients, *_cells(alone, 0), *_cells(adjusted, 0)))
        return
    yield Row((variable.name, patients))
    yield Row((variable.levels[0], "", "reference", "", "reference"), indented=True)
    for index, level in enumerate(variable.levels[1:]):
        yield Row((level, "", *_cells(alone, index), *_cells(adjusted, index)), indented=True)


def _cells(row: RatioRow, index: int) -> tuple[str, str]:
    text = ratio_with_interval(row.ratios[index])
    if row.penalised:
        text += " †"
    return text, p_value(row.ratios[index].p)


def _widened(score: RatioRow, factor: float) -> RatioRow:
    (ratio,) = score.ratios
    if not 0 < ratio.low < ratio.high < math.inf:
        return score
    variance = (math.log(ratio.high / ratio.value) / Z_95) ** 2
    return replace(score, ratios=(wald(math.log(ratio.value), factor * variance).exp(),))
