"""What the slice views show."""

import numpy as np
import slicer

from rectal_radiomics.errors import InputError
from rectal_radiomics.imaging.grids import slice_axis
from rectal_radiomics.names import VISITS
from RectalRadiomicsLib.scene.choosing import wasUsed
from RectalRadiomicsLib.scene.contours import drawnRegions
from RectalRadiomicsLib.scene.state import State
from RectalRadiomicsLib.scene.volumes import Node, carried, fromNode

_PLANES = ("Sagittal", "Coronal", "Axial")
"""By the patient axis that they lie across."""


def showImage(image: Node | None) -> None:
    if slicer.app.layoutManager():
        slicer.util.setSliceViewerLayers(background=image, foreground=None, label=None)


def showContours(state: State, visit: str | None) -> None:
    """This visit's alone, since another visit's or patient's would look as if they were drawn here."""
    mine = [state.segmentation(visit), state.preview] if visit else []
    others = list(map(state.segmentation, VISITS))
    for node in slicer.util.getNodesByClass("vtkMRMLSegmentationNode"):
        if node in mine or node in others or wasUsed(node):
            node.SetDisplayVisibility(node in mine)


def showVisit(state: State, visit: str) -> None:
    """The red view in the plane of acquisition and the others across it, through the tumour if there is one."""
    showContours(state, visit)
    image, manager = state.drawnOn(visit), slicer.app.layoutManager()
    if image is None or image.GetImageData() is None or manager is None:
        return
    showImage(image)
    own = fromNode(image)
    grid = carried(own.with_array(own.array[:2, :2, :2]), image).grid
    acquired = _PLANES[int(np.abs(grid.directions[:, slice_axis(own.grid)]).argmax())]
    planes = [acquired, *(plane for plane in _PLANES if plane != acquired)]
    centre = _tumourCentre(state, visit)
    for name, plane in zip(("Red", "Yellow", "Green"), planes, strict=True):
        if widget := manager.sliceWidget(name):
            view, logic = widget.mrmlSliceNode(), widget.sliceLogic()
            view.SetOrientation(plane)
            view.RotateToVolumePlane(image)
            logic.FitSliceToBackground()
            if centre is not None:
                view.JumpSliceByOffsetting(*centre)
            logic.SnapSliceOffsetToIJK()


def _tumourCentre(state: State, visit: str) -> list[float] | None:
    try:
        tumour = drawnRegions(state, visit).get("tumour")
    except InputError:  # The panels say why.
        return None
    if tumour is None or not tumour.array.any():
        return None
    return (tumour.grid.to_patient(np.argwhere(tumour.array).mean(axis=0)) * [-1, -1, 1]).tolist()
