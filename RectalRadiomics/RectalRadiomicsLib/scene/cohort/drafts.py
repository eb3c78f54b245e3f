"""Drafts from an nnU-Net model for a cohort's visits that are not started."""

import shutil
from pathlib import Path

from rectal_radiomics.cli.protocol import Done
from rectal_radiomics.cohort.table import Patient
from rectal_radiomics.errors import InputError
from rectal_radiomics.files import replacing
from rectal_radiomics.tables.sheet import read_sheet, write_sheet
from RectalRadiomicsLib.scene.assistance.drafting import Draft, Network
from RectalRadiomicsLib.scene.cohort.desk import Desk
from RectalRadiomicsLib.scene.cohort.files import contoursFile
from RectalRadiomicsLib.scene.cohort.saving import setCells
from RectalRadiomicsLib.scene.work.jobs import Steps


def draftingCohort(desk: Desk, network: Network, folder: Path) -> Steps[Done]:
    """The drafts join the contours that were drawn here. A visit that someone began meanwhile keeps their work."""
    worklist = desk.requireWorklist()
    rows = [_imageRow(worklist.patients[patient], visit) for patient, visit in _untouched(desk)]
    if not rows:
        raise InputError("Every visit has contours already, so there is nothing to draft.")
    headers = set[str]().union(*rows)
    write_sheet(folder / "cohort.csv", sorted(headers), rows)
    done = yield network.command(folder / "cohort.csv")

    untouched, changes = _untouched(desk), {}
    for draft in done.value("drafts", list[Draft]):
        if (draft.patient, draft.visit) in untouched:
            file = contoursFile(worklist.table, draft.patient, draft.visit)
            with replacing(file) as scratch:
                shutil.copyfile(draft.path, scratch)
            line = worklist.patients[draft.patient].lines[draft.visit]
            changes[line] = {"segmentation": file.relative_to(worklist.table.parent).as_posix(), "contour_state": ""}
    setCells(read_sheet(worklist.table), changes)
    desk.reload()
    return done


def _untouched(desk: Desk) -> list[tuple[str, str]]:
    """The visits whose rows name no contours."""
    desk.save()
    worklist = desk.requireWorklist()
    worklist.refresh()
    waiting = [key for key, entry in worklist.entries.items() if entry.state == "not started"]
    return [(patient, visit) for patient, visit in waiting if not worklist.patients[patient].visits[visit].regions]


def _imageRow(patient: Patient, visit: str) -> dict[str, object]:
    files = patient.visits[visit]
    lists = {"b_values": files.b_values, "dce_times": files.dce_times, "align": files.align}
    cells = {name: " ".join(map(str, values)) for name, values in lists.items()}
    accepted = " ".join(patient.accepted.get(visit, ()))
    return {"patient": patient.id, "visit": visit, "accept": accepted, **files.images, **cells}
