"""Features and predictions: computed in the worker, kept in the scene, and known to be stale when they are."""

import hashlib
import os
import shutil
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from rectal_radiomics.cli.protocol import Done
from rectal_radiomics.cohort.feature_table import BOOKKEEPING, read_feature_table
from rectal_radiomics.cohort.record import beside
from rectal_radiomics.errors import InputError
from rectal_radiomics.files import replacing
from rectal_radiomics.findings import Finding, Refusal
from rectal_radiomics.models.model import Model
from rectal_radiomics.models.prediction import Prediction, predict_row
from rectal_radiomics.models.scoring import ContourRange, contour_range
from rectal_radiomics.models.term_values import Row
from rectal_radiomics.tables.questions import OpenQuestions
from rectal_radiomics.tables.sheet import read_sheet, write_sheet
from rectal_radiomics.tables.site_columns import describes_acquisition
from rectal_radiomics.verbs.predict import Measured
from RectalRadiomicsLib.scene.approval import contourState
from RectalRadiomicsLib.scene.clinical import chosenModel, clinicalValues, readTableValues
from RectalRadiomicsLib.scene.export import exportPatient, fingerprint, readyVisits
from RectalRadiomicsLib.scene.findings import allAcceptedKeys, currentFindings, judgedNow, noteFindings
from RectalRadiomicsLib.scene.jobs import Steps, modelFile
from RectalRadiomicsLib.scene.needs import allSynthetic, modelSequences, obstacles
from RectalRadiomicsLib.scene.state import Computed, State
from RectalRadiomicsLib.scene.table import fillTable
from RectalRadiomicsLib.scene.volumes import forget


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


@dataclass(frozen=True)
class Features:
    values: dict[str, float]
    notes: tuple[str, ...]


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


def require(state: State, model: Model | None) -> None:
    forget()
    found = obstacles(state, model)
    if found:
        raise InputError(" ".join(found))


def gated(state: State, command: list[object], folder: Path) -> Steps[Done]:
    """Run a command on the exported patient, and keep what the gate found, also if that stops it."""
    inputs = fingerprint(state)

    def keep(findings: Iterable[Finding]) -> None:
        if fingerprint(state) != inputs:
            raise InputError(
                "The images or contours changed while this ran, so its result was dropped", "run it again."
            )
        # A finding about no visit and no image is the model's, and is made afresh whenever the result is shown.
        ofImages = [each for each in findings if each.visit or each.kind == "visit-order"]
        plain = [replace(each, cause=each.cause.replace(f"{folder}{os.sep}", ""), file=None) for each in ofImages]
        for visit in state.imaged:
            noteFindings(visit, plain)

    try:
        done = yield command
    except Refusal as refusal:
        keep(refusal.findings)
        raise
    keep(done.findings)
    return done


def _typedValues(state: State, model: Model) -> dict[str, str]:
    return state.site | {name: text for name, text in clinicalValues(state, model).items() if text}


def _predictCommand(state: State, folder: Path, model: Model, variations: int, *, pages: bool) -> list[object]:
    """Without pages, only what the images give is wanted, and the typed values are added when it is shown."""
    typed = {}
    if pages:
        typed = _typedValues(state, model)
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
        done = yield from gated(state, _predictCommand(state, folder, model, state.variations, pages=False), folder)
        (measured,) = done.value("measured", dict[str, Measured]).values()
        fillTable(state, measured.values)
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


def exportingPage(state: State, path: Path, folder: Path) -> Steps[Path]:
    """Write the page that the command line writes, for the result on show."""
    forget()
    result = currentResult(state)
    if result is None or state.result is None:
        raise InputError("There is no current result to export", "press Predict first.")
    yield _predictCommand(state, folder, result.model, len(state.result.rows) - 1, pages=True)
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
        typed = _typedValues(state, result.model)
        options += ["--model", modelFile(result.model, folder)]
    return (yield from gated(state, ["export", exportPatient(state, folder, None, typed), *options], folder))


def extracting(state: State, protocol: str, folder: Path) -> Steps[Features]:
    """Compute all of a protocol's features into the table node."""
    require(state, None)
    out = folder / "out" / "features.csv"
    options = ["--protocol", protocol, "--engine", state.engine, "--retest", 0, "--jobs", 1]
    yield from gated(state, ["extract", exportPatient(state, folder), "--out", out, *options], folder)
    values = _values(out)
    fillTable(state, values)
    return Features(values, _notes(out))


def _notes(table: Path) -> tuple[str, ...]:
    """Such as which DCE phases were taken, and why a feature is empty."""
    path = beside(table, "notes.csv")
    if not path.exists() or len(path.read_bytes().splitlines()) < 2:
        return ()
    return tuple(row["note"] for row in read_sheet(path).rows)


def _values(path: Path) -> dict[str, float]:
    """The computed values, without the columns whose image or region was absent."""
    row = read_feature_table(path).row(0)
    names = [name for name in row if name not in ("patient", *BOOKKEEPING) and not describes_acquisition(name)]
    return {name: float(row[name] or "nan") for name in names}
