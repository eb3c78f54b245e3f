"""A view layout for each job: contouring, comparing two visits, the result, the features, the worklist and a study."""

from collections.abc import Callable
from itertools import product
from typing import Any

import qt
import slicer

RESULT, TABLE, WORKLIST = 7341, 7342, 7343
_READING = 7344
STUDY = 7348
OURS = range(RESULT, STUDY + 1)
"""Saved scenes hold these numbers."""

MAIN, SAGITTAL, COMPANION, BEFORE = "Red", "Yellow", "RectalCompanion", "RectalBefore"

_HOSTS = {RESULT: "rectalradiomicsresult", WORKLIST: "rectalradiomicsworklist", STUDY: "rectalradiomicsstudy"}
_SLICES = {
    MAIN: {"orientation": "Axial", "viewlabel": "R", "viewcolor": "#F34A33"},
    SAGITTAL: {"orientation": "Sagittal", "viewlabel": "Y", "viewcolor": "#EDD54C"},
    # In the main view's group, this would show where the two planes, which are one, seem to cross.
    COMPANION: {"orientation": "Axial", "viewlabel": "D", "viewcolor": "#6EB04B", "viewgroup": "7340"},
    # Its own group keeps the crosshair of one examination out of the other.
    BEFORE: {"orientation": "Axial", "viewlabel": "Before", "viewcolor": "#8C8C8C", "viewgroup": "7341"},
}
_hosts: dict[int, Any] = {}
_factories: list[Any] = []
"""Qt holds no reference to these Python objects."""


def reading(*, companion: bool, before: bool) -> int:
    """The T2w image large, beside the sagittal view and perhaps a second sequence and the earlier visit."""
    return _READING + companion + 2 * before


def _view(kind: str, name: str, properties: dict[str, str]) -> str:
    inner = "".join(f'<property name="{key}" action="default">{value}</property>' for key, value in properties.items())
    return f'<view class="{kind}" singletontag="{name}">{inner}</view>'


def _slice(name: str) -> str:
    return _view("vtkMRMLSliceNode", name, _SLICES[name])


def _split(direction: str, shares: dict[str, int]) -> str:
    items = "".join(f'<item splitSize="{10 * share}">{view}</item>' for view, share in shares.items())
    return f'<layout type="{direction}" split="true">{items}</layout>'


def _readingDescription(companion: bool, before: bool) -> str:
    small = {_slice(SAGITTAL): 50}
    if companion:
        small = {_slice(COMPANION): 50} | small
    if before:
        visits = _split("horizontal", {_slice(BEFORE): 50, _slice(MAIN): 50})
        return _split("vertical", {visits: 64, _split("horizontal", small): 36})
    return _split("horizontal", {_slice(MAIN): 64, _split("vertical", small): 36})


def _descriptions() -> dict[int, str]:
    slices = _split("vertical", {_slice(MAIN): 60, _slice(SAGITTAL): 40})
    table = _view("vtkMRMLTableViewNode", "TableView1", {"viewlabel": "T"})
    found = {
        RESULT: _split("horizontal", {slices: 40, f"<{_HOSTS[RESULT]}/>": 60}),
        TABLE: _split("horizontal", {slices: 40, table: 60}),
        WORKLIST: _split("horizontal", {f"<{_HOSTS[WORKLIST]}/>": 100}),
        STUDY: _split("horizontal", {f"<{_HOSTS[STUDY]}/>": 100}),
    }
    for companion, before in product((False, True), repeat=2):
        found[reading(companion=companion, before=before)] = _readingDescription(companion, before)
    return found


def registerLayouts(onShown: Callable[[], object]) -> None:
    manager = slicer.app.layoutManager()
    if manager is None:
        return
    for layout, tag in _HOSTS.items():
        widget = _hosts[layout] = qt.QWidget()
        widget.setSizePolicy(qt.QSizePolicy.Expanding, qt.QSizePolicy.Expanding)
        qt.QVBoxLayout(widget).setContentsMargins(0, 0, 0, 0)
        factory = slicer.qSlicerSingletonViewFactory()
        factory.setTagName(tag)
        factory.setWidget(widget)
        manager.registerViewFactory(factory)
        _factories.append(factory)
    for layout, description in _descriptions().items():
        manager.layoutLogic().GetLayoutNode().AddLayoutDescription(layout, description)

    def onLayoutChanged(layout: int) -> None:
        if layout in _HOSTS:
            qt.QTimer.singleShot(0, onShown)  # Not in the midst of loading a scene.

    manager.layoutChanged.connect(onLayoutChanged)
    slicer.app.connect("aboutToQuit()", _forgetLayout)


def _forgetLayout() -> None:
    """Slicer restores its last layout before any module has loaded, so that must not be one of these."""
    settings = slicer.app.userSettings()
    if int(settings.value("MainWindow/layout") or 0) in OURS:
        settings.setValue("MainWindow/layout", slicer.vtkMRMLLayoutNode.SlicerLayoutFourUpView)


def host(layout: int, widget: Any) -> None:
    """Put a widget in the place that a layout has for it."""
    if layout in _hosts:
        _hosts[layout].layout().addWidget(widget)


def emptyHosts() -> None:
    """The application keeps the places when the module is reloaded."""
    for place in _hosts.values():
        while place.layout().count():
            widget = place.layout().takeAt(0).widget()
            widget.hide()
            widget.deleteLater()


def showLayout(layout: int) -> None:
    """A maximised view would hide it, so that is restored."""
    manager = slicer.app.layoutManager()
    if manager:
        manager.layoutLogic().GetLayoutNode().RemoveAllMaximizedViewNodes()
        manager.setLayout(layout)
        # A new view's slider has a move to offset 0 in the queue, which would later undo our placing of it.
        for name in manager.sliceViewNames():
            qt.QCoreApplication.sendPostedEvents(manager.sliceWidget(name).sliceController(), qt.QEvent.MetaCall)


def currentLayout() -> int | None:
    manager = slicer.app.layoutManager()
    return manager and manager.layout
