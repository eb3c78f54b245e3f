"""Saving a cohort patient's contours into the table, without touching anything else."""

import shutil
from dataclasses import replace
from pathlib import Path

from rectal_radiomics.cohort.table import file_columns
from rectal_radiomics.errors import InputError
from rectal_radiomics.imaging.contour_states import READER_TAG, STATE_TAG
from rectal_radiomics.imaging.source import Source
from rectal_radiomics.imaging.volume import Volume
from rectal_radiomics.imaging.writing import write_segmentation
from rectal_radiomics.names import REGIONS
from rectal_radiomics.tables.answered import with_answers
from rectal_radiomics.tables.identity import id_header, patient_ids
from rectal_radiomics.tables.questions import answers_path
from rectal_radiomics.tables.sheet import Sheet, write_sheet
from rectal_radiomics.tables.values import is_blank, plain, read_number_list
from RectalRadiomicsLib.scene.cohort.files import contoursFile, currentTable, firstReading, readTable, writableTable
from RectalRadiomicsLib.scene.contours.approval import allContours, contourState, digestsOf
from RectalRadiomicsLib.scene.contours.findings import acceptedKeys
from RectalRadiomicsLib.scene.nodes.frames import holder, recordedFor
from RectalRadiomicsLib.scene.nodes.origin import PATIENT, VISIT
from RectalRadiomicsLib.scene.nodes.volumes import Node
from RectalRadiomicsLib.scene.state.patient import Visit


def _savedAt(visit: Visit) -> int:
    file = contoursFile(currentTable(Path(visit.state.cohort)), visit.state.patient, visit.name)
    if not file.exists():
        return 0
    return file.stat().st_mtime_ns


def isSuperseded(visit: Visit) -> bool:
    """Whether other contours were saved for it since, as after an old scene is opened, or by a colleague."""
    return bool(visit.state.cohort) and _savedAt(visit) not in (0, visit.savedAt)


def markSaved(visit: Visit) -> None:
    visit.savedAt = _savedAt(visit)
    visit.saved = digestsOf(allContours(visit))
    visit.savedApproved = contourState(visit) == "approved"


def isUnsaved(visit: Visit) -> bool:
    if not (visit.state.cohort and visit.segmentation and visit.drawnOn):
        return False
    now = digestsOf(allContours(visit))
    # A blank one in place of the table's, as after deleting that node, is no wish to erase the saved contours.
    if not now and visit.segmentation is not visit.loaded:
        return False
    return now != visit.saved or visit.savedApproved != (contourState(visit) == "approved")


def saveVisit(visit: Visit, reader: str) -> None:
    """Write the contours, with their state, to a file of their own, and name it in the table."""
    patient, image = visit.state.patient, holder(visit.drawnOn)
    if not _isFromTable(image, visit):
        raise InputError(
            f"The contours {visit.words} are on '{image.GetName()}', which is not the table's image",
            "save them with File > Save, and add both files to the table.",
        )
    table, contours = currentTable(Path(visit.state.cohort)), allContours(visit)
    sheet = readTable(table)
    line = _lineOf(sheet, visit)
    if firstReading(table) != table:  # Whoever's name this computer has, the table is that reader's.
        reader = sheet.rows[sheet.lines.index(line)].get("reader", "")
    file = contoursFile(table, patient, visit.name)
    if isSuperseded(visit):
        shutil.copy2(file, file.with_name(f"replaced-{_savedAt(visit)}-{file.name}"))
    if contours:
        tags = {STATE_TAG: contourState(visit), READER_TAG: reader}
        write_segmentation(contours, file, tags=tags, source=_sourceOf(contours, visit))
    cells = {"segmentation": "", "contour_state": ""}  # The file says its state.
    if contours.keys() & set(REGIONS):
        cells["segmentation"] = file.relative_to(table.parent).as_posix()
    if reader and "reader" in file_columns(sheet):
        cells["reader"] = reader
    for region in REGIONS:  # A mask or a label in these would win over the new file.
        cells |= {region: "", f"{region}_label": ""}
    setCells(sheet, {line: cells})
    markSaved(visit)


