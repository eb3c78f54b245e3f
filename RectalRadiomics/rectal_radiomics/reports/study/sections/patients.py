"""Who was analysed: the flow of patients, their characteristics, and agreement between readings."""

from collections.abc import Iterator, Sequence

import numpy as np

from rectal_radiomics.reports.study.figures.flow import flow_chart
from rectal_radiomics.reports.study.parts import Figure, Folded, Part, Row, Table
from rectal_radiomics.reports.study.wording import NOT_DEFINED, measurement, p_value, percent, with_interval
from rectal_radiomics.training.data.records import Variable
from rectal_radiomics.training.evaluation.results import StudyResult
from rectal_radiomics.training.statistics.classification import kappa
from rectal_radiomics.training.statistics.tables import BaselineRow, baseline_table
from rectal_radiomics.wording import counted

_TESTS = {"t": "Welch's t", "chi-square": "χ²"}


def parts(result: StudyResult) -> Iterator[Part]:
    yield Figure("patient-flow", flow_chart(result), "Flow of patients.", wide=True)
    for exclusion in result.exclusions:
        if exclusion.patients:
            heading = f"{counted(len(exclusion.patients), 'patient')} {exclusion.reason}"
            yield Folded(heading, ", ".join(exclusion.patients))
    if result.unmatched:
        heading = f"{counted(len(result.unmatched), 'patient')} in the joined table had no features"
        yield Folded(heading, ", ".join(result.unmatched))
    if result.clinical:
        yield characteristics("Patients by outcome", result.clinical, result.outcome, result.outcome_labels)
    if result.readings:
        headers = ("Readings", "Patients", "Agreement", "Cohen's κ (95% CI)")
        yield Table("Agreement between readings", headers, [_agreement(*pair) for pair in result.readings])


def characteristics(caption: str, variables: Sequence[Variable], second: np.ndarray, names: Sequence[str]) -> Table:
    """Two groups side by side; ``second`` marks the patients of the second."""
    sizes = (int((~second).sum()), int(second.sum()))
    headers = ("", *(f"{name} (n = {size:,})" for name, size in zip(names, sizes, strict=True)), "p", "Test")
    return Table(caption, headers, [row for entry in baseline_table(variables, second) for row in _rows(entry)])


def _rows(entry: BaselineRow) -> Iterator[Row]:
    variable, test = entry.variable, (p_value(entry.p), _TESTS.get(entry.test, entry.test))
    name = f"{variable.name} ({variable.unit})" if variable.unit else variable.name
    if variable.levels:
        yield Row((f"{name}, n (%)", "", "", *test))
        for index, level in enumerate(variable.levels):
            cells = (f"{c[index]:,} ({c[index] / c.sum():.0%})" if c.any() else NOT_DEFINED for c in entry.summaries)
            yield Row((level, *cells), indented=True)
    else:
        summary, pattern = ("mean ± SD", "{} ± {}") if entry.test == "t" else ("median (IQR)", "{} ({} to {})")
        yield Row((f"{name}, {summary}", *(pattern.format(*map(measurement, s)) for s in entry.summaries), *test))
    if any(entry.missing):
        yield Row(("missing", *map(str, entry.missing)), indented=True)


def _agreement(first: Variable, second: Variable) -> Row:
    name, both = f"{first.name} and {second.name}", np.isfinite(first.values + second.values)
    if not both.any():
        return Row((name, "0"))
    a, b = first.values[both], second.values[both]
    return Row((name, str(len(a)), percent(np.mean(a == b)), with_interval(kappa(a, b))))
