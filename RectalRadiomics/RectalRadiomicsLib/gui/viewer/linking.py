"""Slice views that move together. Slicer's own link would also give them all the same image."""

import numpy as np
import slicer
from slicer.util import arrayFromVTKMatrix, updateVTKMatrixFromArray

from RectalRadiomicsLib.scene.nodes.volumes import Node


def poseOf(view: Node) -> np.ndarray:
    """From the middle of a slice view to the world."""
    pose = arrayFromVTKMatrix(view.GetSliceToRAS())
    pose[:, 3] = pose @ [*view.GetXYZOrigin(), 1]
    return pose


def spanOf(view: Node) -> float:
    """The millimetres that the shorter side shows."""
    return min(view.GetFieldOfView()[:2])


def place(view: Node, pose: np.ndarray, span: float) -> None:
    width, height, _ = view.GetDimensions()
    millimetres = span / min(width, height)
    with slicer.util.NodeModify(view):
        updateVTKMatrixFromArray(view.GetSliceToRAS(), pose)
        view.SetXYZOrigin(0, 0, 0)
        view.SetFieldOfView(width * millimetres, height * millimetres, view.GetFieldOfView()[2])
        view.UpdateMatrices()


def snap(view: Node) -> None:
    """To the middle of the nearest slice of its image."""
    slicer.app.applicationLogic().GetSliceLogic(view).SnapSliceOffsetToIJK()


class Link:
    """The main view and the second sequence show one place, whichever is moved.

    The earlier visit follows them from a place of its own. Moving it alone sets that place, and so levels the two.
    A view keeps what it shows when it is resized, so one alone may be linked too.
    """

    def __init__(self, main: Node, companion: Node | None = None, before: Node | None = None) -> None:
        self._main, self._companion, self._before = main, companion, before
        self._pose, self._span = poseOf(main), spanOf(main)
        self._toBefore = np.eye(4)
        self._moving = False
        self._sizes = {view: view.GetDimensions() for view in (main, companion, before) if view}
        self._seen: dict[Node, np.ndarray] = {}
        self._observers = {view: view.AddObserver("ModifiedEvent", self._changed) for view in self._sizes}
        if before:
            self._level()
        self._spread(main)

    def close(self) -> None:
        for view, observer in self._observers.items():
            view.RemoveObserver(observer)

    def _level(self) -> None:
        self._toBefore = poseOf(self._before) @ np.linalg.inv(self._pose)

    def _changed(self, view: Node, event: str) -> None:
        if self._moving or view.GetScene() is None or view.GetScene().IsBatchProcessing():
            return
        if view.GetDimensions() != self._sizes[view]:  # A view that was resized keeps what it showed.
            self._sizes[view] = view.GetDimensions()
            self._spread(None)
        elif np.allclose(_sight(view), self._seen[view], atol=1e-3):
            return
        elif view is self._before:
            self._level()
            self._seen[view] = _sight(view)
        else:
            self._pose, self._span = poseOf(view), spanOf(view)
            self._spread(view)

    def _spread(self, leader: Node | None) -> None:
        self._moving = True
        try:
            for view in self._sizes:
                if view is self._before:
                    place(view, self._toBefore @ self._pose, self._span)
                    snap(view)
                elif view is not leader:
                    place(view, self._pose, self._span)
            if leader and leader is self._companion:
                snap(self._main)
            self._seen = {view: _sight(view) for view in self._sizes}
        finally:
            self._moving = False


def _sight(view: Node) -> np.ndarray:
    return np.append(poseOf(view), spanOf(view))
