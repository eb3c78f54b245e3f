"""A features table, with columns brought from the spreadsheet that holds the outcomes."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from rectal_radiomics.cohort.feature_table import INPUTS, PROTOCOL, FeatureTable, feature_table_from
from rectal_radiomics.errors import InputError
from rectal_radiomics.names import is_radiomic
from rectal_radiomics.tables.answered import renamed, with_cells
from rectal_radiomics.tables.identity import alike_ids, id_question
from rectal_radiomics.tables.questions import Answer, OpenQuestions, Question, answers_path
from rectal_radiomics.tables.sheet import Sheet, TableSource, read_sheet
from rectal_radiomics.tables.values import header_key, is_blank, spelling
from rectal_radiomics.training.statistics.arrays import Flags
from rectal_radiomics.wording import counted, listed

_TOLERABLE_LOSS = 0.05


@dataclass(frozen=True)
class Source:
    """Where a study's rows are."""

    table: TableSource
    id: str | None = None
    id_pattern: str | None = None
    join: TableSource | None = None


@dataclass(frozen=True)
class JoinedTable:
    table: FeatureTable
    matched: Flags
    """The rows that the spreadsheet has too; all of them where there is none."""
    notes: tuple[str, ...] = ()
    unmatched: tuple[str, ...] = ()
    """The spreadsheet's patients who have no features."""


def read_patients(path: TableSource, source: Source, besides: Sequence[str] = ()) -> FeatureTable:
    """A table whose patients are named as the source's are. ``besides`` are columns known not to be the ID."""
    sheet = read_sheet(path)
    id_column = source.id
    if source.join is not None:
        id_column = _if_present(sheet, source.id)
    table = feature_table_from(sheet, id_column, besides)
    if source.id_pattern is None:
        return table
    return replace(table, patients=_picked_ids(table.patients, source.id_pattern))


def _if_present(sheet: Sheet, name: str | None) -> str | None:
    """Of two joined tables, only one need call its ID by the name that was given."""
    if name and sheet.find(name):
        return name
    return None


def _picked_ids(ids: Sequence[str], pattern: str) -> tuple[str, ...]:
    try:
        compiled = re.compile(pattern)
    except re.error as error:
        raise InputError(
            f"--id-pattern is not a regular expression ({error})", "write one like 'LUNG1-\\d+'."
        ) from None
    picked, odd = [], []
    for patient in ids:
        found = compiled.search(patient)
        if found and found[0]:
            picked.append(found[0])
        else:
            odd.append(patient)
    if odd:
        raise InputError(f"--id-pattern finds nothing in the IDs {listed(odd, 3)}", "correct the pattern or the IDs.")
    return tuple(picked)


def read_source(source: Source, wanted: Sequence[str]) -> JoinedTable:
    """Where both tables have one of the ``wanted`` columns, the spreadsheet's is used."""
    table = read_patients(source.table, source, wanted)
    if source.join is None:
        return JoinedTable(table, np.ones(len(table.patients), dtype=bool), table.sheet.notes)
    sheet = read_sheet(source.join)
    other = feature_table_from(sheet, _if_present(sheet, source.id), wanted)
    _require_id_columns(table, other, source.id)
    other, spelling_notes = _with_our_spelling(table, other)
    _require_shared_ids(table, other)
    needed = set(filter(None, map(other.sheet.find_clinical, wanted)))
    if wanted and not needed:
        cause = f"{sheet.path} has none of the columns {listed(wanted)}"
        raise InputError(cause, "check their names, or leave out --join.")

    replaced = list(dict.fromkeys(filter(None, map(table.sheet.find_clinical, sorted(needed)))))
    kept = renamed(table.sheet, {name: name for name in table.columns if name not in replaced})
    offered = [name for name in other.columns if name in needed or _may_come_along(name, other, kept)]
    borrowed = _aligned(other, offered, needed, table.patients)
    joined = replace(
        with_cells(kept, {name: borrowed.texts(name) for name in borrowed.headers}),
        declared={**kept.declared, **{name: borrowed.declaration(name) for name in borrowed.headers}},
        borrowed=dict.fromkeys(borrowed.headers, borrowed),
        understood=tuple(dict.fromkeys([*kept.understood, *other.sheet.understood])),
    )
    theirs = pd.Index(other.patients)
    unmatched = tuple(theirs[~theirs.isin(table.patients)].unique())
    repeated = list(theirs[theirs.duplicated() & theirs.isin(table.patients)].unique())
    name = sheet.path.name
    notes = [*table.sheet.notes, *sheet.notes, *spelling_notes]
    if replaced:
        notes.append(f"Both tables have {listed(replaced)}; the values in {name} were used.")
    if repeated:
        notes.append(f"{name} repeats {listed(repeated)}, with values that agree.")
    if unmatched:
        notes.append(f"{name} has {counted(len(unmatched), 'patient')} without features: {listed(unmatched)}.")
    return JoinedTable(replace(table, sheet=joined), pd.Index(table.patients).isin(theirs), tuple(notes), unmatched)


