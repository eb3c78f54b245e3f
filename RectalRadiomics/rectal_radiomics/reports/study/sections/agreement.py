"""Two readings of the same patients: stages by kappa and confusion matrices, and features by their ICC."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from rectal_radiomics.reports.study.figures.features import icc_histogram
from rectal_radiomics.reports.study.parts import Figure, Paragraph, Part, Row, Table
from rectal_radiomics.reports.study.wording import count_and_share, decimal, whole_percent, with_interval
from rectal_radiomics.training.data.records import Variable
from rectal_radiomics.training.evaluation.results import StudyResult
from rectal_radiomics.training.statistics.classification import kappa


def parts(result: StudyResult) -> Iterator[Part]:
    if result.readings:
        headers = ("Readings", "Patients", "Agreement", "Cohen's κ (95% CI)")
        yield Table("agreement", "Agreement between readings", headers, [_agreement(*pair) for pair in result.readings])
    for number, (first, second) in enumerate(result.readings, 1):
        yield _confusion_matrix(f"agreement-{number}", first, second)
    if result.signature and result.signature.icc is not None:
        yield from _reliability(result.signature.icc[~np.isnan(result.signature.icc)])


def _agreement(first: Variable, second: Variable) -> Row:
    name, both = f"{first.name} and {second.name}", np.isfinite(first.values + second.values)
    if not both.any():
        return Row((name, "0"))
    a, b = first.values[both], second.values[both]
    return Row((name, str(len(a)), whole_percent(np.mean(a == b)), with_interval(kappa(a, b))))


def _confusion_matrix(name: str, first: Variable, second: Variable) -> Table:
    levels = np.arange(len(first.levels), dtype=float)
    counts = pd.crosstab(first.values, second.values).reindex(index=levels, columns=levels, fill_value=0)
    rows = [Row((level, *map(str, row))) for level, row in zip(first.levels, counts.to_numpy(int), strict=True)]
    headers = (first.name, *(f"{second.name} {level}" for level in second.levels))
    return Table(name, f"Patients by {first.name} and {second.name}", headers, rows)


def _reliability(icc: np.ndarray) -> Iterator[Part]:
    if not len(icc):
        return
    lowest, low, median, high, highest = map(decimal, np.quantile(icc, [0, 0.25, 0.5, 0.75, 1]))
    yield Paragraph(
        f"Between readings, the {len(icc):,} features had a median ICC of {median} (IQR {low} to {high}, range "
        f"{lowest} to {highest})."
    )
    grades = pd.cut(
        icc,
        [-np.inf, 0.5, 0.75, 0.9, np.inf],
        labels=["Poor, up to 0.5", "Moderate, to 0.75", "Good, to 0.9", "Excellent, above 0.9"],
    )
    rows = [Row((grade, count_and_share(count, len(icc)))) for grade, count in grades.value_counts().items()]
    yield Table("icc", "Reliability of the features", ("ICC", "Features"), rows)
    yield Figure("icc", partial(icc_histogram, icc), "The features' ICCs; a negative one is drawn at 0.")
