"""Each predictor's odds ratio, alone and adjusted for the others."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from rectal_radiomics.reports.study.parts import Part, Row, Table
from rectal_radiomics.reports.study.views import learned_signature
from rectal_radiomics.reports.study.wording import p_value, ratio_with_interval, step_of
from rectal_radiomics.training.data.records import Variable
from rectal_radiomics.training.evaluation.results import StudyResult
from rectal_radiomics.training.statistics.estimate import Z_95, Estimate, wald
from rectal_radiomics.training.statistics.repeats import refitting_factor
from rectal_radiomics.training.statistics.tables import RatioRow, multivariable_table, univariate_table

_DEVIATION = "SD"


def parts(result: StudyResult) -> Iterator[Part]:
    variables = list(result.clinical)
    if result.signature and result.signature.columns:
        variables.insert(0, per_deviation(Variable(result.model.signatures[0].label, result.signature.held_out_score)))
    if variables:
        y, weights = result.outcome, result.weights
        yield ratio_table(
            f"Logistic regression for “{result.outcome_labels[1]}”",
            "OR",
            (univariate_table(variables, y, weights), multivariable_table(variables, y, weights)),
            result.folds if learned_signature(result) else None,
        )


def per_deviation(score: Variable) -> Variable:
    return replace(score, values=score.values / (np.nanstd(score.values) or 1.0), unit=_DEVIATION)


def ratio_table(
    caption: str, ratio: str, regressions: tuple[Sequence[RatioRow], Sequence[RatioRow]], folds: np.ndarray | None
) -> Table:
    """Univariate beside multivariable. With ``folds``, the first variable is a cross-validated score."""
    alone, adjusted = (list(rows) for rows in regressions)
    note = (
        f"The multivariable model has every predictor listed, in the {adjusted[0].patients:,} patients with them all."
    )
    if folds is not None:
        for rows in (alone, adjusted):
            rows[0] = replace(rows[0], ratios=(_widened(rows[0].ratios[0], refitting_factor(folds)),))
        note += " Each patient's score comes from fits that never saw that patient."
    if any(row.penalised for row in alone + adjusted):
        note += " † Shrunk by a ridge penalty, because the outcomes are separated or nearly so."
    headers = ("Predictor", "Patients", f"Univariate {ratio} (95% CI)", "p", f"Multivariable {ratio} (95% CI)", "p")
    return Table(caption, headers, [row for pair in zip(alone, adjusted, strict=True) for row in _rows(*pair)], note)


def _rows(alone: RatioRow, adjusted: RatioRow) -> Iterator[Row]:
    def cells(index: int) -> Iterator[str]:
        for row in (alone, adjusted):
            yield ratio_with_interval(row.ratios[index]) + " †" * row.penalised
            yield p_value(row.ratios[index].p)

    variable, patients = alone.variable, f"{alone.patients:,}"
    if not variable.levels:
        yield Row((f"{variable.name}, {step_of(variable, alone.step)}", patients, *cells(0)))
        return
    yield Row((variable.name, patients))
    yield Row((variable.levels[0], "", "reference", "", "reference"), indented=True)
    for index, level in enumerate(variable.levels[1:]):
        yield Row((level, "", *cells(index)), indented=True)


def _widened(ratio: Estimate, factor: float) -> Estimate:
    if not 0 < ratio.low < ratio.high < math.inf:
        return ratio
    return wald(math.log(ratio.value), factor * (math.log(ratio.high / ratio.value) / Z_95) ** 2).exp()
