"""Reading everything that one training run learns from."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from rectal_radiomics.cohort.feature_table import FeatureTable
from rectal_radiomics.errors import InputError
from rectal_radiomics.names import BEFORE_TREATMENT, Moment, is_later, is_radiomic, latest
from rectal_radiomics.tables.columns import Column, read_column
from rectal_radiomics.tables.declaration import Declaration
from rectal_radiomics.tables.identity import is_private
from rectal_radiomics.tables.questions import Questionnaire
from rectal_radiomics.tables.sheet import TableSource
from rectal_radiomics.tables.values import header_key
from rectal_radiomics.training.data.candidates import (
    blank_codes,
    choose_features,
    matching,
    restates_outcome,
    without_restatements,
    without_scarce_blocks,
)
from rectal_radiomics.training.data.gaps import clinical_predictors
from rectal_radiomics.training.data.joining import JoinedTable, Source
from rectal_radiomics.training.data.moments import earliest, feature_moment, moment_flag, read_moment, refuse_later
from rectal_radiomics.training.data.plan import Plan
from rectal_radiomics.training.data.predictors import Predictor
from rectal_radiomics.training.data.readings import read_retest
from rectal_radiomics.training.data.roster import Endpoint, Roster
from rectal_radiomics.training.data.sample import Sample
from rectal_radiomics.training.data.strata import Stratum, choose_strata
from rectal_radiomics.training.statistics.arrays import Floats, Indices
from rectal_radiomics.wording import counted, listed

_MOST_CELLS = 50_000_000
_MOST_ROWS = 3_000
_MOST_CLINICAL = 50
_OVERFLOWED = 1e150  # no measurement, and too large to square


@dataclass(frozen=True)
class Choices:
    """What the user asked to learn from."""

    clinical: Sequence[str] = ()
    features: Sequence[str] = ()
    retest: Sequence[TableSource] = ()
    subgroups: str | None = None
    reserved: Sequence[str] = ()
    """Columns with a role other than predictor: every outcome, the follow-up time and the split."""
    moment: str | None = None


@dataclass(frozen=True)
class StudyData:
    """A study's patients and all that may be learned from.

    Attributes:
        sample: The patients.
        columns: The features that are known at the moment of prediction.
        x: Rows by ``columns``; NaN where a feature could not be computed.
        clinical: The clinical predictors; NaN where a value is missing.
        strata: The subgroups with a cut-off of their own.
        retests: For each second reading, the rows that were read again and their features.
        notes: Whole sentences worth telling.
        moment: When the model is to be used.
        later_columns: The features that were kept out for being known only after that moment.
        later_x: Rows by ``later_columns``; NaN also where a patient lacks the scan.
        settings: The pyradiomics settings that the table records, if it does.
    """

    sample: Sample
    columns: list[str]
    x: Floats
    clinical: list[Predictor]
    strata: list[Stratum]
    retests: list[tuple[Indices, Floats]]
    notes: list[str]
    moment: Moment = BEFORE_TREATMENT
    later_columns: list[str] = field(default_factory=list)
    later_x: Floats = field(default_factory=lambda: np.empty((0, 0)))
    settings: dict[str, str] | None = None

    @property
    def declarations(self) -> tuple[Declaration, ...]:
        return self.sample.declarations


def read_study_data(joined: JoinedTable, source: Source, endpoint: Endpoint, choices: Choices, plan: Plan) -> StudyData:
    table = joined.table
    reserved = [table.column(name) for name in (endpoint.column, *choices.reserved)]
    names = _clinical_names(table, choices, reserved)
    questionnaire = Questionnaire()
    clinical_columns: list[Column] = []
    with questionnaire.gathering():
        roster = Roster(joined, endpoint)
    for name in names:
        with questionnaire.gathering():
            clinical_columns.append(read_column(table.sheet, name))
    questionnaire.ask()

    offered = choose_features(table, choices.features, [*reserved, *names])
    _require_size(table, offered.columns, names)
    moments = {name: feature_moment(table.sheet, name) for name in offered.columns}
    moment = _moment(choices, plan, moments)
    needed = latest([moment, *filter(None, (column.declaration.known for column in clinical_columns))])
    for column in clinical_columns:
        with questionnaire.gathering():
            refuse_later(table.sheet, column, moment, needed, roster.outcome)
    questionnaire.ask()
    later = [name for name, known in moments.items() if is_later(known, moment)]
    timely = [name for name, known in moments.items() if not is_later(known, moment)]
    notes = [*offered.notes, *_moment_notes(moment, [moments[name] for name in later], timely or names)]

    available = without_scarce_blocks(table, timely, roster.kept)
    x = _features(table, available.columns)
    notes += blank_codes(x, available.columns)
    honest = without_restatements(
        available.columns, x[roster.kept], roster.outcome.values[roster.kept], choices.features
    )
    columns, x = honest.columns, x[:, np.isin(available.columns, honest.columns)]
    _require_size(table, columns, names)
    roster.exclude(table.absent(columns).any(axis=1), "lacked an image or region that the features need")
    if columns:
        roster.exclude_unmeasured(columns, np.isnan(x))
        roster.exclude_copies(x)
    roster.use(clinical_columns)
    sample = roster.sample()
    x = x[sample.rows]
    clinical = clinical_predictors(sample, clinical_columns)
    notes += [*available.notes, *honest.notes, *clinical.notes, *_telling(sample, columns, x, clinical.predictors)]

    retests = _retests(source, sample, columns, choices, plan)
    if columns and plan.uses_retests and not retests:
        notes.append("No ICC was computed, because there is no second reading; give one as --retest.")
    subgroups = choices.subgroups and table.column(choices.subgroups)
    return StudyData(
        sample=sample,
        columns=columns,
        x=x,
        clinical=clinical.predictors,
        strata=choose_strata(clinical.predictors, subgroups, plan.combination.subgroup_stage),
        retests=retests,
        notes=[*sample.notes, *notes],
        moment=moment,
        later_columns=later,
        later_x=_features(table, later)[sample.rows],
        settings=table.settings(sample.rows.tolist()),
    )


def _clinical_names(table: FeatureTable, choices: Choices, reserved: list[str]) -> list[str]:
    names = list(dict.fromkeys(map(table.column, choices.clinical)))
    for name in names:
        declaration = table.sheet.declaration(name)
        if name in reserved or name in table.bookkeeping_columns or declaration.role in ("outcome", "time"):
            cause = f"'{name}' is an outcome, time, split or ID, and cannot also predict"
            raise InputError(cause, "take it out of --clinical.")
        if is_private(declaration, table.sheet.texts(name)):
            raise InputError(
                f"'{name}' seems to hold names, birth dates, record numbers or free text, which no model may store",
                f'take it out of --clinical, or if it does not, declare "{declaration.column}".role = "predictor".',
            )
    if len(set(map(header_key, names))) < len(names):
        raise InputError(f"Two of the clinical columns {listed(names)} have almost the same name", "rename one.")
    if len(names) > _MOST_CLINICAL:
        cause = f"{len(names)} clinical columns are past the limit of {_MOST_CLINICAL}"
        raise InputError(cause, "use --features for them.")
    return names


def _require_size(table: FeatureTable, columns: Sequence[str], clinical: Sequence[str]) -> None:
    if not columns and not clinical:
        raise InputError(
            f"{table.sheet.path} has no column named like a radiomic feature",
            "make the table with extract, or say which columns are features, as in --features '*'.",
        )
    if len(table.patients) > _MOST_ROWS or len(table.patients) * len(columns) > _MOST_CELLS:
        raise InputError(
            f"{table.sheet.path} is past the limit of {_MOST_ROWS:,} rows or {_MOST_CELLS:,} values for training",
            "use fewer patients, or narrow the features with --features.",
        )


def _moment(choices: Choices, plan: Plan, features: dict[str, Moment]) -> Moment:
    """As asked, or as the recipe declares, or else the first at which the features that were asked for are known."""
    if choices.moment:
        return read_moment(choices.moment)
    needed = [earliest(list(features.values())), plan.moment or BEFORE_TREATMENT]
    for pattern in choices.features:
        needed.append(earliest([features[name] for name in matching(list(features), [pattern])]))
    return latest(needed)


def _moment_notes(moment: Moment, later: Sequence[Moment], predictors: Sequence[str]) -> list[str]:
    if not later:
        return []
    if not predictors:
        raise InputError(f"No feature is known {moment}", f"give {moment_flag(latest(later))}.")
    return [
        f"The model is for use {moment}, so {counted(len(later), 'feature')} from later scans stayed out; "
        f"for a model that uses them, give {moment_flag(latest(later))}."
    ]


def _features(table: FeatureTable, columns: Sequence[str]) -> Floats:
    x = table.numbers(columns)
    x[np.abs(x) > _OVERFLOWED] = np.nan
    return x


def _telling(sample: Sample, columns: Sequence[str], x: Floats, clinical: Sequence[Predictor]) -> list[str]:
    """For a column that was asked for by name, and is suspiciously good."""
    named = {name: values for name, values in zip(columns, x.T, strict=True) if not is_radiomic(name)}
    named |= {predictor.term.name: predictor.values for predictor in clinical}
    known = ~np.isnan(sample.y)
    frame = pd.DataFrame(named, index=range(len(known)))[known]
    telling = [f"'{name}'" for name in frame.columns[restates_outcome(frame, sample.y[known] == 1)]]
    if not telling:
        return []
    return [f"{listed(telling)} alone tells nearly every patient's outcome; check that it is known beforehand."]


def _retests(
    source: Source, sample: Sample, columns: Sequence[str], choices: Choices, plan: Plan
) -> list[tuple[Indices, Floats]]:
    if columns and plan.uses_retests:
        return [read_retest(path, source, sample, columns) for path in choices.retest or sample.table.retests]
    if choices.retest:
        raise InputError(f"The recipe '{plan.name}' has no ICC filter", "leave out --retest, or add an icc step.")
    return []
