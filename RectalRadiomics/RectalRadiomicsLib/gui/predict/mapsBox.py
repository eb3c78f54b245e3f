"""A model's features as colours over the image, one at a time."""

from collections.abc import Hashable
from functools import partial

import numpy as np
import slicer

from rectal_radiomics.names import feature_column
from RectalRadiomicsLib.gui.common.runner import Runner
from RectalRadiomicsLib.gui.viewer.views import showIn
from RectalRadiomicsLib.gui.widgets import Choice, button, folded, label
from RectalRadiomicsLib.scene.images.fingerprint import fingerprint
from RectalRadiomicsLib.scene.nodes.volumes import Node, fillNode, removeNode
from RectalRadiomicsLib.scene.prediction.maps import Map, mapping

_CAPTION = "Each map shows the feature in small neighbourhoods. It does not show the model's reasons."


class MapsBox:
    def __init__(self, runner: Runner) -> None:
        self._runner, self._session, self._state = runner, runner.session, runner.session.logic.state
        self._maps: list[Map] = []
        self._madeFrom: Hashable = None
        self._node: Node | None = None
        self._visit = ""
        """That of the map on show."""
        self._compute = button("Map the model's features", runner.guarded(self._start), "mapFeatures")
        self._choice = Choice("featureMap", runner.guarded(self._show), "The weightiest feature comes first.")
        self.widget = folded("Feature maps", "featureMaps", self._compute, self._choice.widget, label(_CAPTION))

    def _inputs(self) -> Hashable:
        return self._state.serial, self._state.model, fingerprint(self._state)

    def _start(self) -> None:
        def mapped(maps: list[Map]) -> None:
            self._maps, self._madeFrom = maps, inputs
            self._choice.offer([("None", None), *((each.column, each) for each in maps)], maps[0])
            self._show(maps[0])

        inputs = self._inputs()
        self._runner.start("Mapping features", partial(mapping, self._state), mapped)

    def _show(self, shown: Map | None) -> None:
        self._remove()
        if shown is None:
            return
        column = feature_column(shown.column)
        assert column
        self._visit = self._state.shownVisit = column.visits[-1]
        self._session.refresh()
        node = self._node = _overlayOf(shown, column.feature.replace("_", " ").removeprefix("original "))
        inside = np.argwhere(np.isfinite(shown.volume.array))
        self._session.views.overlay(node)
        _addLegend(node, self._session.views.mainViews())
        self._session.views.jumpTo(shown.volume.grid.to_patient(inside.mean(axis=0)))

    def hide(self) -> None:
        self._remove()
        self._choice.widget.currentIndex = 0

    def _remove(self) -> None:
        node, self._node = self._node, None
        if node and slicer.mrmlScene.IsNodePresent(node):
            self._session.views.overlay(None)
            removeNode(node)

    def refresh(self, *, possible: bool) -> None:
        """A map goes as soon as it is no longer of these contours, images and model."""
        if self._maps and not (possible and self._madeFrom == self._inputs()):
            self._maps = []
            self.hide()
        if self._node and self._state.shownVisit != self._visit:
            self.hide()
        self._compute.visible = not self._maps
        self._compute.enabled = possible and not self._runner.job
        self._choice.widget.visible = bool(self._maps)


def _overlayOf(shown: Map, title: str) -> Node:
    """Slicer cannot leave out NaN, so what is outside the region gets a value below a threshold."""
    span = shown.high - shown.low or 1.0
    values = np.nan_to_num(np.clip(shown.volume.array, shown.low, shown.high), nan=shown.low - span)
    node = slicer.vtkMRMLScalarVolumeNode()
    node.SetName(title)
    node.SetHideFromEditors(True)
    slicer.mrmlScene.AddNode(fillNode(node, shown.volume.with_array(values)))
    node.CreateDefaultDisplayNodes()
    display = node.GetDisplayNode()
    display.SetAndObserveColorNodeID("vtkMRMLColorTableNodeFileViridis.txt")
    display.SetInterpolate(False)
    display.SetAutoWindowLevel(False)
    display.SetWindowLevelMinMax(shown.low, shown.low + span)
    display.SetThreshold(shown.low - span / 2, shown.high + span)
    display.SetApplyThreshold(True)
    for each in (node, display):
        each.SetSaveWithScene(False)
    return node


def _addLegend(node: Node, views: list[str]) -> None:
    """Slicer shows one only in the views that have the volume by then."""
    legend = slicer.modules.colors.logic().AddDefaultColorLegendDisplayNode(node)
    legend.SetSaveWithScene(False)
    legend.SetTitleText("")
    legend.SetLabelFormat("%.3g")
    legend.SetSize(0.2, 0.55)
    labels = legend.GetLabelTextProperty()  # White alone is lost on fat.
    labels.SetFontFamilyToArial()
    labels.SetShadow(False)
    labels.SetBackgroundColor(0, 0, 0)
    labels.SetBackgroundOpacity(0.7)
    showIn(legend, views)
