"""What is still missing, said before anything is run."""

from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import pairwise

from rectal_radiomics.errors import InputError
from rectal_radiomics.imaging.scan import Scan
from rectal_radiomics.imaging.sequences import family
from rectal_radiomics.models.model import Model
from rectal_radiomics.names import (
    REGIONS,
    VISITS,
    contours_behind,
    feature_column,
    length_column,
    reduction_column,
    volume_column,
)
from RectalRadiomicsLib.scene.contours.regions import drawnRegions
from RectalRadiomicsLib.scene.images.columns import columnsOf
from RectalRadiomicsLib.scene.images.export import readyVisits
from RectalRadiomicsLib.scene.nodes.origin import examinationOf, isSynthetic, patientOf
from RectalRadiomicsLib.scene.nodes.segments import drawnFrom
from RectalRadiomicsLib.scene.state.patient import IMAGE_TITLES, State, Visit


@dataclass(frozen=True)
class Inputs:
    """What is read at one visit."""

    sequences: set[str] = field(default_factory=set)
    regions: set[str] = field(default_factory=lambda: {"tumour"})


def modelInputs(model: Model) -> dict[str, Inputs]:
    inputs: dict[str, Inputs] = defaultdict(Inputs)
    for column in filter(None, map(feature_column, model.feature_columns)):
        for visit in column.visits:
            inputs[visit].sequences.add(column.sequence)
            inputs[visit].regions.update(contours_behind(column.region))
    return {visit: inputs[visit] for visit in VISITS if visit in inputs}


def modelSequences(model: Model) -> dict[str, set[str]]:
    return {visit: inputs.sequences for visit, inputs in modelInputs(model).items()}


def allSynthetic(state: State) -> bool:
    return bool(state.images) and all(map(isSynthetic, state.images))


def obstacles(state: State, model: Model | None) -> list[str]:
    """Why a model cannot be applied yet; without a model, why no features can be extracted."""
    try:
        found = mixUps(state) + _unfinished(state)
        if model is None:
            if not readyVisits(state):
                found += _lacking(state.pre, Inputs({"t2w"}))
            return found
        if model.signatures and model.extraction is None:
            return ["This model was trained on features made elsewhere, so it cannot read images."]
        if model.status == "demonstration" and not allSynthetic(state):
            return ["This demonstration model is for synthetic patients only; train or tune your own under Models."]
        for name, inputs in modelInputs(model).items():
            found += _lacking(state.visits[name], inputs)
        return found
    except InputError as error:
        return [str(error)]


def mixUps(state: State) -> list[str]:
    """Choices that put together what does not belong together."""
    found = []
    chosen = [visit.segmentation for visit in state.imaged if visit.segmentation]
    nodes = [*state.images, *chosen, *filter(None, map(drawnFrom, chosen))]
    patients = {patientOf(node) for node in nodes} - {""}
    if len(patients) > 1:
        found.append(f"Patients {' and '.join(sorted(patients))} are mixed; choose one patient's images and contours.")
    elif len({examinationOf(node).person for node in nodes} - {""}) > 1:
        found.append("By their headers, the images are of two patients; choose one patient's images and contours.")
    else:
        found.extend(filter(None, map(_otherExamination, state.imaged)))
    dates = filter(None, (examinationOf(visit.drawnOn).date for visit in state.imaged))
    if any(earlier > later for earlier, later in pairwise(dates)):
        found.append("The visits are not in the order of their dates; exchange their images.")
    if len(set(chosen)) < len(chosen):
        found.append("Two visits share one segmentation; give each its own, or carry the contours over.")
    return found


def _otherExamination(visit: Visit) -> str:
    nodes = list(visit.images.values())
    if visit.segmentation:
        nodes += filter(None, [visit.segmentation, drawnFrom(visit.segmentation)])
    for position, node in enumerate(nodes):
        for earlier in nodes[:position]:
            if examinationOf(node).differsFrom(examinationOf(earlier)):
                return (
                    f"'{earlier.GetName()}' and '{node.GetName()}' are from two examinations; "
                    f"choose the images and contours of one {visit.words}."
                )
    return ""


def _unfinished(state: State) -> list[str]:
    found = []
    if state.preview:
        found.append("Apply or discard the preview under Segment.")
    for visit in state.visits.values():
        columnsOf(visit)  # This and the next refuse a choice that cannot be read.
        if drawnRegions(visit) and visit.drafted:
            found.append(f"The contours {visit.words} are a draft; look at them, and approve them under Segment.")
    return found


def _lacking(visit: Visit, inputs: Inputs) -> list[str]:
    found = []
    scan = Scan.of({name: column.volume for name, column in columnsOf(visit).items()}, {})
    titles = dict.fromkeys(_title(sequence) for sequence in sorted(inputs.sequences) if not scan.has_image(sequence))
    if titles:
        found.append(f"Choose the {' and '.join(titles)} {visit.words}.")
    for region in sorted(inputs.regions - drawnRegions(visit).keys(), reverse=True):
        if region == "tumour" and visit.name != "pre":
            found.append(f"Draw the tumour {visit.words}, or tick 'No tumour is left'.")
        else:
            found.append(f"Draw the {region} {visit.words}.")
    return found


def _title(sequence: str) -> str:
    if family(sequence) == "dce":
        return "DCE phases"
    return f"{IMAGE_TITLES[sequence]} image"


def isSize(column: str) -> bool:
    """Whether a column is measured from the contours, as pre_tumour_length_cm is."""
    visit = column.partition("_")[0]
    volumes = [volume_column(visit, region) for region in REGIONS]
    return visit in VISITS and column in (*volumes, length_column(visit), reduction_column(visit))


def canMeasure(state: State, column: str) -> bool:
    if not isSize(column):
        return False
    name, region, *_ = column.split("_")
    with suppress(InputError):  # obstacles says why.
        return state.visits[name] in readyVisits(state) and region in drawnRegions(state.visits[name])
    return False
