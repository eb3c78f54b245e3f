"""How far each visit's contours have come, from the cohort table and the files' headers. No image is read."""

import re
from contextlib import suppress

from rectal_radiomics.cohort.table import Patient
from rectal_radiomics.imaging.contour_states import (
    READER_TAG,
    ContourState,
    least_finished,
    nrrd_header,
    recorded_state,
)
from rectal_radiomics.imaging.regions import region_named
from rectal_radiomics.imaging.scan_files import ScanFiles


def visit_state(patient: Patient, visit: str) -> ContourState:
    """For a worklist: as ``drawn_state``, and not started until there is a tumour contour."""
    files = patient.visits[visit]
    state = drawn_state(patient, visit)
    if state == "approved" and visit not in patient.states and not _names_a_tumour(files):
        return "not started"
    return state


def drawn_state(patient: Patient, visit: str) -> ContourState:
    """That in the column ``contour_state``, or else that of the least finished file. Untagged files are approved."""
    paths = patient.visits[visit].regions.values()
    if not paths:
        return "not started"
    if visit in patient.states:
        return patient.states[visit]
    states: list[ContourState] = ["approved"]
    for path in paths:
        with suppress(OSError):  # Reading the contour says what is wrong with it.
            states.append(recorded_state(path))
    return least_finished(states)


def _names_a_tumour(files: ScanFiles) -> bool:
    if "tumour" in files.labels or any(column.startswith("tumour") for column in files.regions):
        return True
    path = files.regions.get("segmentation")
    if path is None:
        return False
    names = []
    if path.name.lower().endswith(".nrrd"):
        with suppress(OSError):
            names = re.findall(r"^Segment\d+_Name:=(.*)", nrrd_header(path).decode(errors="replace"), re.MULTILINE)
    return not names or "tumour" in map(region_named, names)


def visit_reader(patient: Patient, visit: str) -> str:
    """Who drew the contours, by the column ``reader`` or else by the segmentation's tag."""
    path = patient.visits[visit].regions.get("segmentation")
    if visit in patient.readers or path is None or not path.name.lower().endswith(".nrrd"):
        return patient.readers.get(visit, "")
    with suppress(OSError):
        for name in re.findall(rf"{re.escape(READER_TAG)}:([^|\r\n]*)", nrrd_header(path).decode(errors="replace")):
            return str(name)
    return ""
