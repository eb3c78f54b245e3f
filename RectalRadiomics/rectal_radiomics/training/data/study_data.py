"""Reading everything that one training run learns from."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rectal_radiomics.cohort.feature_table import FeatureTable
from rectal_radiomics.errors import InputError
from rectal_radiomics.tables.sheet import TableSource
from rectal_radiomics.tables.values import header_key, is_blank
from rectal_radiomics.training.data.candidates import choose_features, drop_scarce_blocks
from rectal_radiomics.training.data.clinical import code_column
from rectal_radiomics.training.data.joining import JoinedTable, Source
from rectal_radiomics.training.data.lists import listed
from rectal_radiomics.training.data.predictors import Predictor
from rectal_radiomics.training.data.readings import read_retest
from rectal_radiomics.training.data.roster import Endpoint, Roster, Sample
from rectal_radiomics.training.data.strata import Stratum, strata_of
from rectal_radiomics.training.fitting.recipe import Recipe
from rectal_radiomics.training.statistics.arrays import Floats, Indices
from rectal_radiomics.training.steps.screens import Reliability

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


@dataclass(frozen=True)
class StudyData:
    sample: Sample
    columns: list[str]
    x: Floats
    """Rows by ``columns``; NaN where a feature could not be computed."""
    clinical: list[Predictor]
    strata: list[Stratum]
    retests: list[tuple[Indices, Floats]]
    notes: list[str]


def read_study_data(
    joined: JoinedTable, source: Source, endpoint: Endpoint, choices: Choices, recipe: Recipe
) -> StudyData:
    table, roster = joined.table, Roster(joined, endpoint)
    reserved = [table.column(name) for name in choices.reserved]
    names = _clinical_names(table, choices, reserved)
    columns, notes = choose_features(table, choices.features, [*reserved, *names])
    if not columns and not names:
        raise InputError(
            f"{table.sheet.path} has no column named like a radiomic feature; make the table with extract, "
            "or say which columns are features, as in --features '*'."
        )
    if len(table.patients) > _MOST_ROWS or len(table.patients) * len(columns) > _MOST_CELLS:
        raise InputError(
            f"{table.sheet.path} is past the limit of {_MOST_ROWS:,} rows or {_MOST_CELLS:,} feature values for "
            "training; use fewer patients, or narrow the features with --features."
        )
    columns, complete, block_notes = drop_scarce_blocks(table, columns, roster.kept)
    roster.exclude(~complete, "lacked an image or region that the features need")
    x = table.numbers(columns)
    x[np.abs(x) > _OVERFLOWED] = np.nan
    if columns:
        roster.exclude_unmeasured(columns, np.isnan(x))
    for name in names:
        _exclude_unreadable(roster, name)

    sample = roster.sample()
    clinical = []
    for name in names:
        texts = sample.text(name)
        term = code_column(name, texts)
        predictor = Predictor.read(term, [{name: text} for text in texts]) if term else None
        if predictor is None or not np.ptp(predictor.values) > 0:
            notes.append(f"'{name}' is the same for every patient, and was left out.")
        else:
            clinical.append(predictor)

    radiomic = set(table.radiomic_columns)
    others = [(name, values[sample.rows]) for name, values in zip(columns, x.T, strict=True) if name not in radiomic]
    others += [(predictor.term.name, predictor.values) for predictor in clinical]
    if telling := [f"'{name}'" for name, values in others if _separates(values, sample.y)]:
        notes.append(f"{listed(telling)} alone tells every patient's outcome; check that it is known beforehand.")

    retests = []
    if columns and any(isinstance(step, Reliability) for step in recipe.steps):
        paths = choices.retest or list(filter(None, [table.retest]))
        retests = [read_retest(path, source, sample, columns) for path in paths]
        if not retests:
            notes.append("The ICC filter was skipped, because there is no second reading; give one as --retest.")
    elif choices.retest:
        raise InputError(f"The recipe '{recipe.name}' has no ICC filter; leave out --retest, or add an icc step.")
    strata = _strata(clinical, choices.subgroups and table.column(choices.subgroups), recipe)
    return StudyData(sample, columns, x[sample.rows], clinical, strata, retests, [*sample.notes, *block_notes, *notes])


def _clinical_names(table: FeatureTable, choices: Choices, reserved: list[str]) -> list[str]:
    names = list(dict.fromkeys(map(table.column, choices.clinical)))
    for name in names:
        if name in reserved or name in table.bookkeeping_columns:
            raise InputError(
                f"'{name}' is an outcome, time, split or ID, and cannot also predict; take it out of --clinical."
            )
    if len(set(map(header_key, names))) < len(names):
        raise InputError(f"Two of the clinical columns {listed(names)} have almost the same name; rename one.")
    if len(names) > _MOST_CLINICAL:
        raise InputError(
            f"{len(names)} clinical columns are past the limit of {_MOST_CLINICAL}; use --features for them."
        )
    return names


def _exclude_unreadable(roster: Roster, name: str) -> None:
    """Prediction gives no probability without a clinical value, so training does not guess one either."""
    texts = roster.table.text(name)
    blank = np.array([is_blank(text) for text in texts])
    roster.exclude(blank, f"had no {name}")
    if term := code_column(name, [text for text, kept in zip(texts, roster.kept, strict=True) if kept]):
        unreadable = np.isnan(Predictor.read(term, [{name: text} for text in texts]).values) & roster.kept
        if unreadable.any():
            example = texts[int(unreadable.argmax())]
            roster.exclude(unreadable, f"had a value of {name} that is unreadable or impossible, such as '{example}'")


def _separates(values: Floats, y: Floats) -> bool:
    without, with_event = values[y == 0], values[y == 1]
    return bool(without.max() < with_event.min() or with_event.max() < without.min())


def _strata(clinical: list[Predictor], asked: str | None, recipe: Recipe) -> list[Stratum]:
    if not asked:
        letter = recipe.combination.subgroup_stage
        return next((strata_of(p) for p in clinical if letter and getattr(p.term, "stage", None) == letter), [])
    if strata := next((strata_of(predictor) for predictor in clinical if predictor.term.name == asked), None):
        return strata
    raise InputError(f"'{asked}' does not divide the patients; give --subgroups a category that is also in --clinical.")
