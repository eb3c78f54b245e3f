"""Writing the result on show as a page, and as DICOM."""

import shutil
from pathlib import Path

from rectal_radiomics.cli.protocol import Done
from rectal_radiomics.errors import InputError
from rectal_radiomics.files import replacing
from RectalRadiomicsLib.scene.contours.approval import contourState
from RectalRadiomicsLib.scene.images.export import exportPatient, readyVisits
from RectalRadiomicsLib.scene.nodes.volumes import forget
from RectalRadiomicsLib.scene.prediction.gating import gated, require
from RectalRadiomicsLib.scene.prediction.results import currentResult, predictCommand, typedValues
from RectalRadiomicsLib.scene.state.patient import State
from RectalRadiomicsLib.scene.work.jobs import Steps, modelFile


def exportingPage(state: State, path: Path, folder: Path) -> Steps[Path]:
    """Write the page that the command line writes, for the result on show."""
    forget()
    result = currentResult(state)
    if result is None or state.result is None:
        raise InputError("There is no current result to export", "press Predict first.")
    yield predictCommand(state, folder, result.model, len(state.result.rows) - 1, pages=True)
    with replacing(path) as scratch:
        shutil.copyfile(next((folder / "out" / "pages").glob("*.html")), scratch)
    return path


def exportingDicom(state: State, source: Path, out: Path, folder: Path) -> Steps[Done]:
    """The approved contours and their measurements, with the probability if one is on show."""
    require(state, None)
    for visit in readyVisits(state):
        if contourState(visit) != "approved":
            raise InputError(f"The contours {visit.words} are not approved", "approve them under Segment first.")
    result = currentResult(state)
    options: list[object] = ["--dicom", source, "--out", out, "--jobs", 1]
    typed = {}
    if result and result.prediction.probability is not None and not result.prediction.unproven:
        typed = typedValues(state, result.model)
        options += ["--model", modelFile(result.model, folder)]
    return (yield from gated(state, ["export", exportPatient(state, folder, None, typed), *options], folder))
