"""Feature maps of the patient on screen, for the chosen model's features."""

from dataclasses import dataclass
from pathlib import Path

from rectal_radiomics.errors import InputError
from rectal_radiomics.imaging.reading import read_volume
from rectal_radiomics.imaging.volume import Volume
from RectalRadiomicsLib.scene.images.export import exportPatient
from RectalRadiomicsLib.scene.prediction.clinical import chosenModel
from RectalRadiomicsLib.scene.prediction.gating import gated, require
from RectalRadiomicsLib.scene.prediction.needs import modelSequences
from RectalRadiomicsLib.scene.state.patient import State
from RectalRadiomicsLib.scene.work.jobs import Steps, modelFile

_RADIUS = 2
"""Voxels. With 1 a texture map is mostly speckle."""


@dataclass(frozen=True)
class Map:
    """One feature in each small neighbourhood, in the world; NaN outside its region."""

    column: str
    volume: Volume
    low: float
    high: float


@dataclass(frozen=True)
class _Written:
    column: str
    path: Path
    low: float
    high: float


def mapping(state: State, folder: Path) -> Steps[list[Map]]:
    """The weightiest feature comes first. Shape features have no map."""
    model = chosenModel(state)
    if model is None or not model.signatures:
        raise InputError("This model has no radiomic features to map", "choose one that has.")
    require(state, model)
    table = exportPatient(state, folder, modelSequences(model))
    options = ["--model", modelFile(model, folder), "--radius", _RADIUS, "--out", folder / "out", "--jobs", 1]
    done = yield from gated(state, ["maps", table, *options], folder)
    written = done.value("maps", list[_Written])
    return [Map(each.column, read_volume(each.path), each.low, each.high) for each in written]
