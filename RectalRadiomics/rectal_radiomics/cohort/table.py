"""The cohort table: a row per patient and visit, naming images, contours and clinical values."""

from __future__ import annotations

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from rectal_radiomics.cohort.gate.acceptance import read_keys
from rectal_radiomics.errors import InputError
from rectal_radiomics.imaging.contour_states import STATES, ContourState
from rectal_radiomics.imaging.scan_files import ScanFiles
from rectal_radiomics.names import REGIONS, VISITS
from rectal_radiomics.tables.sheet import ID_HEADERS, Sheet, TableSource, read_sheet
from rectal_radiomics.tables.values import header_key, is_blank, plain, read_number_list

if TYPE_CHECKING:
    from rectal_radiomics.imaging.scan import Scan

_IMAGE = r"t2w|t1w|adc|image|(?:dwi|dce)(?:[1-9]\d*)?"
_REGION = "|".join(REGIONS)
_ROLES = {
    "images": re.compile(_IMAGE),
    "regions": re.compile(rf"segmentation|(?:{_REGION})(?:_(?:{_IMAGE}))?"),
    "labels": re.compile(rf"(?:{_REGION})_label"),
    "settings": re.compile("visit|b_values|dce_times|align|sagittal|high_b|accept|contour_state|reader"),
}
_SYNONYMS = {"t2": "t2w", "t2wi": "t2w", "t1": "t1w", "t1wi": "t1w", "mask": "tumour", "timepoint": "visit"}


@dataclass(frozen=True)
class Patient:
    """One patient's rows of a cohort table.

    Attributes:
        id: The ID, as exact text.
        visits: Each visit's files, earliest first.
        clinical: The other cells, by column.
        accepted: For each visit, the keys of the findings that someone has accepted.
        states: The state of a visit's contours, where the table gives one.
        readers: Who drew a visit's contours, where the table says.
    """

    id: str
    visits: dict[str, ScanFiles]
    clinical: dict[str, str]
    accepted: dict[str, tuple[str, ...]] = field(default_factory=dict)
    states: dict[str, ContourState] = field(default_factory=dict)
    readers: dict[str, str] = field(default_factory=dict)

    def scans(self) -> dict[str, Scan]:
        from rectal_radiomics.imaging.scan import Scan

        return {visit: Scan(files) for visit, files in self.visits.items()}


@dataclass(frozen=True)
class Cohort:
    path: Path
    patients: tuple[Patient, ...]
    clinical_columns: tuple[str, ...]


def read_cohort(source: TableSource) -> Cohort:
    return cohort_from(read_sheet(source))


def file_columns(sheet: Sheet) -> dict[str, str]:
    """The header of each column that describes the scans, under its proper name."""
    synonyms = _SYNONYMS | ({"label": "tumour_label"} if sheet.find("mask") else {})
    columns: dict[str, str] = {}
    for header in sheet.headers:
        key = re.sub(r"^(dce|dwi)_0*(?=[1-9])", r"\1", header_key(header).replace("-", "_"))
        key = synonyms.get(key, key)
        if any(role.fullmatch(key) for role in _ROLES.values()):
            if key in columns:
                raise InputError(
                    f"'{columns[key]}' and '{header}' in {sheet.path} both mean {key}; rename or remove one."
                )
            columns[key] = header
    return columns


def names_contours(sheet: Sheet) -> bool:
    """Whether this is a cohort table, as opposed to a table of values."""
    return any(
        _ROLES["regions"].fullmatch(key) and any(re.search(r"\.[a-zA-Z]|[/\\]", row[header]) for row in sheet.rows)
        for key, header in file_columns(sheet).items()
    )


def patient_ids(sheet: Sheet, id_header: str | None) -> list[str]:
    """Each row's patient, as text; where the table has no such column, its position."""
    if id_header is None:
        return [str(position) for position in range(1, len(sheet.rows) + 1)]
    ids = [unicodedata.normalize("NFC", row[id_header]) for row in sheet.rows]
    if not all(ids):
        raise InputError(
            f"Row {sheet.lines[ids.index('')]} of {sheet.path} has no {id_header}; fill it in, or remove the row."
        )
    return ids


def refuse_repeats(sheet: Sheet, keys: Iterable[str], remedy: str) -> None:
    lines = defaultdict(list)
    for key, line in zip(keys, sheet.lines, strict=True):
        lines[key].append(str(line))
    if repeats := [f"{key} in rows {' and '.join(found)}" for key, found in lines.items() if len(found) > 1]:
        more = f" and {len(repeats) - 10} more" if len(repeats) > 10 else ""
        raise InputError(f"{sheet.path} repeats {', '.join(repeats[:10])}{more}; {remedy}.")


