"""Working through a cohort table: each patient's state, and saving contours without touching anything else."""

import shutil
from dataclasses import replace
from pathlib import Path

from rectal_radiomics.cohort.table import Patient, cohort_from, file_columns
from rectal_radiomics.errors import InputError
from rectal_radiomics.files import safe_name
from rectal_radiomics.imaging.reading import read_header
from rectal_radiomics.imaging.regions import region_named
from rectal_radiomics.imaging.scan_files import ScanFiles
from rectal_radiomics.imaging.volume import Volume
from rectal_radiomics.imaging.writing import write_segmentation
from rectal_radiomics.names import REGIONS, VISITS
from rectal_radiomics.tables.identity import id_header, patient_ids
from rectal_radiomics.tables.sheet import Sheet, read_sheet, write_sheet
from RectalRadiomicsLib.scene.contours import DRAWING_ORDER, drawnRegions, maskOf, segmentFor, segmentsOf
from RectalRadiomicsLib.scene.frames import holder, removeImage
from RectalRadiomicsLib.scene.loading import loadPatient
from RectalRadiomicsLib.scene.origin import PATIENT, VISIT
from RectalRadiomicsLib.scene.state import VISIT_WORDS, State
from RectalRadiomicsLib.scene.volumes import digest, removeNode

CONTOURED, TO_CONTOUR, MISSING_FILE = "Contoured", "To contour", "File missing"


def visitState(files: ScanFiles) -> str:
    """From the files' presence and headers alone, so that a long table opens at once."""
    if not files.images or not all(path.exists() for path in (*files.images.values(), *files.regions.values())):
        return MISSING_FILE
    if any(column.startswith("tumour") for column in files.regions):
        return CONTOURED
    path = files.regions.get("segmentation")
    if path and path.name.endswith(".seg.nrrd") and "tumour" not in files.labels:
        try:
            names = [text for key, text in read_header(path).fields.items() if key.endswith("_Name")]
        except InputError:
            return MISSING_FILE
        return CONTOURED if "tumour" in map(region_named, names) else TO_CONTOUR
    return CONTOURED if path else TO_CONTOUR


def writableTable(table: Path) -> Path:
    """A workbook is never rewritten, which would cost it its formulas and other sheets; a CSV copy takes its place."""
    return table if table.suffix.lower() == ".csv" else table.with_name(f"{table.stem}-contoured.csv")


def openPatient(state: State, table: Path, patient: Patient) -> None:
    """Save the cohort patient on screen, and put this one in their place."""
    saveContours(state)
    leaving = [node for visit in VISITS for node in _cohortNodes(state, visit)]
    loadPatient(state, patient)
    for node in leaving:
        (removeNode if node.IsA("vtkMRMLSegmentationNode") else removeImage)(node)
    state.set("cohort", {"table": str(table), "saved": {visit: _digests(_contours(state, visit)) for visit in VISITS}})
    for visit in VISITS:
        state.refer(f"loaded.{visit}", state.segmentation(visit))


def _cohortNodes(state: State, visit: str) -> list:
    """What came from the table and is safe on disk. Whatever else the user has loaded or drawn stays."""
    if not state.get("cohort"):
        return []
    nodes = [node for node in state.images(visit).values() if holder(node).GetAttribute(PATIENT)]
    loaded = state.reference(f"loaded.{visit}")
    return nodes + [loaded] * bool(loaded and loaded is state.segmentation(visit))


def _contours(state: State, visit: str) -> dict[str, Volume]:
    """Every segment with voxels, in the coordinates of the image's file."""
    node, image = state.segmentation(visit), state.drawnOn(visit)
    if node is None or image is None:
        return {}
    contours = drawnRegions(state, visit, image)
    regions = [segmentFor(state, visit, region) for region in DRAWING_ORDER]
    for id, segment in segmentsOf(node).items():
        if id not in regions and (mask := maskOf(node, id, image)):
            name = segment.GetName() + " (not used)" * bool(region_named(segment.GetName()))
            contours[f"{name} ({id})" if name in contours else name] = mask
    return contours


def _digests(contours: dict[str, Volume]) -> dict[str, str]:
    return {name: digest(mask) if mask.array.any() else "" for name, mask in contours.items()}


def unsavedVisits(state: State) -> list[str]:
    link = state.get("cohort")
    drawable = [visit for visit in VISITS if link and state.segmentation(visit) and state.drawnOn(visit)]
    # A blank one in place of the table's, as after deleting that node, is no wish to erase the saved contours.
    now = {visit: _digests(_contours(state, visit)) for visit in drawable}
    meant = [
        visit for visit in drawable if now[visit] or state.segmentation(visit) is state.reference(f"loaded.{visit}")
    ]
    return [visit for visit in meant if now[visit] != link["saved"][visit]]


def saveContours(state: State) -> list[str]:
    """Write the changed visits' contours to files of their own, and name them in the table. Returns those visits."""
    if state.get("cohort") and state.preview:
        raise InputError("A preview is open; apply or discard it under Segment first.")
    visits, link, patient = unsavedVisits(state), state.get("cohort"), state.get("patient")
    for visit in visits:
        image = holder(state.drawnOn(visit))
        if (image.GetAttribute(PATIENT), image.GetAttribute(VISIT)) != (patient, visit):
            raise InputError(
                f"The contours {VISIT_WORDS[visit]} are on '{image.GetName()}', which is not the table's image; "
                "save them with File > Save, and add both files to the table."
            )
        table, contours = Path(link["table"]), _contours(state, visit)
        target = writableTable(table)
        file = Path(f"{target.stem}-contours", f"{safe_name(patient)}-{visit}.seg.nrrd")
        # Read it now: the user may have edited it since it was opened.
        sheet = read_sheet(target if target.exists() else table)
        row = _rowOf(sheet, patient, visit)
        if contours:
            write_segmentation(contours, target.parent / file)
        _nameContours(sheet, row, file.as_posix() if contours.keys() & {*REGIONS} else "", target)
        link["saved"][visit] = _digests(contours)
        state.set("cohort", link)
    return visits


def _rowOf(sheet: Sheet, patient: str, visit: str) -> dict[str, str]:
    for id, row, line in zip(patient_ids(sheet, id_header(sheet)), sheet.rows, sheet.lines, strict=True):
        if id == patient and visit in cohort_from(replace(sheet, rows=[row], lines=[line])).patients[0].visits:
            return row
    raise InputError(f"{sheet.path} no longer has {patient} {VISIT_WORDS[visit]}; put that row back, and save again.")


def _nameContours(sheet: Sheet, row: dict[str, str], cell: str, target: Path) -> None:
    columns = file_columns(sheet)
    # A mask or a label in these would win over the new file.
    row |= {columns[key]: "" for region in REGIONS for key in (region, f"{region}_label") if key in columns}
    header = columns.get("segmentation", "segmentation")
    row[header] = cell
    original = target.with_name(f"{target.stem}-original.csv")
    if target == sheet.path and not original.exists():
        shutil.copy2(target, original)
    write_sheet(target, list(dict.fromkeys([*sheet.headers, header])), sheet.rows)
