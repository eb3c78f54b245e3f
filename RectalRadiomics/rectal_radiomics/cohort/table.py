"""The cohort table: a row per patient and visit, naming images, contours and clinical values."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

from rectal_radiomics.cohort.clinical import clinical_sheet, understood_columns
from rectal_radiomics.cohort.gate.acceptance import flagged_keys, read_keys
from rectal_radiomics.errors import InputError
from rectal_radiomics.imaging.contour_states import STATES, ContourState
from rectal_radiomics.imaging.scan_files import ScanFiles
from rectal_radiomics.names import REGIONS, VISITS
from rectal_radiomics.tables.answered import with_answers
from rectal_radiomics.tables.declaration import Declaration
from rectal_radiomics.tables.identity import id_declaration, id_header, patient_ids, refuse_repeats
from rectal_radiomics.tables.sheet import Sheet, TableSource, read_sheet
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
        lines: The number of each visit's row in the table.
    """

    id: str
    visits: dict[str, ScanFiles]
    clinical: dict[str, str]
    accepted: dict[str, tuple[str, ...]] = field(default_factory=dict)
    states: dict[str, ContourState] = field(default_factory=dict)
    readers: dict[str, str] = field(default_factory=dict)
    lines: dict[str, int] = field(default_factory=dict, compare=False)

    @property
    def may_crash(self) -> bool:
        """Whether a file is of a format that native code reads, so that damage in it could end the process."""
        for files in self.visits.values():
            for path in (*files.images.values(), *files.regions.values()):
                if not path.name.lower().endswith((".nrrd", ".nhdr", ".nii", ".nii.gz")):
                    return True
        return False

    def scans(self) -> dict[str, Scan]:
        from rectal_radiomics.imaging.scan import Scan

        return {visit: Scan(files) for visit, files in self.visits.items()}


@dataclass(frozen=True)
class Cohort:
    path: Path
    patients: tuple[Patient, ...]
    clinical: Sheet
    """The clinical columns, with a row for each patient."""

    @property
    def clinical_columns(self) -> tuple[str, ...]:
        return self.clinical.headers

    @property
    def declarations(self) -> tuple[Declaration, ...]:
        """How each clinical column was understood, and which were left out."""
        return understood_columns(self.clinical)

    @property
    def ids(self) -> frozenset[str]:
        return frozenset(patient.id for patient in self.patients)

    def accepting(self, flags: str | Sequence[str]) -> Cohort:
        """With the findings that ``--accept`` names accepted too, at every visit of their patient."""
        flagged = flagged_keys(flags, [patient.id for patient in self.patients])
        patients = []
        for patient in self.patients:
            keys = flagged.get(patient.id, ())
            accepted = {visit: (*patient.accepted.get(visit, ()), *keys) for visit in patient.visits}
            patients.append(replace(patient, accepted=accepted))
        return replace(self, patients=tuple(patients))

    def with_clinical(self, clinical: Sheet) -> Cohort:
        pairs = zip(self.patients, clinical.rows, strict=True)
        return Cohort(self.path, tuple(replace(patient, clinical=row) for patient, row in pairs), clinical)


def read_cohort(source: TableSource, id_column: str | None = None) -> Cohort:
    return cohort_from(read_sheet(source), id_column)


def file_columns(sheet: Sheet) -> dict[str, str]:
    """The header of each column that describes the scans, under its proper name."""
    synonyms = dict(_SYNONYMS)
    if sheet.find("mask"):
        synonyms["label"] = "tumour_label"
    columns: dict[str, str] = {}
    for header in sheet.headers:
        key = re.sub(r"^(dce|dwi)_0*(?=[1-9])", r"\1", header_key(header).replace("-", "_"))
        key = synonyms.get(key, key)
        if any(role.fullmatch(key) for role in _ROLES.values()):
            if key in columns:
                raise InputError(
                    f"'{columns[key]}' and '{header}' in {sheet.path} both mean {key}", "rename or remove one."
                )
            columns[key] = header
    return columns


def names_contours(sheet: Sheet) -> bool:
    """Whether this is a cohort table, as opposed to a table of values."""
    for key, header in file_columns(sheet).items():
        if _ROLES["regions"].fullmatch(key) and any(re.search(r"\.[a-zA-Z]|[/\\]", row[header]) for row in sheet.rows):
            return True
    return False


def cohort_from(sheet: Sheet, id_column: str | None = None) -> Cohort:
    sheet = with_answers(sheet)
    columns = file_columns(sheet)
    if not any(_ROLES["images"].fullmatch(key) or _ROLES["regions"].fullmatch(key) for key in columns):
        raise InputError(
            f"{sheet.path} has no image column (it starts with {', '.join(sheet.headers[:4])})",
            "name its columns patient, t2w, t1w, adc, dwi or dce, and segmentation or tumour.",
        )
    id_column = id_header(sheet, id_column, besides=columns.values())
    if id_column is None and "image" not in columns:
        raise InputError(f"{sheet.path} has no column named 'patient'", "add one with each patient's ID.")
    ids = patient_ids(sheet, id_column)
    places = [f"row {line} of {sheet.path}" for line in sheet.lines]
    cells = [_filled_cells(row, columns) for row in sheet.rows]
    visits = [_visit(row.get("visit", "pre"), place) for row, place in zip(cells, places, strict=True)]
    refuse_repeats(
        sheet,
        (f"'{patient}' ({visit})" for patient, visit in zip(ids, visits, strict=True)),
        "keep one row for each patient and visit, and mark later scans 'mid' or 'post' in a 'visit' column",
    )
    rows: dict[str, dict[str, int]] = defaultdict(dict)
    for index in range(len(ids)):
        rows[ids[index]][visits[index]] = index
    carried = [header for header in sheet.headers if header != id_column]
    if id_column:
        # Without IDs, the file names in pyradiomics' batch table are what tells its rows apart.
        carried = [header for header in carried if header not in columns.values()]
        sheet = replace(sheet, understood=(id_declaration(sheet, id_column), *sheet.understood))
    clinical = clinical_sheet(sheet, carried, rows, public=columns.values())
    folder = sheet.path.absolute().parent
    patients = []
    for patient_id, at in rows.items():
        patient = Patient(patient_id, {}, {})
        for visit in filter(at.__contains__, VISITS):
            _add_visit(patient, visit, cells[at[visit]], folder, places[at[visit]])
            patient.lines[visit] = sheet.lines[at[visit]]
        patients.append(patient)
    return Cohort(sheet.path, tuple(patients), clinical).with_clinical(clinical)


def _filled_cells(row: dict[str, str], columns: dict[str, str]) -> dict[str, str]:
    return {key: row[header] for key, header in columns.items() if not is_blank(row[header])}


def _visit(text: str, place: str) -> str:
    found = re.fullmatch(rf"({'|'.join(VISITS)})(?:[ _-]?(?:treatment|therapy|n?crt))?\.?", plain(text))
    if not found:
        raise InputError(f"The visit in {place} is '{text}'", "write pre, mid or post.")
    return found[1]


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
