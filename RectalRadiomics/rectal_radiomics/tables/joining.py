"""Bringing columns from a spreadsheet to the patients of another table, by their IDs."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from rectal_radiomics.errors import InputError
from rectal_radiomics.names import is_radiomic
from rectal_radiomics.tables.answered import renamed, with_answers, with_cells
from rectal_radiomics.tables.identity import alike_ids, id_header, id_question, is_false_site, patient_ids
from rectal_radiomics.tables.questions import Answer, OpenQuestions, Question, answers_path
from rectal_radiomics.tables.sheet import Sheet
from rectal_radiomics.tables.values import header_key, is_blank, spelling
from rectal_radiomics.wording import counted, listed

_TOLERABLE_LOSS = 0.05


@dataclass(frozen=True)
class Joined:
    """A table with a spreadsheet's columns.

    Attributes:
        sheet: The table. Its notes say what the join did.
        matched: For each row, whether the spreadsheet has its patient.
        unmatched: The spreadsheet's patients whom the table lacks.
    """

    sheet: Sheet
    matched: list[bool]
    unmatched: tuple[str, ...]


def join(
    sheet: Sheet,
    patients: Sequence[str],
    other: Sheet,
    wanted: Sequence[str],
    id_column: str | None = None,
    besides: Collection[str] = (),
) -> Joined:
    """Where both have one of the ``wanted`` columns, the spreadsheet's is used. Its other columns come along.

    Args:
        sheet: The table, with its answers applied.
        patients: The ID of each of its rows.
        other: The spreadsheet, as it was read.
        wanted: The columns that the join is for.
        id_column: The spreadsheet's patient column, where its name does not show it.
        besides: Columns that never come along, by their ``header_key``.
    """
    other = with_answers(other)
    found = _found(other, wanted)
    needed = set(found.values())
    header = id_header(other, id_column, besides=needed)
    if header is None or (header != id_column and is_row_number(other, header)):
        raise InputError(f"{other.path} has no patient column to join on", "call it 'patient', or give --id.")
    theirs, notes = _in_our_spelling(other, header, patients)
    _require_shared_ids(sheet, patients, other, theirs)
    if wanted and not needed:
        cause = f"{other.path} has none of the columns {listed(wanted)}"
        raise InputError(cause, "check their names, or leave out --join.")

    replaced = list(dict.fromkeys(filter(None, map(sheet.find, sorted([*needed, *found])))))
    kept = renamed(sheet, {name: name for name in sheet.headers if name not in replaced})
    spare = [name for name in other.headers if name != header and header_key(name) not in besides]
    offered = [name for name in spare if name in needed or _may_come_along(name, other, kept)]
    rows: dict[str, list[int]] = defaultdict(list)
    for row, patient in enumerate(theirs):
        rows[patient].append(row)
    rows = dict(rows)
    borrowed = _aligned(other, rows, offered, needed, patients)

    ours = set(patients)
    unmatched = tuple(patient for patient in rows if patient not in ours)
    repeated = [patient for patient in rows if patient in ours and len(rows[patient]) > 1]
    if replaced:
        notes.append(f"Both tables have {listed(replaced)}; the values in {other.path.name} were used.")
    if repeated:
        notes.append(f"{other.path.name} repeats {listed(repeated)}, with values that agree.")
    joined = replace(
        with_cells(kept, {name: borrowed.texts(name) for name in borrowed.headers}),
        declared={**kept.declared, **{name: borrowed.declaration(name) for name in borrowed.headers}},
        borrowed=dict.fromkeys(borrowed.headers, borrowed),
        understood=(*kept.understood, *other.understood),
        answered=True,
        notes=(*sheet.notes, *other.notes, *notes),
    )
    return Joined(joined, [patient in rows for patient in patients], unmatched)


def is_row_number(sheet: Sheet, header: str) -> bool:
    """The row numbers that pandas and R write say nothing of who a patient is in another table."""
    return header.startswith(("column_", "Unnamed")) and sheet.declaration(header).role != "id"


def _found(other: Sheet, wanted: Sequence[str]) -> dict[str, str]:
    """The header for each wanted name that has one. "OS (months)" is not taken for "OS" if it is wanted itself."""
    exact = {name: other.find(name) for name in wanted}
    found = {}
    for name in wanted:
        header = other.find_clinical(name)
        if header and (exact[name] or header not in exact.values()):
            found[name] = header
    return found


def _in_our_spelling(other: Sheet, header: str, ours: Sequence[str]) -> tuple[list[str], list[str]]:
    """The spreadsheet's IDs, and notes. Excel turns 007 into 7; whether those are one patient is its owner's to say."""
    declaration, ids = other.declaration(header), patient_ids(other, header)
    pairs = alike_ids(ids, ours)
    if not pairs or declaration.match == "exact":
        return ids, []
    example = " for ".join(next(iter(pairs.items())))
    cause = f"{other.path.name} spells {counted(len(pairs), 'ID')} in another way, such as {example}."
    if declaration.match == "loose":
        return [pairs.get(patient, patient) for patient in ids], [f"{cause} They were matched, as declared."]
    choices = (
        Answer("they are the same patients", declaration.column, "match", "loose"),
        Answer("they are other patients", declaration.column, "match", "exact"),
    )
    if len(pairs) > _TOLERABLE_LOSS * len(set(ours)):
        raise OpenQuestions([Question(other.path, f"{cause} Are they the same patients?", choices)])
    return ids, [f"{cause} To match them, add {choices[0].line} to {answers_path(other.path).name}."]


def _require_shared_ids(sheet: Sheet, patients: Sequence[str], other: Sheet, theirs: Sequence[str]) -> None:
    ours = set(patients)
    if not ours.isdisjoint(theirs):
        return
    sharing = [name for name in other.headers if 2 * len(ours.intersection(other.texts(name))) > len(ours)]
    if sharing:
        raise OpenQuestions([id_question(other, sharing)])
    raise InputError(
        f"No ID in {sheet.path} (such as '{patients[0]}') equals one in {other.path} (such as '{theirs[0]}')",
        "spell them alike, or pick the ID out of the first with --id-pattern.",
    )


def _may_come_along(name: str, other: Sheet, sheet: Sheet) -> bool:
    """Such as the centre, sex and age. No pattern makes a predictor of a column that was joined on."""
    return not is_radiomic(name) and not is_false_site(other, name) and sheet.find_clinical(name) is None


def _aligned(
    other: Sheet, rows: dict[str, list[int]], headers: list[str], needed: set[str], patients: Sequence[str]
) -> Sheet:
    """The spreadsheet with one row for each of these patients. A value may stand on any of a patient's rows."""
    cells = {}
    for header in headers:
        texts, known = other.texts(header), {}
        for patient in patients:
            known[patient] = [texts[row] for row in rows.get(patient, ()) if not is_blank(texts[row])]
        torn = [patient for patient, values in known.items() if len(set(map(spelling, values))) > 1]
        if torn and header in needed:
            places = [f"{patient} in rows {_row_numbers(other, rows[patient])}" for patient in torn]
            cause = f"{other.path} repeats {listed(places)} with different '{header}'"
            raise InputError(cause, "keep one row for each.")
        if not torn:
            cells[header] = [next(iter(known[patient]), "") for patient in patients]
    first_lines = {patient: other.lines[found[0]] for patient, found in rows.items()}
    lines = [first_lines.get(patient, 0) for patient in patients]
    return with_cells(replace(other, headers=(), rows=[{}] * len(patients), lines=lines), cells)


def _row_numbers(sheet: Sheet, rows: Sequence[int]) -> str:
    return listed(str(sheet.lines[row]) for row in rows)
