"""A cohort table's clinical columns, with one row for each patient and nothing that identifies anyone."""

import unicodedata
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

from rectal_radiomics.errors import InputError
from rectal_radiomics.names import VISIT_MOMENTS, VISITS, latest
from rectal_radiomics.tables.answered import carried_over
from rectal_radiomics.tables.columns import proposal
from rectal_radiomics.tables.decimals import doubtful_number, evident_decimal, with_point
from rectal_radiomics.tables.declaration import Declaration
from rectal_radiomics.tables.identity import is_private
from rectal_radiomics.tables.namesakes import same_identifiers
from rectal_radiomics.tables.numbers import is_number
from rectal_radiomics.tables.sheet import Sheet
from rectal_radiomics.tables.site_columns import describes_acquisition
from rectal_radiomics.tables.values import is_blank, spelling, stage_letter
from rectal_radiomics.tables.vocabulary import CHANGING, FOLLOW_UP, OUTCOMES, UNCHANGING, proposed_moment
from rectal_radiomics.wording import listed

VisitRows = Mapping[str, Mapping[str, int]]
"""For each patient, the position of each visit's row."""

_ByVisit = dict[str, str]


@dataclass(frozen=True)
class _Column:
    name: str
    declaration: Declaration
    texts: list[str]


def clinical_sheet(sheet: Sheet, headers: Sequence[str], rows: VisitRows, public: Collection[str] = ()) -> Sheet:
    """These columns by patient. One whose value belongs to a visit gets a column for each visit.

    Args:
        sheet: The cohort table, with its answers applied.
        headers: The columns that do not describe the scans.
        rows: Where each patient's visits are.
        public: Columns to keep whatever they hold.
    """
    columns: list[_Column] = []
    withheld = []
    for header in headers:
        declaration = sheet.declaration(header)
        patients = _by_patient(sheet, header, rows)
        if header not in public and is_private(declaration, list(map(_any_value, patients))):
            withheld.append(declaration.updated(role="private"))
        else:
            columns += _columns(header, declaration, patients, rows)
    names = [column.name for column in columns]
    for name in names:
        if names.count(name) > 1:
            raise InputError(f"{sheet.path} gives '{name}' both by name and by visit", "rename one of the columns.")
    cells = []
    for position in range(len(rows)):
        cells.append({column.name: column.texts[position] for column in columns})
    clinical = Sheet(
        sheet.path,
        tuple(names),
        cells,
        [sheet.lines[min(visits.values())] for visits in rows.values()],
        sheet.decimal_comma,
        {column.name: column.declaration for column in columns},
        answered=True,
        notes=(*sheet.notes, *_repeated_people(sheet, rows)),
    )
    return replace(clinical, understood=(*sheet.understood, *withheld))


def _repeated_people(sheet: Sheet, rows: VisitRows) -> list[str]:
    """Said here, as the features table will no longer show it."""
    ids = [""] * len(sheet.rows)
    for patient, visits in rows.items():
        for row in visits.values():
            ids[row] = patient
    people = [" = ".join(person) for person in same_identifiers(sheet, ids)]
    if not people:
        return []
    return [f"These IDs have the same identifiers: {listed(people)}. Keep one of each for training."]


def passed_on(clinical: Sheet) -> tuple[Declaration, ...]:
    """What a features table has to remember of its clinical columns' declarations."""
    carried = [carried_over(clinical.declaration(name), name) for name in clinical.headers]
    return tuple(declaration for declaration in carried if declaration != Declaration(column=declaration.column))


def understood_columns(clinical: Sheet) -> tuple[Declaration, ...]:
    """How every clinical column would be read, and which were left out."""
    read = [proposal(clinical, name).updated(name=name) for name in clinical.headers]
    return (*clinical.understood, *read)


def _by_patient(sheet: Sheet, header: str, rows: VisitRows) -> list[_ByVisit]:
    texts = [unicodedata.normalize("NFC", text) for text in sheet.texts(header)]
    decimal = evident_decimal(texts, decimal_comma=sheet.decimal_comma)
    if decimal and not sheet.declaration(header).decimal:
        texts = [with_point(text, decimal) for text in texts]
    if not doubtful_number(texts, decimal_comma=sheet.decimal_comma):
        texts = list(map(sheet.with_decimal_point, texts))
    patients = []
    for visits in rows.values():
        patients.append({visit: texts[row] for visit, row in visits.items() if not is_blank(texts[row])})
    return patients


def _any_value(values: _ByVisit) -> str:
    return next(iter(values.values()), "")


def _columns(header: str, declaration: Declaration, patients: list[_ByVisit], rows: VisitRows) -> list[_Column]:
    visits = [visit for visit in VISITS if any(visit in values for values in patients)]
    texts = list(map(_any_value, patients))
    differs = any(len(set(map(spelling, values.values()))) > 1 for values in patients)
    if not differs:
        # A value that stands only on a later row, where the patient has an earlier one.
        late = any(
            values and "pre" not in values and "pre" in at for values, at in zip(patients, rows.values(), strict=True)
        )
        if not late or not _may_change(header, declaration, texts):
            return [_Column(header, declaration, texts)]
        if "pre" not in visits and not CHANGING.occur_in(header):
            known = latest(VISIT_MOMENTS[visit] for visit in visits)
            return [_Column(header, declaration.updated(known=known), texts)]
    columns = []
    for visit in visits:
        of_visit = declaration
        if visit != "pre":
            of_visit = declaration.updated(known=VISIT_MOMENTS[visit])
        columns.append(_Column(f"{visit}_{header}", of_visit, [values.get(visit, "") for values in patients]))
    return columns


def _may_change(header: str, declaration: Declaration, texts: list[str]) -> bool:
    """Whether the column is something that is measured again after treatment, like CEA and unlike sex or pCR."""
    if declaration.known or declaration.role in ("outcome", "time", "site") or proposed_moment(header, texts):
        return False
    if describes_acquisition(header) or any(words.occur_in(header) for words in (UNCHANGING, OUTCOMES, FOLLOW_UP)):
        return False
    numbers = set(filter(is_number, texts))
    return CHANGING.occur_in(header) or stage_letter(header, texts) is not None or bool(numbers - {"0", "1"})
