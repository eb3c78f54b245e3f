"""What is still missing, said before anything is run."""

from collections import defaultdict
from contextlib import suppress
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
from RectalRadiomicsLib.scene.contours import drawnFrom, drawnRegions, skippedSlices
from RectalRadiomicsLib.scene.export import columnFrames, readyVisits
from RectalRadiomicsLib.scene.origin import dateOf, isSynthetic, patientOf
from RectalRadiomicsLib.scene.state import IMAGE_TITLES, VISIT_WORDS, State


def modelInputs(model: Model) -> tuple[dict[str, set[str]], dict[str, set[str]]]:
    """The sequences and the regions that a model reads at each visit."""
    sequences, regions = defaultdict[str, set[str]](set), defaultdict[str, set[str]](set)
    for column in filter(None, map(feature_column, model.feature_columns)):
        for visit in column.visits:
            sequences[visit].add(column.sequence)
            regions[visit] |= {*contours_behind(column.region), "tumour"}
    return sequences, regions


def obstacles(state: State, model: Model | None) -> list[str]:
    """Why a model cannot be applied yet; without a model, why no features can be extracted."""
    try:
        found = _mixUps(state)
        if model is None:
            return found + ([] if readyVisits(state) else _lacking(state, "pre", {"t2w"}, {"tumour"}))
        if model.signatures and model.extraction is None:
            return ["This model was trained on features made elsewhere, so it cannot read images."]
        images = state.allImages()
        if model.status == "demonstration" and not (images and all(map(isSynthetic, images))):
            return ["This demonstration model is for synthetic patients only; train or tune your own under Models."]
        sequences, regions = modelInputs(model)
        return found + [need for v in VISITS if v in sequences for need in _lacking(state, v, sequences[v], regions[v])]
    except InputError as error:
        return [str(error)]


def _mixUps(state: State) -> list[str]:
    found = ["Apply or discard the preview under Segment."] if state.preview else []
    chosen = [state.segmentation(visit) for visit in VISITS if state.images(visit) and state.segmentation(visit)]
    nodes = [*state.allImages(), *chosen, *filter(None, map(drawnFrom, chosen))]
    if len(patients := {patientOf(node) for node in nodes} - {""}) > 1:
        found.append(f"Patients {' and '.join(sorted(patients))} are mixed; choose one patient's images and contours.")
    dates = [date for visit in VISITS if (image := state.drawnOn(visit)) and (date := dateOf(image))]
    if any(earlier > later for earlier, later in pairwise(dates)):
        found.append("The visits are not in the order of their dates; exchange their images.")
    if len(set(chosen)) < len(chosen):
        found.append("Two visits share one segmentation; give each its own, or carry the contours over.")
    for visit in VISITS:  # Each refuses a choice that cannot be read.
        columnFrames(state, visit)
        drawnRegions(state, visit)
    return found


def _lacking(state: State, visit: str, sequences: set[str], regions: set[str]) -> list[str]:
    scan = Scan.of({column: frames.volumes[0] for column, (_, frames) in columnFrames(state, visit).items()}, {})
    absent = [sequence for sequence in sorted(sequences) if not scan.has_image(sequence)]
    titles = dict.fromkeys(_title(sequence) for sequence in absent)
    found = [f"Choose the {' and '.join(titles)} {VISIT_WORDS[visit]}."] if titles else []
    for region in sorted(regions - drawnRegions(state, visit).keys(), reverse=True):
        otherwise = ", or tick 'No tumour is left'" if region == "tumour" and visit != "pre" else ""
        found.append(f"Draw the {region} {VISIT_WORDS[visit]}{otherwise}.")
    return found


def _title(sequence: str) -> str:
    return "DCE phases" if family(sequence) == "dce" else f"{IMAGE_TITLES[sequence]} image"


def isSize(column: str) -> bool:
    """Whether a column is measured from the contours, as pre_tumour_length_cm is."""
    volumes = [volume_column(visit, region) for visit in VISITS for region in REGIONS]
    return column in (*volumes, *map(length_column, VISITS), *map(reduction_column, VISITS))


def canMeasure(state: State, column: str) -> bool:
    if not isSize(column):
        return False
    visit, region, *_ = column.split("_")
    with suppress(InputError):  # obstacles says why.
        return visit in readyVisits(state) and region in drawnRegions(state, visit)
    return False


def cautions(state: State) -> list[str]:
    """What may be meant, but usually is not."""
    found = []
    for visit in VISITS:
        for region, mask in drawnRegions(state, visit).items():
            if skipped := skippedSlices(mask):
                slices = "1 slice" if skipped == 1 else f"{skipped} slices"
                found.append(f"The {region} {VISIT_WORDS[visit]} skips {slices}; complete it unless that is meant.")
    return found