def _require_id_columns(table: FeatureTable, other: FeatureTable, asked: str | None) -> None:
    if asked and not (table.sheet.find(asked) or other.sheet.find(asked)):
        raise InputError(f"Neither table has a column '{asked}'", "give the name of a patient column as --id.")
    for side in (table, other):
        # The row numbers that pandas and R write say nothing of who a patient is in another table.
        if side.id_column is None or (side.id_column != asked and _is_row_number(side)):
            raise InputError(f"{side.sheet.path} has no patient column to join on", "call it 'patient', or give --id.")


def _with_our_spelling(table: FeatureTable, other: FeatureTable) -> tuple[FeatureTable, list[str]]:
    """Excel turns 007 into 7. Whether those are one patient is for the spreadsheet's owner to say."""
    declaration = other.sheet.declaration(str(other.id_column))
    pairs = alike_ids(other.patients, table.patients)
    if not pairs or declaration.match == "exact":
        return other, []
    theirs, ours = next(iter(pairs.items()))
    cause = f"{other.sheet.path.name} spells {counted(len(pairs), 'ID')} in another way, such as {theirs} for {ours}."
    if declaration.match == "loose":
        respelt = tuple(pairs.get(patient, patient) for patient in other.patients)
        return replace(other, patients=respelt), [f"{cause} They were matched, as declared."]
    choices = (
        Answer("they are the same patients", declaration.column, "match", "loose"),
        Answer("they are other patients", declaration.column, "match", "exact"),
    )
    if len(pairs) > max(2, _TOLERABLE_LOSS * len(table.patients)):
        raise OpenQuestions([Question(other.sheet.path, f"{cause} Are they the same patients?", choices)])
    return other, [f"{cause} To match them, add {choices[0].line} to {answers_path(other.sheet.path).name}."]


def _require_shared_ids(table: FeatureTable, other: FeatureTable) -> None:
    ours = set(table.patients)
    if ours.isdisjoint(other.patients):
        sharing = [name for name in other.columns if 2 * len(ours.intersection(other.sheet.texts(name))) > len(ours)]
        if sharing:
            raise OpenQuestions([id_question(other.sheet, sharing)])
        raise InputError(
            f"No ID in {table.sheet.path} (such as '{table.patients[0]}') equals one in {other.sheet.path} (such as "
            f"'{other.patients[0]}')",
            "spell them alike, or pick the ID out of the first with --id-pattern.",
        )


def _is_row_number(table: FeatureTable) -> bool:
    header = str(table.id_column)
    return header.startswith(("column_", "Unnamed")) and table.sheet.declaration(header).role != "id"


def _may_come_along(name: str, other: FeatureTable, features: Sheet) -> bool:
    """Such as the centre, sex and age. No pattern makes a predictor of a column that was joined on."""
    if name == other.id_column or is_radiomic(name) or header_key(name) in (INPUTS, PROTOCOL):
        return False
    return features.find_clinical(name) is None


def _aligned(other: FeatureTable, headers: list[str], needed: set[str], patients: Sequence[str]) -> Sheet:
    """The spreadsheet with one row for each of these patients. A value may stand on any of a patient's rows."""
    cells = pd.DataFrame(other.sheet.rows, index=other.patients, columns=headers, dtype=object)
    cells = cells[cells.index.isin(patients)]
    lines = pd.Series(other.sheet.lines, index=other.patients)
    known = cells.mask(cells.map(is_blank))
    torn = known.map(spelling, na_action="ignore").groupby(level=0).nunique() > 1
    for header in sorted(needed):
        places = [f"{patient} in rows {listed(map(str, lines[patient]))}" for patient in torn.index[torn[header]]]
        if places:
            cause = f"{other.sheet.path} repeats {listed(places)} with different '{header}'"
            raise InputError(cause, "keep one row for each.")
    single = known.loc[:, ~torn.any()].groupby(level=0).first().reindex(patients).fillna("")
    return replace(
        other.sheet,
        headers=tuple(single.columns),
        rows=single.to_dict("records") or [{} for _ in patients],
        lines=lines.groupby(level=0).first().reindex(patients, fill_value=0).tolist(),
    )
