"""What a radiologist reports, measured from the contours, each shown on the slice where it was taken."""

from functools import partial

import numpy as np
import slicer

from rectal_radiomics.measurements.measurement import Measurement
from RectalRadiomicsLib.gui.common.runner import Runner
from RectalRadiomicsLib.gui.viewer.views import showIn
from RectalRadiomicsLib.gui.widgets import Rows, Widget, button, folded, label, row
from RectalRadiomicsLib.scene.assistance.judging import measurementsOf
from RectalRadiomicsLib.scene.contours.approval import contourState
from RectalRadiomicsLib.scene.nodes.volumes import FLIP, Node, removeNode

_COLOUR = (0.2, 1.0, 0.9)


class MeasurementsBox:
    """Nothing is measured while it is folded."""

    def __init__(self, runner: Runner) -> None:
        self._runner, self._session = runner, runner.session
        self._rows = Rows()
        self._waiting = label("They are taken once the contours are whole: apply the preview, or approve it.")
        self.widget = folded("Measurements", "measurements", self._waiting, self._rows.widget)
        self.widget.connect("toggled(bool)", lambda unfolded: self._session.refresh())
        self._listed: tuple[Measurement, ...] = ()
        self._line: Node | None = None

    def refresh(self) -> None:
        state = self._session.logic.state
        measurements: tuple[Measurement, ...] = ()
        if not self.widget.collapsed and not state.preview and contourState(state.shown) in ("draft", "approved"):
            measurements = measurementsOf(state.shown)
        self.show(measurements)

    def show(self, measurements: tuple[Measurement, ...]) -> None:
        self._waiting.visible = not measurements
        if measurements != self._listed:
            self._listed = measurements
            self._rows.fill(map(self._row, measurements))
            self.removeLine()

    def _row(self, measurement: Measurement) -> Widget:
        text = label(f"{measurement.label}: {measurement.text}", f"measured.{measurement.name}")
        show = button("Show", partial(self._draw, measurement), f"measured.{measurement.name}.show")
        show.enabled = bool(measurement.line)
        return row(text, show, wide=text)

    def _draw(self, measurement: Measurement) -> None:
        self.removeLine()
        points = np.array(measurement.line)
        line = self._line = slicer.mrmlScene.AddNewNodeByClass("vtkMRMLMarkupsCurveNode", measurement.text)
        line.SetCurveTypeToLinear()
        slicer.util.updateMarkupsControlPointsFromArray(line, points @ FLIP[:3, :3])
        line.SetLocked(True)
        display = line.GetDisplayNode()
        for node in (line, display):
            node.SetSaveWithScene(False)
        display.SetSelectedColor(_COLOUR)
        display.SetGlyphScale(0.8)
        display.SetLineThickness(0.7)
        display.SetPropertiesLabelVisibility(True)
        display.SetSliceProjection(measurement.name == "length_along_rectum")  # It alone crosses the slices.
        showIn(display, self._session.views.ofThisVisit())
        self._session.views.jumpTo(points.mean(axis=0))

    def removeLine(self) -> None:
        line, self._line = self._line, None
        if line and slicer.mrmlScene.IsNodePresent(line):
            removeNode(line)
