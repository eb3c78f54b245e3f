"""Who was analysed: the flow of patients, and their characteristics."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from rectal_radiomics.reports.study.figures.flow import flow_chart
from rectal_radiomics.reports.study.parts import Figure, Paragraph, Part, PatientList, Row, Table
from rectal_radiomics.reports.study.wording import (
    NOT_DEFINED,
    capitalised,
    count_and_share,
    decimal,
    mean_and_sd,
    measurement,
    p_value,
    percent,
    with_unit,
)
from rectal_radiomics.training.data.records import Variable
from rectal_radiomics.training.evaluation.results import CaseMix, StudyResult
from rectal_radiomics.training.statistics.baseline import BaselineRow, baseline_table
from rectal_radiomics.wording import counted, listed

_TESTS = {"t": "Welch's t", "chi-square": "χ²"}


def parts(result: StudyResult) -> Iterator[Part]:
    yield Paragraph(_summary(result))
    yield Figure("patient-flow", partial(flow_chart, result), "Flow of patients.", wide=True)
    for exclusion in result.exclusions:
        if exclusion.patients:
            yield PatientList(f"{counted(len(exclusion.patients), 'patient')} {exclusion.reason}", exclusion.patients)
    if result.unmatched:
        heading = f"{counted(len(result.unmatched), 'patient')} in the joined table had no features"
        yield PatientList(heading, result.unmatched)
    variables = described(result)
    if variables:
        yield characteristics("patients", "Patients by outcome", variables, result.outcome, result.outcome_labels)
    if result.case_mix:
        yield Table(
            "case-mix",
            "This cohort beside the model's training cohort",
            ("Characteristic", "Training cohort", "This cohort", "Standardised difference"),
            [_case_mix_row(entry) for entry in result.case_mix],
            "Numbers are mean ± SD. A standardised difference beyond ±0.5 is a large one.",
        )


def described(result: StudyResult) -> list[Variable]:
    """Sex and age, where they are not among the clinical columns, and then those."""
    named = {variable.name.casefold() for variable in result.clinical}
    others = [variable for variable in result.demographics if variable.name.casefold() not in named]
    return [*others, *result.clinical]


def characteristics(
    name: str, caption: str, variables: Sequence[Variable], second: np.ndarray, groups: Sequence[str]
) -> Table:
    """Two groups side by side; ``second`` marks the patients of the second."""
    first_header = f"{capitalised(groups[0])} (n = {(~second).sum():,})"
    second_header = f"{capitalised(groups[1])} (n = {second.sum():,})"
    rows: list[Row] = []
    for entry in baseline_table(variables, second):
        rows += _rows(entry)
    return Table(name, caption, ("Characteristic", first_header, second_header, "p", "Test"), rows)


def _summary(result: StudyResult) -> str:
    patients, events = len(result.patients), int(result.outcome.sum())
    text = f"The analysis included {counted(patients, 'patient')}"
    if result.site_index is not None:
        text += f" from {len(set(result.site_index))} sites"
    text += f", of whom {count_and_share(events, patients)} had the outcome ({result.outcome_labels[1]})."
    left_out = [f"{len(group.patients):,} who {group.reason}" for group in result.exclusions if group.patients]
    if left_out:
        text += f" Left out were {listed(left_out)}."
    return text


def _rows(entry: BaselineRow) -> Iterator[Row]:
    variable, test = entry.variable, (p_value(entry.p), _TESTS.get(entry.test, entry.test))
    name = with_unit(variable.name, variable.unit)
    if variable.levels:
        yield Row((f"{name}, n (%)", "", "", *test))
        for index, level in enumerate(variable.levels):
            counts = [count_and_share(int((sample == index).sum()), len(sample)) for sample in entry.samples]
            yield Row((level, *counts), indented=True)
    elif entry.test == "t":
        means = [mean_and_sd(sample.mean(), sample.std(ddof=1)) for sample in entry.samples]
        yield Row((f"{name}, mean ± SD", *means, *test))
    else:
        yield Row((f"{name}, median (IQR)", *map(_quartiles, entry.samples), *test))
    if any(entry.missing):
        yield Row(("missing", *map(str, entry.missing)), indented=True)


def _quartiles(sample: np.ndarray) -> str:
    if not len(sample):
        return NOT_DEFINED
    median, low, high = map(measurement, np.quantile(sample, [0.5, 0.25, 0.75]))
    return f"{median} ({low} to {high})"


def _case_mix_row(entry: CaseMix) -> Row:
    if entry.training_sd is None or entry.here_sd is None:
        cells = (percent(entry.training), percent(entry.here))
        variance = (entry.training * (1 - entry.training) + entry.here * (1 - entry.here)) / 2
    else:
        cells = (mean_and_sd(entry.training, entry.training_sd), mean_and_sd(entry.here, entry.here_sd))
        variance = (entry.training_sd**2 + entry.here_sd**2) / 2
    difference = NOT_DEFINED
    if variance > 0:
        difference = decimal((entry.here - entry.training) / variance**0.5, signed=True)
    return Row((entry.name, *cells, difference))
