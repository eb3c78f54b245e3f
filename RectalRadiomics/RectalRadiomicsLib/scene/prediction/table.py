"""The table node with the patient's features."""

from collections.abc import Mapping

import vtk

from RectalRadiomicsLib.scene.images.fingerprint import fingerprint
from RectalRadiomicsLib.scene.prediction.needs import obstacles
from RectalRadiomicsLib.scene.state.patient import State

OUT_OF_DATE = " (out of date)"
_INPUTS = "RectalRadiomics.Inputs"


def fillTable(state: State, values: Mapping[str, float], source: str) -> None:
    """``source`` names the protocol or the model, since features of one name differ between them."""
    names, numbers = vtk.vtkStringArray(), vtk.vtkDoubleArray()
    names.SetName("Feature")
    numbers.SetName("Value")
    for name, value in values.items():
        names.InsertNextValue(name)
        numbers.InsertNextValue(value)
    table = vtk.vtkTable()
    table.AddColumn(names)
    table.AddColumn(numbers)
    node = state.table or state.scene.AddNewNodeByClass("vtkMRMLTableNode")
    node.SetAndObserveTable(table)
    node.SetUseColumnTitleAsColumnHeader(True)
    node.SetLocked(True)
    node.SetName(f"{state.patientName} features, {source}")
    node.SetAttribute(_INPUTS, fingerprint(state))
    state.table = node


def labelTable(state: State) -> bool:
    """Say in the table's name whether it is out of date. Returns whether there is a current one."""
    node = state.table
    if node is None:
        return False
    current = not obstacles(state, None) and node.GetAttribute(_INPUTS) == fingerprint(state)
    name = node.GetName().removesuffix(OUT_OF_DATE)
    node.SetName(name if current else name + OUT_OF_DATE)
    return current
