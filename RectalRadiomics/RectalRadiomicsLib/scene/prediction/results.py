"""Features and predictions: computed in the worker, kept in the scene, and known to be stale when they are."""

import hashlib
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from rectal_radiomics.errors import InputError
from rectal_radiomics.findings import Finding
from rectal_radiomics.models.model import Model
from rectal_radiomics.models.prediction import Prediction, predict_row
from rectal_radiomics.models.scoring import ContourRange, contour_range
from rectal_radiomics.models.term_values import Row
from rectal_radiomics.tables.questions import OpenQuestions
from rectal_radiomics.tables.sheet import write_sheet
from rectal_radiomics.verbs.predict import Measured
from RectalRadiomicsLib.scene.contours.findings import allAcceptedKeys, currentFindings, judgedNow
from RectalRadiomicsLib.scene.images.export import exportPatient, readyVisits
from RectalRadiomicsLib.scene.images.fingerprint import fingerprint
from RectalRadiomicsLib.scene.prediction.clinical import chosenModel, clinicalValues, readTableValues
from RectalRadiomicsLib.scene.prediction.gating import gated, require
from RectalRadiomicsLib.scene.prediction.needs import allSynthetic, modelSequences, obstacles
from RectalRadiomicsLib.scene.prediction.table import fillTable
from RectalRadiomicsLib.scene.state.patient import Computed, State
from RectalRadiomicsLib.scene.work.jobs import Steps, modelFile


@dataclass(frozen=True)
class Result:
    """A model applied to the patient on screen.

    Attributes:
        model: The model.
        prediction: The probability, or the obstacles to one.
        row: The features and the clinical values, by column.
        contours: How far the probability moves over variations of the contours, where those were asked for.
        synthetic: Whether the patient is made up.
        notes: Such as which DCE phases were taken.
        accepted: The findings about the images and contours that someone has accepted.
    """

    model: Model
    prediction: Prediction
    row: Row
    contours: ContourRange | None
    synthetic: bool
    notes: tuple[str, ...]
    accepted: tuple[Finding, ...]


def currentResult(state: State) -> Result | None:
    """The stored features with today's clinical values; None unless they are of these images, contours and model."""
    stored, model = state.result, chosenModel(state)
    if not stored or not model or obstacles(state, model) or stored.inputs != _resultInputs(state):
        return None
    if not all(judgedNow(state, finding).accepted for finding in stored.accepted):
        return None
    clinical, scanner = clinicalValues(state, model), stored.acquisition | state.site
    row, *varied = (_withClinical({**values, **scanner}, clinical) for values in stored.rows)
    keys = allAcceptedKeys(state)
    prediction = predict_row(model, row, synthetic=stored.synthetic, unproven=state.unproven, accept=keys)
    contours = contour_range(model, prediction, varied, synthetic=stored.synthetic)
    return Result(model, prediction, row, contours, stored.synthetic, stored.notes, stored.accepted)


def _withClinical(measured: Row, clinical: Mapping[str, str]) -> Row:
    """A term may be named as a measured column, which a blank in the form must not hide."""
    given = {name: text for name, text in clinical.items() if text or name not in measured}
    return {**measured, **given}


def _resultInputs(state: State) -> str:
    return fingerprint(state) + hashlib.sha256(f"{state.model}{state.engine}".encode()).hexdigest()


def typedValues(state: State, model: Model) -> dict[str, str]:
    return state.site | {name: text for name, text in clinicalValues(state, model).items() if text}


def predictCommand(state: State, folder: Path, model: Model, variations: int, *, pages: bool) -> list[object]:
    """Without pages, only what the images give is wanted, and the typed values are added when it is shown."""
    typed = {}
    if pages:
        typed = typedValues(state, model)
    if readyVisits(state):
        table = exportPatient(state, folder, modelSequences(model), typed)
    else:
        table, variations = folder / "patient.csv", 0
        write_sheet(table, ["patient", *typed], [{"patient": state.patientName, **typed}])
    options = ["--engine", state.engine, "--contour-variations", variations, "--jobs", 1]
    if state.unproven or not pages:
        options.append("--unproven")
    if not pages:
        options.append("--no-pages")
    return ["predict", table, "--model", modelFile(model, folder), "--out", folder / "out", *options]


def predicting(state: State, folder: Path) -> Steps[Result]:
    """Compute what the chosen model reads. The probability itself is worked out whenever it is shown."""
    model = chosenModel(state)
    if model is None:
        raise InputError("No model is chosen", "choose one first.")
    require(state, model)
    with suppress(OpenQuestions):  # The features do not wait for the clinical values.
        readTableValues(state)
    computed = Computed(_resultInputs(state), ({},), allSynthetic(state), ())
    if readyVisits(state):
        done = yield from gated(state, predictCommand(state, folder, model, state.variations, pages=False), folder)
        (measured,) = done.value("measured", dict[str, Measured]).values()
        fillTable(state, measured.values, model.name)
        accepted = tuple(finding for finding in currentFindings(state, state.imaged) if finding.accepted)
        rows = measured.values, *measured.variations
        computed = replace(
            computed, rows=rows, notes=measured.notes, acquisition=measured.acquisition, accepted=accepted
        )
    state.result = computed
    result = currentResult(state)
    if result is None:
        raise InputError("The model or the contours changed while this ran", "run it again.")
    return result