def _isFromTable(image: Node, visit: Visit) -> bool:
    place = holder(image).GetAttribute(PATIENT), holder(image).GetAttribute(VISIT)
    return place == (visit.state.patient, visit.name)


def _sourceOf(contours: dict[str, Volume], visit: Visit) -> Source | None:
    """A contour that is as its file had it keeps that file's evidence, for the gate to judge.

    The scene has only a digest of the patient's ID. Beside the image's own file, that would be someone else's.
    """
    source = next(filter(None, map(visit.contourSources.get, digestsOf(contours).values())), None)
    if source and source.patient_id == recordedFor(visit.drawnOn).source.patient_id:
        return replace(source, patient_id="")
    return source


def saveSettings(visit: Visit) -> bool:
    """Write the accepted findings, and what was typed or ticked about the images, where those have changed."""
    if not visit.state.cohort:
        return False
    accepted, typed = " ".join(acceptedKeys(visit)), _newlyTyped(visit)
    cells = dict(typed)
    if accepted != visit.savedAccepted:
        cells["accept"] = accepted
    if not cells:
        return False
    sheet = readTable(currentTable(Path(visit.state.cohort)))
    setCells(sheet, {_lineOf(sheet, visit): cells})
    visit.savedAccepted = accepted
    visit.savedTyped |= typed
    return True


def _newlyTyped(visit: Visit) -> dict[str, str]:
    """Only what is about the table's own images, and no list of numbers that is empty or half typed."""
    if not all(_isFromTable(image, visit) for image in visit.images.values()):
        return {}
    changed = {key: text for key, text in visit.typedCells.items() if text != visit.savedTyped.get(key, "")}
    return {key: text for key, text in changed.items() if key == "align" or read_number_list(text)}


def _lineOf(sheet: Sheet, visit: Visit) -> int:
    """Without reading the whole cohort, which takes too long to do after each stroke."""
    patient, answered = visit.state.patient, with_answers(sheet)
    columns = file_columns(answered)
    ids = patient_ids(answered, id_header(answered, besides=columns.values()))
    for id, cells, line in zip(ids, answered.rows, answered.lines, strict=True):
        text = cells.get(columns.get("visit", ""), "")
        if id == patient and plain("pre" if is_blank(text) else text).startswith(visit.name):
            return line
    raise InputError(f"{sheet.path} no longer has {patient} {visit.words}", "put that row back, and save again.")


def setCells(sheet: Sheet, changes: dict[int, dict[str, str]]) -> None:
    """By line and column. The table is written only if that changes it, and gains no column that would be empty."""
    columns, rows, changed = _ownHeaders(sheet), list(sheet.rows), []
    for line, cells in changes.items():
        position = sheet.lines.index(line)
        row = rows[position] = dict(rows[position])
        for key, text in cells.items():
            header = columns.get(key, key)
            if row.get(header, "") != text:
                row[header] = text
                changed.append(header)
    if not changed:
        return
    target = writableTable(sheet.path)
    original = target.with_name(f"{target.stem}-original.csv")
    madeByUs = firstReading(target) != target or target != sheet.path
    if not madeByUs and not original.exists():
        shutil.copy2(target, original)
    if answers_path(sheet.path).exists() and not answers_path(target).exists():
        shutil.copy2(answers_path(sheet.path), answers_path(target))
    write_sheet(target, list(dict.fromkeys([*sheet.headers, *changed])), rows)


def _ownHeaders(sheet: Sheet) -> dict[str, str]:
    """The header in the file for each column that describes the scans, also where an answer gave it its meaning."""
    answered = with_answers(sheet)
    return {key: answered.declaration(header).column for key, header in file_columns(answered).items()}
