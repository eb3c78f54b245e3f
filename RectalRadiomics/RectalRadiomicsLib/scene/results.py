"""Features and predictions: computed in the worker, kept in the scene, and known to be stale when they are."""

import hashlib
import shutil
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path

from rectal_radiomics.cohort.feature_table import BOOKKEEPING, read_feature_table
from rectal_radiomics.cohort.record import beside
from rectal_radiomics.errors import InputError
from rectal_radiomics.files import replacing
from rectal_radiomics.models.model import Model
from rectal_radiomics.models.prediction import Prediction, predict_row
from rectal_radiomics.models.scoring import ContourRange, contour_range
from rectal_radiomics.models.store import save_model
from rectal_radiomics.models.term_values import Row
from rectal_radiomics.tables.sheet import read_sheet, write_sheet
from RectalRadiomicsLib.scene.clinical import chosenModel, clinicalValues
from RectalRadiomicsLib.scene.export import exportPatient, fingerprint, readyVisits
from RectalRadiomicsLib.scene.jobs import Steps
from RectalRadiomicsLib.scene.needs import allSynthetic, modelInputs, obstacles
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
    """

    model: Model
    prediction: Prediction
    row: Row
    contours: ContourRange | None
    synthetic: bool
    notes: tuple[str, ...]


@dataclass(frozen=True)
class Features:
    values: dict[str, float]
    notes: tuple[str, ...]


def currentResult(state: State) -> Result | None:
    """The stored features with today's clinical values; None unless they are of these images, contours and model."""
    stored, model = state.result, chosenModel(state)
    if not stored or not model or obstacles(state, model) or stored.inputs != _resultInputs(state):
        return None
    clinical = clinicalValues(state, model)
    row, *varied = (_withClinical(values, clinical) for values in stored.rows)
    prediction = predict_row(model, row, synthetic=stored.synthetic)
    contours = contour_range(model, prediction, varied, synthetic=stored.synthetic)
    return Result(model, prediction, row, contours, stored.synthetic, stored.notes)


def _withClinical(measured: Row, clinical: Mapping[str, str]) -> Row:
    """A term may be named as a measured column, which a blank in the form must not hide."""
    given = {name: text for name, text in clinical.items() if text or name not in measured}
    return {**measured, **given}


def _resultInputs(state: State) -> str:
    return fingerprint(state) + hashlib.sha256(f"{state.model}{state.engine}".encode()).hexdigest()


def _require(state: State, model: Model | None) -> None:
    forget()
    found = obstacles(state, model)
    if found:
        raise InputError(" ".join(found))


def _requireUnchanged(state: State, inputs: str) -> None:
    if fingerprint(state) != inputs:
        raise InputError("The images or contours changed while this ran, so its result was dropped", "run it again.")


def _typedValues(state: State, model: Model) -> dict[str, str]:
    return {name: text for name, text in clinicalValues(state, model).items() if text}


def _predictCommand(state: State, folder: Path, model: Model, variations: int) -> list[object]:
    typed = _typedValues(state, model)
    if readyVisits(state):
        sequences = {visit: inputs.sequences for visit, inputs in modelInputs(model).items()}
        table = exportPatient(state, folder, sequences, typed)
    else:
        table, variations = folder / "patient.csv", 0
        write_sheet(table, ["patient", *typed], [{"patient": state.patientName, **typed}])
    save_model(model, folder / "model.json")
    options = ["--engine", state.engine, "--contour-variations", variations, "--jobs", 1]
    return ["predict", table, "--model", folder / "model.json", "--out", folder / "out", *options]


def predicting(state: State, folder: Path) -> Steps[Result]:
    """Compute what the chosen model reads. The probability itself is worked out whenever it is shown."""
    model = chosenModel(state)
    if model is None:
        raise InputError("No model is chosen", "choose one first.")
    _require(state, model)
    inputs, stamp = fingerprint(state), _resultInputs(state)
    predictions = folder / "out" / "predictions.csv"
    rows: list[dict[str, float]] = [{}]
    if readyVisits(state):
        typed = _typedValues(state, model)
        yield [*_predictCommand(state, folder, model, state.variations), "--no-pages"]
        _requireUnchanged(state, inputs)
        rows = _rows(beside(predictions, "features.csv"), typed) + _rows(beside(predictions, "variations.csv"), typed)
        fillTable(state, rows[0])
    state.result = Computed(stamp, tuple(rows), allSynthetic(state), _notes(predictions))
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
    yield _predictCommand(state, folder, result.model, len(state.result.rows) - 1)
    with replacing(path) as scratch:
        shutil.copyfile(next((folder / "out" / "pages").glob("*.html")), scratch)
    return path


def extracting(state: State, protocol: str, folder: Path) -> Steps[Features]:
    """Compute all of a protocol's features into the table node."""
    _require(state, None)
    inputs, out = fingerprint(state), folder / "out" / "features.csv"
    options = ["--protocol", protocol, "--engine", state.engine, "--retest", 0, "--jobs", 1]
    yield ["extract", exportPatient(state, folder), "--out", out, *options]
    _requireUnchanged(state, inputs)
    values = _rows(out, ())[0]
    fillTable(state, values)
    return Features(values, _notes(out))


def _notes(table: Path) -> tuple[str, ...]:
    """Such as which DCE phases were taken, and why a feature is empty."""
    path = beside(table, "notes.csv")
    if not path.exists() or len(path.read_bytes().splitlines()) < 2:
        return ()
    return tuple(row["note"] for row in read_sheet(path).rows)


def _rows(path: Path, clinical: Collection[str]) -> list[dict[str, float]]:
    """The computed values of each row, without the columns whose image or region was absent."""
    if not path.exists():
        return []
    table, others = read_feature_table(path), {"patient", *BOOKKEEPING, *clinical}
    rows = []
    for index in range(len(table.patients)):
        rows.append({name: float(text or "nan") for name, text in table.row(index).items() if name not in others})
    return rows
