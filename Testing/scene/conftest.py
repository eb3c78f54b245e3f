"""The MRML layer runs here on Kitware's slicer-core: Slicer's own classes, without the application."""

import importlib.util
import sys
from pathlib import Path

import pytest

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "RectalRadiomics"))


def pytest_pycollect_makemodule():
    if not importlib.util.find_spec("slicer_core"):
        pytest.skip("slicer-core is not installed")


@pytest.fixture
def scene():
    import slicer

    scene = slicer.vtkMRMLScene()
    modules = [slicer.vtkSlicerSegmentationsModuleLogic(), slicer.vtkSlicerSequencesLogic()]
    for module in modules:
        module.SetMRMLScene(scene)
    yield scene
    for module in modules:
        module.SetMRMLScene(None)


@pytest.fixture
def logic(scene):
    from RectalRadiomicsLib.scene.logic import RectalRadiomicsLogic

    return RectalRadiomicsLogic(scene)


@pytest.fixture
def state(logic):
    return logic.state
