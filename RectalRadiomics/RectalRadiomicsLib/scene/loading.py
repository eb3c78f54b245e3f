"""Bringing a cohort's patient into the scene, through the core's readers so that the numbers are the same."""

from dataclasses import replace
from pathlib import Path

from rectal_radiomics.cohort.table import Patient, read_cohort
from rectal_radiomics.imaging.reading import read_frames
from rectal_radiomics.imaging.regions import region_named
from rectal_radiomics.imaging.scan import Scan
from rectal_radiomics.imaging.scan_files import ScanFiles
from rectal_radiomics.imaging.segments import read_segments
from rectal_radiomics.imaging.volume import Frames, Volume
from rectal_radiomics.models.store import load_model
from rectal_radiomics.names import REGIONS, VISITS
from RectalRadiomicsLib.scene.choosing import chooseImage, markUsed
from RectalRadiomicsLib.scene.clinical import chooseModel
from RectalRadiomicsLib.scene.contours import newSegmentation, readySegment, readySegmentation, setMask
from RectalRadiomicsLib.scene.frames import addFrames, holder
from RectalRadiomicsLib.scene.jobs import Steps
from RectalRadiomicsLib.scene.origin import PATIENT, VISIT, markSynthetic
from RectalRadiomicsLib.scene.state import IMAGE_TITLES, State, stemOf

SAMPLE_MODEL = "demo-pcr"
SAMPLE_SEED = 2024
"""Not a seed that any stored model was trained on."""


def loadPatient(state: State, patient: Patient) -> None:
    """Replace the patient on screen. Every file is read first, so that a bad one changes nothing."""
    read = {visit: (_images(files), _contours(files)) for visit, files in patient.visits.items()}
    state.clear()
    state.set("patient", patient.id)
    state.set("clinical", patient.clinical)
    for visit in VISITS:
        if visit in read and read[visit][0]:
            _addImages(state, visit, patient, read[visit][0])
            _addContours(state, visit, read[visit][1])


def _images(files: ScanFiles) -> dict[str, Frames]:
    return {f"{c}1" if c in ("dce", "dwi") else c: read_frames(path) for c, path in files.images.items()}


def _contours(files: ScanFiles) -> dict[str, Volume]:
    """The regions as drawn, those for one image such as tumour_adc, and any other named segments."""

    def drawn(columns: dict[str, Path]) -> dict[str, Volume]:
        found: dict[str, Volume] = {}
        Scan(replace(files, regions=columns)).map_regions(found.setdefault)
        return found

    contours = drawn({column: path for column, path in files.regions.items() if "_" not in column})
    for column, path in files.regions.items():
        if "_" in column:
            contours[f"own.{column}"] = drawn({column: path})[column.partition("_")[0]]
    if (file := files.regions.get("segmentation")) and file.name.endswith(".seg.nrrd") and not files.labels:
        others = [segment for segment in read_segments(file, list) if segment.name and not region_named(segment.name)]
        contours |= {f"other.{segment.name}": segment.mask() for segment in others}
    return contours


def _addImages(state: State, visit: str, patient: Patient, images: dict[str, Frames]) -> None:
    for column, frames in images.items():
        stem = stemOf(column)
        title = IMAGE_TITLES[stem] + (column.removeprefix(stem) if len(frames.volumes) == 1 else "")
        node = addFrames(state.scene, frames, f"{patient.id} {visit} {title}")
        holder(node).SetAttribute(PATIENT, patient.id)
        holder(node).SetAttribute(VISIT, visit)
        if all(volume.synthetic for volume in frames.volumes):
            markSynthetic(node, frames.volumes)
        chooseImage(state, visit, column, node)
    files = patient.visits[visit]
    for cell, values in {"b_values": files.b_values, "dce_times": files.dce_times, "align": files.align}.items():
        state.set(f"{visit}.{cell}", " ".join(map(str, values)) or None)


def _addContours(state: State, visit: str, contours: dict[str, Volume]) -> None:
    node = readySegmentation(state, visit)
    markUsed(node)
    for name, mask in contours.items():
        if name in REGIONS:
            setMask(node, readySegment(state, visit, name), mask)
        elif name.startswith("other."):
            setMask(node, node.GetSegmentation().AddEmptySegment("", name.removeprefix("other.")), mask)
        else:
            own = newSegmentation(state.drawnOn(visit), f"{state.get('patient')} {visit} {name.removeprefix('own.')}")
            setMask(own, own.GetSegmentation().AddEmptySegment("", name.removeprefix("own.")), mask)
            markUsed(own)
            state.refer(f"{visit}.{name}", own)
    # In a file, an empty tumour after treatment is how a complete response is recorded.
    if visit != "pre" and "tumour" in contours and not contours["tumour"].array.any():
        state.set(f"{visit}.completeResponse", True)


def loadingSample(state: State, folder: Path) -> Steps:
    """Make a synthetic patient with contours and clinical values, and choose a model that fits."""
    yield ["phantom", "--patients", 1, "--seed", SAMPLE_SEED, "--out", folder, "--jobs", 1]
    loadPatient(state, read_cohort(folder / "cohort.csv").patients[0])
    chooseModel(state, load_model(SAMPLE_MODEL))
