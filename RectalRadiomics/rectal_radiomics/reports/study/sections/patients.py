"""Who was analysed: the flow of patients, and their characteristics."""

import math
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from rectal_radiomics.reports.prediction_text import years_text
from rectal_radiomics.reports.study.figures.flow import flow_chart
from rectal_radiomics.reports.study.parts import Figure, Paragraph, Part, PatientList, Row, Table
from rectal_radiomics.reports.study.wording import (
    NOT_DEFINED,
    count_and_share,
    decimal,
    mean_and_sd,
    p_value,
    share_with_interval,
    whole_percent,
    with_unit,
)
from rectal_radiomics.training.data.records import Variable
from rectal_radiomics.training.evaluation.results import CaseMix, StudyResult, Survival
from rectal_radiomics.training.statistics.baseline import BaselineRow, baseline_table
from rectal_radiomics.training.statistics.survival import kaplan_meier
from rectal_radiomics.wording import capitalised, counted, listed

_MOST_SITES = 8
_TESTS = {"t": "Welch's t", "chi-square": "χ²"}


def parts(result: StudyResult) -> Iterator[Part]:
    yield Paragraph(_summary(result))
    yield Figure("patient-flow", partial(flow_chart, result), "Flow of patients.", wide=True)
    for exclusion in result.exclusions:
        yield PatientList(exclusion.heading, exclusion.patients)
    if result.unmatched:
        heading = f"{counted(len(result.unmatched), 'patient')} in the joined table had no features"
        yield PatientList(heading, result.unmatched)
    variables = described(result)
    if result.sites and result.site_index is not None and len(result.sites.names) <= _MOST_SITES:
        variables.append(Variable("Site", result.site_index.astype(float), result.sites.names))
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
    text = f"The analysis included {counted(patients + result.censored, 'patient')}"
    if result.site_index is not None:
        text += f" from {len(set(result.site_index))} sites"
    if result.survival:
        text += f". {_follow_up(result, result.survival)}"
    else:
        text += f", of whom {count_and_share(events, patients)} had the outcome ({result.outcome_labels[1]})."
    left_out = [f"{len(group.patients):,} who {group.reason}" for group in result.left_out]
    if left_out:
        text += f" It left out {listed(left_out, len(left_out))}."
    return text


def _follow_up(result: StudyResult, survival: Survival) -> str:
    """A plain share of those with a known outcome would understate survival."""
    curve, followed = kaplan_meier(survival.years, survival.died), kaplan_meier(survival.years, ~survival.died)
    alive = share_with_interval(curve.estimate(survival.horizon_years)).replace("(", "(95% CI ")
    text = f"There were {counted(int(survival.died.sum()), 'event')}, and the Kaplan-Meier estimate of "
    text += f"{result.model.outcome} was {alive}."
    if math.isfinite(followed.median):
        text += f" Median follow-up, by the reverse Kaplan-Meier method, was {decimal(followed.median, 1)} years."
    if result.censored:
        text += f" Figures at {years_text(survival.horizon_years)} are from the {len(result.patients):,} patients "
        text += f"whose outcome was known by then, weighted to stand for the {result.censored:,} censored before it."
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
        digits = _digits(np.concatenate(entry.samples))
        yield Row((f"{name}, median (IQR)", *(_quartiles(sample, digits) for sample in entry.samples), *test))
    if any(entry.missing):
        yield Row(("missing", *map(str, entry.missing)), indented=True)


def _digits(values: np.ndarray) -> int:
    """One number of decimals for the whole row, which shows two digits of the interquartile range."""
    spread = np.ptp(np.quantile(values, [0.25, 0.75])) or np.ptp(values) or 1
    return max(0, 1 - math.floor(math.log10(spread)))


def _quartiles(sample: np.ndarray, digits: int) -> str:
    if not len(sample):
        return NOT_DEFINED
    median, low, high = (decimal(value, digits) for value in np.quantile(sample, [0.5, 0.25, 0.75]))
    return f"{median} ({low} to {high})"


def _case_mix_row(entry: CaseMix) -> Row:
    if entry.training_sd is None or entry.here_sd is None:
        cells = (whole_percent(entry.training), whole_percent(entry.here))
        variance = (entry.training * (1 - entry.training) + entry.here * (1 - entry.here)) / 2
    else:
        cells = (mean_and_sd(entry.training, entry.training_sd), mean_and_sd(entry.here, entry.here_sd))
        variance = (entry.training_sd**2 + entry.here_sd**2) / 2
    difference = NOT_DEFINED
    if variance > 0:
        difference = decimal((entry.here - entry.training) / variance**0.5, signed=True)
    return Row((entry.name, *cells, difference))
