"""Bringing a cohort's patient into the scene, through the core's readers so that the numbers are the same."""

from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from rectal_radiomics.cohort.states import visit_state
from rectal_radiomics.cohort.table import Patient, read_cohort
from rectal_radiomics.errors import InputError
from rectal_radiomics.imaging.contour_states import ContourState
from rectal_radiomics.imaging.reading import read_frames
from rectal_radiomics.imaging.regions import region_named
from rectal_radiomics.imaging.scan import Scan
from rectal_radiomics.imaging.scan_files import ScanFiles
from rectal_radiomics.imaging.segments import read_segments
from rectal_radiomics.imaging.source import UNKNOWN
from rectal_radiomics.imaging.volume import Frames, Volume
from rectal_radiomics.models.store import load_model
from rectal_radiomics.tables.site_columns import provenance
from RectalRadiomicsLib.scene.contours.approval import approve, regionDigests
from RectalRadiomicsLib.scene.contours.findings import setAccepted
from RectalRadiomicsLib.scene.contours.regions import readySegment, readySegmentation, setDrafted
from RectalRadiomicsLib.scene.images.choosing import USED, chooseImage, setStanding
from RectalRadiomicsLib.scene.nodes.frames import addFrames
from RectalRadiomicsLib.scene.nodes.headers import unnamed
from RectalRadiomicsLib.scene.nodes.origin import PATIENT, VISIT, markSynthetic
from RectalRadiomicsLib.scene.nodes.segments import newSegmentation, setMask
from RectalRadiomicsLib.scene.nodes.volumes import Node
from RectalRadiomicsLib.scene.prediction.clinical import chooseModel
from RectalRadiomicsLib.scene.state.patient import IMAGE_TITLES, State, Visit, stemOf
from RectalRadiomicsLib.scene.work.jobs import Steps

SAMPLE_MODEL = "demo-pcr"
SAMPLE_SEED = 4
"""Not a seed that any stored model was trained on, and one whose patient has tumour left after treatment."""


@dataclass(frozen=True)
class VisitData:
    """All that a row of a cohort table names, in memory."""

    files: ScanFiles
    images: dict[str, Frames]
    regions: dict[str, Volume]
    imageContours: dict[str, Volume]
    """Those for one image, such as tumour_adc."""
    otherSegments: dict[str, Volume]
    sagittal: Frames | None
    highB: Frames | None
    state: ContourState


def readPatient(patient: Patient) -> dict[str, VisitData]:
    """It touches no node, so a thread may do it."""
    return {name: _readVisit(patient, name) for name, files in patient.visits.items() if files.images}


def _readVisit(patient: Patient, name: str) -> VisitData:
    files = patient.visits[name]

    def drawn(columns: dict[str, Path]) -> dict[str, Volume]:
        found: dict[str, Volume] = {}
        Scan(replace(files, regions=columns)).map_regions(found.setdefault)
        return found

    images = {}
    for column, path in files.images.items():
        images[f"{column}1" if column in ("dce", "dwi") else column] = read_frames(path)
    regions = drawn({column: path for column, path in files.regions.items() if "_" not in column})
    imageContours = {}
    for column, path in files.regions.items():
        if "_" in column:
            imageContours[column] = drawn({column: path})[column.partition("_")[0]]
    others, state = _otherSegments(files), visit_state(patient, name)
    return VisitData(
        files, images, regions, imageContours, others, _toLookAt(files.sagittal), _toLookAt(files.high_b), state
    )


def _toLookAt(path: Path | None) -> Frames | None:
    if path:
        with suppress(InputError):  # It is only looked at, so the patient opens without it.
            return read_frames(path)
    return None


def _otherSegments(files: ScanFiles) -> dict[str, Volume]:
    path = files.regions.get("segmentation")
    if path is None or not path.name.endswith(".seg.nrrd") or files.labels:
        return {}
    return {each.name: each.mask() for each in read_segments(path, list) if each.name and not region_named(each.name)}


def showPatient(state: State, patient: Patient, read: dict[str, VisitData], table: Path | None) -> None:
    """Replace the patient on screen. Every file has been read by now, so a bad one has changed nothing.

    Clinical values are read from ``table`` as each model needs them; without one they are taken as they stand.
    """
    state.clear()
    state.patient = patient.id
    state.site = provenance(patient.clinical).labels
    if table:
        state.clinicalTable = str(table.absolute())
    else:
        state.clinical = patient.clinical
    for name, data in read.items():
        _addImages(state.visits[name], data)
        _addContours(state.visits[name], data)
        setAccepted(state.visits[name], patient.accepted.get(name, ()))
    state.shownVisit = next(iter(read), "pre")


def _addImage(visit: Visit, title: str, frames: Frames) -> Node:
    def label(node: Node) -> None:
        node.SetAttribute(PATIENT, visit.state.patient)
        node.SetAttribute(VISIT, visit.name)
        if all(volume.synthetic for volume in frames.volumes):
            markSynthetic(node, frames.volumes)
        if len(frames.volumes) == 1:
            setStanding(node, USED)

    node = addFrames(visit.state.scene, frames, f"{visit.state.patient} {visit.name} {title}", label)
    setStanding(node, USED)
    return node


def _addImages(visit: Visit, data: VisitData) -> None:
    for column, frames in data.images.items():
        title = IMAGE_TITLES[stemOf(column)]
        if len(frames.volumes) == 1:
            title += column.removeprefix(stemOf(column))
        chooseImage(visit, column, _addImage(visit, title, frames))
    if data.sagittal:
        visit.sagittal = _addImage(visit, "sagittal T2w", data.sagittal)
    if data.highB:
        visit.highB = _addImage(visit, "high b", data.highB)
    visit.bValues = " ".join(map(str, data.files.b_values))
    visit.dceTimes = " ".join(map(str, data.files.dce_times))
    visit.align = " ".join(data.files.align)


def _addContours(visit: Visit, data: VisitData) -> None:
    node = readySegmentation(visit)
    setStanding(node, USED)
    for region, mask in data.regions.items():
        setMask(node, readySegment(visit, region), mask)
    for name, mask in data.otherSegments.items():
        setMask(node, node.GetSegmentation().AddEmptySegment("", name), mask)
    for column, mask in data.imageContours.items():
        own = newSegmentation(visit.drawnOn, f"{visit.state.patient} {visit.name} {column}")
        setMask(own, own.GetSegmentation().AddEmptySegment("", column), mask)
        setStanding(own, USED)
        visit.setImageContour(column, own)
    tumour = data.regions.get("tumour")
    if tumour is None:
        return
    # In a file, an empty tumour after treatment is how a complete response is recorded. In a draft, it may be a miss.
    visit.completeResponse = visit.name != "pre" and data.state != "draft" and not tumour.array.any()
    for region, digest in regionDigests(visit).items():
        if digest and data.regions[region].source != UNKNOWN:
            visit.contourSources |= {digest: unnamed(data.regions[region].source)}
    setDrafted(visit, data.state == "draft")
    if data.state == "approved" and (visit.completeResponse or tumour.array.any()):
        approve(visit)


def loadingSample(state: State, folder: Path) -> Steps[None]:
    """Make a synthetic patient with contours and clinical values, and choose a model that fits."""
    yield ["phantom", "--patients", 1, "--seed", SAMPLE_SEED, "--out", folder / "sample", "--jobs", 1]
    patient = read_cohort(folder / "sample" / "cohort.csv").patients[0]
    showPatient(state, patient, readPatient(patient), None)
    chooseModel(state, load_model(SAMPLE_MODEL))
