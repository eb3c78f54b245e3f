"""The view layouts that put the result, or the features table, beside the slices."""

from collections.abc import Callable
from typing import Any

import qt
import slicer

RESULT_LAYOUT, TABLE_LAYOUT = 7341, 7342

_TAG = "rectalradiomicsresult"
_views: dict[str, Any] = {}
"""Qt holds no reference to these Python objects."""


def _slice(name: str, orientation: str, colour: str, size: int) -> str:
    properties = {"orientation": orientation, "viewlabel": name[0], "viewcolor": colour}
    inner = "".join(f'<property name="{key}" action="default">{value}</property>' for key, value in properties.items())
    return f'<item splitSize="{size}"><view class="vtkMRMLSliceNode" singletontag="{name}">{inner}</view></item>'


def _besideSlices(view: str) -> str:
    slices = _slice("Red", "Axial", "#F34A33", 600) + _slice("Yellow", "Sagittal", "#EDD54C", 400)
    return (
        '<layout type="horizontal" split="true">'
        f'<item splitSize="400"><layout type="vertical" split="true">{slices}</layout></item>'
        f'<item splitSize="600">{view}</item></layout>'
    )


def registerLayouts(onShown: Callable[[], object]) -> None:
    manager = slicer.app.layoutManager()
    if manager is None:
        return
    host = _views["host"] = qt.QWidget()
    host.setSizePolicy(qt.QSizePolicy.Expanding, qt.QSizePolicy.Expanding)
    qt.QVBoxLayout(host).setContentsMargins(0, 0, 0, 0)
    factory = _views["factory"] = slicer.qSlicerSingletonViewFactory()
    factory.setTagName(_TAG)
    factory.setWidget(host)
    manager.registerViewFactory(factory)
    table = '<view class="vtkMRMLTableViewNode" singletontag="TableView1"><property name="viewlabel" action="default">T</property></view>'  # noqa: E501
    node = manager.layoutLogic().GetLayoutNode()
    node.AddLayoutDescription(RESULT_LAYOUT, _besideSlices(f"<{_TAG}></{_TAG}>"))
    node.AddLayoutDescription(TABLE_LAYOUT, _besideSlices(table))

    def onLayoutChanged(layout: int) -> None:
        if layout == RESULT_LAYOUT:
            qt.QTimer.singleShot(0, onShown)  # Not in the midst of loading a scene.

    manager.layoutChanged.connect(onLayoutChanged)
    slicer.app.connect("aboutToQuit()", _forgetLayout)


def _forgetLayout() -> None:
    """Slicer restores its last layout before any module has loaded, so that must not be one of these."""
    settings = slicer.app.userSettings()
    if int(settings.value("MainWindow/layout") or 0) in (RESULT_LAYOUT, TABLE_LAYOUT):
        settings.setValue("MainWindow/layout", slicer.vtkMRMLLayoutNode.SlicerLayoutFourUpView)


def resultHost() -> Any:
    """The widget that the result layout shows; None without a main window."""
    return _views.get("host")


def showLayout(layout: int) -> None:
    if manager := slicer.app.layoutManager():
        manager.setLayout(layout)


def currentLayout() -> int | None:
    manager = slicer.app.layoutManager()
    return manager.layout if manager else None
