"""A features table, with columns brought from the spreadsheet that holds the outcomes."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from rectal_radiomics.cohort.feature_table import FeatureTable, feature_table_from, read_feature_table
from rectal_radiomics.errors import InputError
from rectal_radiomics.tables.sheet import TableSource, read_sheet
from rectal_radiomics.tables.values import header_key, is_blank, plain
from rectal_radiomics.training.data.lists import listed
from rectal_radiomics.training.statistics.arrays import Flags
from rectal_radiomics.wording import counted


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


def read_patients(path: TableSource, source: Source) -> FeatureTable:
    """A table whose patients are named as the source's are."""
    table = read_feature_table(path, source.id)
    if source.id_pattern is None:
        return table
    try:
        found = [re.search(source.id_pattern, patient) for patient in table.patients]
    except re.error as error:
        raise InputError(f"--id-pattern is not a regular expression ({error}); write one like 'LUNG1-\\d+'.") from None
    if odd := [patient for patient, match in zip(table.patients, found, strict=True) if not (match and match[0])]:
        raise InputError(f"--id-pattern finds nothing in the IDs {listed(odd, 3)}; correct the pattern or the IDs.")
    return replace(table, patients=tuple(match[0] for match in found if match))


def read_source(source: Source, wanted: Sequence[str]) -> JoinedTable:
    """Only the ``wanted`` columns come across, so that nothing else in the spreadsheet can become a predictor."""
    table = read_patients(source.table, source)
    if source.join is None:
        return JoinedTable(table, np.ones(len(table.patients), dtype=bool))
    sheet = read_sheet(source.join)
    other = feature_table_from(sheet, source.id if source.id and sheet.find(source.id) else None)
    for side in (table, other):
        if side.id_column is None:
            raise InputError(f"{side.sheet.path} has no patient column to join on; call it 'patient', or give --id.")
    rows_of: dict[str, list[int]] = defaultdict(list)
    for row, patient in enumerate(other.patients):
        rows_of[patient].append(row)
    matched = np.array([patient in rows_of for patient in table.patients])
    if not matched.any():
        raise InputError(
            f"No ID in {table.sheet.path} (such as '{table.patients[0]}') equals one in {sheet.path} (such as "
            f"'{other.patients[0]}'); spell them alike, or pick the ID out of the first with --id-pattern."
        )

    headers = list(dict.fromkeys(header for name in wanted if (header := sheet.find(name))))
    if not headers:
        raise InputError(
            f"{sheet.path} has none of the columns {listed(wanted)}; check their names, or leave out --join."
        )
    cells = {header: _one_value_each(other, header, table.patients, rows_of) for header in headers}
    replaced = [name for name in table.columns if header_key(name) in {*map(header_key, headers)}]
    rows = [
        {name: text for name, text in row.items() if name not in replaced}
        | {name: cells[name][index] for name in headers}
        for index, row in enumerate(table.sheet.rows)
    ]
    joined = replace(table, sheet=replace(table.sheet, headers=tuple(rows[0]), rows=rows))

    name, ours = sheet.path.name, set(table.patients)
    notes = [f"Both tables have {listed(replaced)}; the values in {name} were used."] * bool(replaced)
    if repeated := [patient for patient, found in rows_of.items() if found[1:] and patient in ours]:
        notes.append(f"{name} repeats {listed(repeated)}, with values that agree.")
    if unused := [patient for patient in rows_of if patient not in ours]:
        notes.append(f"{name} has {counted(len(unused), 'patient')} without features: {listed(unused)}.")
    return JoinedTable(joined, matched, tuple(notes), tuple(unused))


def _one_value_each(
    other: FeatureTable, header: str, patients: Sequence[str], rows_of: dict[str, list[int]]
) -> list[str]:
    texts = other.text(header)
    found = {
        patient: {plain(texts[row]): texts[row] for row in rows_of.get(patient, ()) if not is_blank(texts[row])}
        for patient in patients
    }
    if torn := [patient for patient, values in found.items() if len(values) > 1]:
        places = (f"{p} in rows {listed(str(other.sheet.lines[row]) for row in rows_of[p])}" for p in torn)
        raise InputError(
            f"{other.sheet.path} repeats {listed(places)} with different '{header}'; keep one row for each."
        )
    return [next(iter(found[patient].values()), "") for patient in patients]
