"""A features table, with columns brought from the spreadsheet that holds the outcomes."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np

from rectal_radiomics.cohort.feature_table import INPUTS, PROTOCOL, FeatureTable, feature_table_from, with_declarations
from rectal_radiomics.errors import InputError
from rectal_radiomics.tables.dates import with_days_between
from rectal_radiomics.tables.joining import is_row_number, join
from rectal_radiomics.tables.sheet import Sheet, TableSource, read_sheet
from rectal_radiomics.training.statistics.arrays import Flags
from rectal_radiomics.wording import counted, listed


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
    """A ``wanted`` name such as ``START..END`` gets a column of the days between those two columns' dates."""
    spans = {name: name.split("..") for name in wanted if re.fullmatch(r".*[^.]\.\.[^.].*", name)}
    joined = _joined(source, [*wanted, *chain.from_iterable(spans.values())])
    table = joined.table
    for name, dates in spans.items():
        if len(dates) == 2 and not table.sheet.find(name):
            table = replace(table, sheet=with_days_between(table.sheet, name, *map(table.column, dates)))
    return replace(joined, table=table)


def _joined(source: Source, wanted: Sequence[str]) -> JoinedTable:
    table = read_patients(source.table, source, wanted)
    if source.join is None:
        return JoinedTable(table, np.ones(len(table.patients), dtype=bool), table.sheet.notes)
    other = with_declarations(read_sheet(source.join))
    if source.id and not (table.sheet.find(source.id) or other.find(source.id)):
        raise InputError(f"Neither table has a column '{source.id}'", "give the name of a patient column as --id.")
    if table.id_column is None or (table.id_column != source.id and is_row_number(table.sheet, table.id_column)):
        raise InputError(f"{table.sheet.path} has no patient column to join on", "call it 'patient', or give --id.")
    joined = join(table.sheet, table.patients, other, wanted, _if_present(other, source.id), (INPUTS, PROTOCOL))
    notes, unmatched = joined.sheet.notes, joined.unmatched
    if unmatched:
        notes += (f"{other.path.name} has {counted(len(unmatched), 'patient')} without features: {listed(unmatched)}.",)
    return JoinedTable(replace(table, sheet=joined.sheet), np.array(joined.matched), notes, unmatched)