def cohort_from(sheet: Sheet) -> Cohort:
    columns = file_columns(sheet)
    if not any(_ROLES[role].fullmatch(key) for key in columns for role in ("images", "regions")):
        raise InputError(
            f"{sheet.path} has no image column (it starts with {', '.join(sheet.headers[:4])}); "
            "name its columns patient, t2w, t1w, adc, dwi or dce, and segmentation or tumour."
        )
    id_header = sheet.find(*ID_HEADERS)
    if id_header is None and "image" not in columns:
        raise InputError(f"{sheet.path} has no column named 'patient'; add one with each patient's ID.")
    ids = patient_ids(sheet, id_header)
    places = [f"row {line} of {sheet.path}" for line in sheet.lines]
    cells = [{key: row[header] for key, header in columns.items() if not is_blank(row[header])} for row in sheet.rows]
    visits = [_visit(row.get("visit", "pre"), place) for row, place in zip(cells, places, strict=True)]
    refuse_repeats(
        sheet,
        (f"'{patient}' ({visit})" for patient, visit in zip(ids, visits, strict=True)),
        "keep one row for each patient and visit, and mark later scans 'mid' or 'post' in a 'visit' column",
    )
    rows: dict[str, dict[str, int]] = defaultdict(dict)
    for index in range(len(ids)):
        rows[ids[index]][visits[index]] = index
    # pyradiomics' batch table may have no IDs; its file names are then what tells its rows apart.
    carried = [h for h in sheet.headers if h != id_header and (id_header is None or h not in columns.values())]
    clinical = _clinical_values(sheet, carried, rows)
    folder = sheet.path.absolute().parent
    patients = []
    for patient_id, at in rows.items():
        patient = Patient(patient_id, {}, {name: values.get(patient_id, "") for name, values in clinical.items()})
        for visit in filter(at.__contains__, VISITS):
            _add_visit(patient, visit, cells[at[visit]], folder, places[at[visit]])
        patients.append(patient)
    return Cohort(sheet.path, tuple(patients), tuple(clinical))


def _visit(text: str, place: str) -> str:
    found = re.fullmatch(rf"({'|'.join(VISITS)})(?:[ _-]?(?:treatment|therapy|n?crt))?\.?", plain(text))
    if not found:
        raise InputError(f"The visit in {place} is '{text}'; write pre, mid or post.")
    return found[1]


def _clinical_values(sheet: Sheet, headers: list[str], rows: dict[str, dict[str, int]]) -> dict[str, dict[str, str]]:
    """Each column's value for each patient. One that differs between a patient's visits gets a column per visit."""
    columns: dict[str, dict[str, str]] = {}
    for header in headers:
        texts = [sheet.with_decimal_point(unicodedata.normalize("NFC", row[header])) for row in sheet.rows]
        given = {p: {v: texts[i] for v, i in at.items() if not is_blank(texts[i])} for p, at in rows.items()}
        if all(len({plain(text) for text in values.values()}) < 2 for values in given.values()):
            split = {header: {patient: next(iter(values.values()), "") for patient, values in given.items()}}
        else:
            visits = [visit for visit in VISITS if any(visit in values for values in given.values())]
            split = {f"{v}_{header}": {p: values.get(v, "") for p, values in given.items()} for v in visits}
        if clash := split.keys() & columns.keys():
            raise InputError(f"{sheet.path} gives '{min(clash)}' both by name and by visit; rename one of the columns.")
        columns |= split
    return columns


def _add_visit(patient: Patient, visit: str, cells: dict[str, str], folder: Path, place: str) -> None:
    patient.visits[visit] = _scan_files(cells, folder, place)
    if "accept" in cells:
        patient.accepted[visit] = read_keys(cells["accept"], f"the column accept, {place},")
    if "contour_state" in cells:
        patient.states[visit] = _state(cells["contour_state"], place)
    if "reader" in cells:
        patient.readers[visit] = cells["reader"]


def _state(text: str, place: str) -> ContourState:
    for state in STATES:
        if header_key(state) == header_key(text):
            return state
    raise InputError(f"The contour_state in {place} is '{text}'", f"write one of {', '.join(STATES)}, or nothing.")


def _scan_files(cells: dict[str, str], folder: Path, place: str) -> ScanFiles:
    def role(name: str) -> dict[str, str]:
        return {key: text for key, text in cells.items() if _ROLES[name].fullmatch(key)}

    def path(key: str) -> Path:
        return folder / cells[key].strip('"').replace("\\", "/")

    def numbers(key: str) -> tuple[float, ...]:
        if key not in cells:
            return ()
        found = read_number_list(cells[key])
        if found is None:
            raise InputError(f"The {key} in {place} are '{cells[key]}'", "write numbers with spaces between them.")
        return found

    align = tuple(re.findall(r"\w+", plain(cells.get("align", ""))))
    if not set(align) <= {"t1w", "adc", "dwi", "dce"}:
        raise InputError(
            f"'align' in {place} is '{cells['align']}'", "list some of t1w, adc, dwi and dce, or leave it empty."
        )
    labels = {}
    for key, text in role("labels").items():
        labels[key.removesuffix("_label")] = re.sub(r"^(\d+)[.,]0+$", r"\1", text)  # A spreadsheet writes 1 as 1.0.
    views = {key: path(key) for key in ("sagittal", "high_b") if key in cells}
    return ScanFiles(
        images={key: path(key) for key in role("images")},
        regions={key: path(key) for key in role("regions")},
        labels=labels,
        b_values=numbers("b_values"),
        dce_times=numbers("dce_times"),
        align=align,
        sagittal=views.get("sagittal"),
        high_b=views.get("high_b"),
    )
