"""Drafts from an nnU-Net model, for the visit on screen or for a cohort's visits that are not started."""

import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from rectal_radiomics.cli.protocol import Done
from rectal_radiomics.cohort.table import Patient
from rectal_radiomics.errors import InputError
from rectal_radiomics.files import replacing
from rectal_radiomics.imaging.regions import read_regions
from rectal_radiomics.tables.sheet import read_sheet, write_sheet
from RectalRadiomicsLib.scene.assist import takeDraft
from RectalRadiomicsLib.scene.contours import readySegmentation
from RectalRadiomicsLib.scene.desk import Desk
from RectalRadiomicsLib.scene.export import exportImages
from RectalRadiomicsLib.scene.jobs import Steps
from RectalRadiomicsLib.scene.saving import contoursFile, setCells
from RectalRadiomicsLib.scene.state import Visit
from RectalRadiomicsLib.scene.transforms import carried


@dataclass(frozen=True)
class Network:
    """A model folder, with what the command's ``--channels`` and ``--labels`` would say of it."""

    folder: Path
    channels: str = ""
    labels: str = ""

    def command(self, table: Path) -> list[object]:
        return ["draft", table, "--network", self.folder, f"--channels={self.channels}", f"--labels={self.labels}"]


@dataclass(frozen=True)
class _Draft:
    patient: str
    visit: str
    path: Path


def draftingVisit(
    visit: Visit, network: Network, folder: Path, saveForUndo: Callable[[], object] = lambda: None
) -> Steps[Done]:
    """Fill the regions that are not drawn."""
    readySegmentation(visit)
    image = visit.drawnOn
    done = yield network.command(exportImages(visit, folder))
    (draft,) = done.value("drafts", list[_Draft])
    regions = {name: carried(mask, None, image) for name, mask in read_regions(draft.path).items()}
    takeDraft(visit, image, regions, saveForUndo)
    return done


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
    for draft in done.value("drafts", list[_Draft]):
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
