"""Features and predictions: computed in the worker, kept in the scene, and known to be stale when they are."""

import hashlib
import math
import shutil
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import vtk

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
from RectalRadiomicsLib.scene.export import exportPatient, fingerprint, patientName, readyVisits
from RectalRadiomicsLib.scene.jobs import Steps
from RectalRadiomicsLib.scene.needs import modelInputs, obstacles
from RectalRadiomicsLib.scene.origin import isSynthetic
from RectalRadiomicsLib.scene.state import State
from RectalRadiomicsLib.scene.volumes import forget

OUT_OF_DATE = " (out of date)"
_INPUTS = "RectalRadiomics.Inputs"


@dataclass(frozen=True)
class Result:
    model: Model
    prediction: Prediction
    row: Row
    contours: ContourRange | None
    synthetic: bool
    notes: tuple[str, ...]


def currentResult(state: State) -> Result | None:
    """The stored features with today's clinical values; None unless they are of these images, contours and model."""
    stored, model = state.get("result"), chosenModel(state)
    if not stored or not model or obstacles(state, model) or stored["inputs"] != _resultInputs(state):
        return None
    clinical, synthetic = clinicalValues(state, model), stored["synthetic"]
    row, *varied = ({**values, **_given(clinical, values)} for values in stored["rows"])
    prediction = predict_row(model, row, synthetic=synthetic)
    contours = contour_range(model, prediction, [*varied], synthetic=synthetic)
    return Result(model, prediction, row, contours, synthetic, tuple(stored["notes"]))


def _given(clinical: Mapping[str, str], measured: Row) -> dict[str, str]:
    """A term may be named as a measured column, which a blank in the form must not hide."""
    return {name: text for name, text in clinical.items() if text or name not in measured}


def _resultInputs(state: State) -> str:
    settings = f"{state.get('model')}{state.get('engine', 'builtin')}"
    return fingerprint(state) + hashlib.sha256(settings.encode()).hexdigest()


def _require(state: State, model: Model | None) -> None:
    forget()
    if found := obstacles(state, model):
        raise InputError(" ".join(found))


def _requireUnchanged(state: State, inputs: str) -> None:
    if fingerprint(state) != inputs:
        raise InputError("The images or contours changed while this ran, so its result was dropped; run it again.")


def _predictCommand(state: State, folder: Path, model: Model, variations: int) -> list[object]:
    typed = {name: text for name, text in clinicalValues(state, model).items() if text}
    if readyVisits(state):
        table = exportPatient(state, folder, modelInputs(model)[0], typed)
    else:
        table, variations = folder / "patient.csv", 0
        write_sheet(table, ["patient", *typed], [{"patient": patientName(state), **typed}])
    save_model(model, folder / "model.json")
    options = ["--engine", state.get("engine", "builtin"), "--contour-variations", variations, "--jobs", 1]
    return ["predict", table, "--model", folder / "model.json", "--out", folder, *options]


def predicting(state: State, folder: Path) -> Steps:
    """Compute what the chosen model reads. The probability itself is worked out whenever it is shown."""
    if (model := chosenModel(state)) is None:
        raise InputError("No model is chosen; choose one first.")
    _require(state, model)
    inputs, stamp, images = fingerprint(state), _resultInputs(state), state.allImages()
    rows: list[dict[str, float]] = [{}]
    if readyVisits(state):
        yield [*_predictCommand(state, folder, model, state.get("variations", 0)), "--no-pages"]
        _requireUnchanged(state, inputs)
        typed = [name for name, text in clinicalValues(state, model).items() if text]
        rows = [row for name in ("features", "variations") for row in _rows(folder / f"predictions.{name}.csv", typed)]
        _fillTable(state, rows[0], inputs)
    synthetic, notes = bool(images) and all(map(isSynthetic, images)), _notes(folder / "predictions.csv")
    state.set("result", {"inputs": stamp, "rows": rows, "synthetic": synthetic, "notes": notes})
    return currentResult(state)


def exportingPage(state: State, path: Path, folder: Path) -> Steps:
    """Write the page that the command line writes, for the result on show."""
    forget()
    if (result := currentResult(state)) is None:
        raise InputError("There is no current result to export; press Predict first.")
    yield _predictCommand(state, folder, result.model, len(state.get("result")["rows"]) - 1)
    with replacing(path) as scratch:
        shutil.copyfile(next((folder / "pages").glob("*.html")), scratch)
    return path


def extracting(state: State, protocol: str, folder: Path) -> Steps:
    """Compute all of a protocol's features into the table node, and return them by column."""
    _require(state, None)
    inputs, out = fingerprint(state), folder / "features.csv"
    options = ["--protocol", protocol, "--engine", state.get("engine", "builtin"), "--retest", 0, "--jobs", 1]
    yield ["extract", exportPatient(state, folder), "--out", out, *options]
    _requireUnchanged(state, inputs)
    values = _rows(out, [])[0]
    _fillTable(state, values, inputs)
    return values, _notes(out)


def _notes(table: Path) -> list[str]:
    """Such as which DCE phases were taken, and why a feature is empty."""
    path = beside(table, "notes.csv")
    filled = path.exists() and len(path.read_bytes().splitlines()) > 1
    return [row["note"] for row in read_sheet(path).rows] if filled else []


def _rows(path: Path, clinical: list[str]) -> list[dict[str, float]]:
    """The computed values of each row, without the columns whose image or region was absent."""
    if not path.exists():
        return []
    table, others = read_feature_table(path), {"patient", *BOOKKEEPING, *clinical}
    return [
        {name: float(text) if text else math.nan for name, text in table.row(index).items() if name not in others}
        for index in range(len(table.patients))
    ]


def _fillTable(state: State, values: Mapping[str, float], inputs: str) -> None:
    node = state.reference("table") or state.scene.AddNewNodeByClass("vtkMRMLTableNode")
    names, numbers, table = vtk.vtkStringArray(), vtk.vtkDoubleArray(), vtk.vtkTable()
    names.SetName("Feature")
    numbers.SetName("Value")
    for name, value in values.items():
        names.InsertNextValue(name)
        numbers.InsertNextValue(value)
    table.AddColumn(names)
    table.AddColumn(numbers)
    node.SetAndObserveTable(table)
    node.SetUseColumnTitleAsColumnHeader(True)
    node.SetLocked(True)
    node.SetName(f"{patientName(state)} features")
    node.SetAttribute(_INPUTS, inputs)
    state.refer("table", node)


def labelTable(state: State) -> bool:
    """Say in the table's name whether it is out of date. Returns whether there is a current one."""
    if (node := state.reference("table")) is None:
        return False
    current = not obstacles(state, None) and node.GetAttribute(_INPUTS) == fingerprint(state)
    node.SetName(node.GetName().removesuffix(OUT_OF_DATE) + ("" if current else OUT_OF_DATE))
    return current
