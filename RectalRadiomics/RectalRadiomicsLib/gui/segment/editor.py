"""Slicer's Segment Editor, trimmed to the tools that contouring needs."""

import qt
import slicer
import vtk

from RectalRadiomicsLib.scene.nodes.volumes import Node

_TAG = "RectalRadiomics"
_EFFECTS = ["Draw", "Paint", "Erase", "Scissors", "Smoothing"]


class Editor:
    def __init__(self) -> None:
        widget = self.widget = slicer.qMRMLSegmentEditorWidget()
        widget.objectName = "editor"
        widget.setMaximumNumberOfUndoStates(30)
        widget.setMRMLSegmentEditorNode(self._parameters())
        widget.setMRMLScene(slicer.mrmlScene)
        widget.setEffectNameOrder(_EFFECTS)
        widget.effectButtonStyle = qt.Qt.ToolButtonIconOnly
        widget.effectColumnCount = len(_EFFECTS) + 1
        widget.unorderedEffectsVisible = widget.autoShowSourceVolumeNode = False
        widget.segmentationNodeSelectorVisible = widget.sourceVolumeNodeSelectorVisible = False
        widget.addRemoveSegmentButtonsVisible = widget.switchToSegmentationsButtonVisible = False
        widget.show3DButtonVisible = widget.maskingSectionVisible = widget.specifyGeometryButtonVisible = False
        self._hidden = qt.QWidget()
        self._makeCompact()
        self.active = False
        self._observer = slicer.mrmlScene.AddObserver(slicer.mrmlScene.NodeAboutToBeRemovedEvent, self._letGo, 1.0)

    def _makeCompact(self) -> None:
        """The panel lists the regions itself, and says what to do. A tool's options go below the row of tools."""
        widget = self.widget
        widget.findChild(qt.QWidget, "SegmentsTableResizableFrame").hide()
        widget.findChild(qt.QWidget, "EffectHelpBrowser").setMaximumHeight(0)
        widget.findChild(qt.QBoxLayout, "horizontalLayout").setDirection(qt.QBoxLayout.TopToBottom)
        # The sagittal view is never in the contours' own planes, and turning it to them would only blur it.
        widget.findChild(qt.QWidget, "SliceRotateWarningButton").setParent(self._hidden)
        for name in ("verticalLayout", "verticalLayout_3"):  # Each ends in a spacer.
            layout = widget.findChild(qt.QBoxLayout, name)
            layout.takeAt(layout.count() - 1)
        widget.setSizePolicy(qt.QSizePolicy.Preferred, qt.QSizePolicy.Maximum)

    @vtk.calldata_type(vtk.VTK_OBJECT)
    def _letGo(self, scene: Node, event: str, node: Node) -> None:
        """Before any other observer: Slicer 5.12 can crash when a segmentation is removed from under an editor."""
        if node is self.widget.segmentationNode() or node is self.widget.sourceVolumeNode():
            self.widget.setActiveEffect(None)
            self.widget.setSourceVolumeNode(None)
            self.widget.setSegmentationNode(None)

    def close(self) -> None:
        slicer.mrmlScene.RemoveObserver(self._observer)

    def setActive(self, active: bool) -> None:
        if active and not self.active:
            self.widget.setMRMLSegmentEditorNode(self._parameters())
            self.widget.updateEffectList()
            self.widget.installKeyboardShortcuts()
        elif self.active and not active:
            self.widget.setActiveEffect(None)
            self.widget.uninstallKeyboardShortcuts()
            self.widget.removeViewObservations()
        self.active = active

    @staticmethod
    def _parameters() -> Node:
        node = slicer.mrmlScene.GetSingletonNode(_TAG, "vtkMRMLSegmentEditorNode")
        if node is None:
            node = slicer.vtkMRMLSegmentEditorNode()
            node.SetSingletonTag(_TAG)
            node.SetSaveWithScene(False)
            node = slicer.mrmlScene.AddNode(node)
        # An outline of the fascia encloses the tumour, and must not erase it.
        node.SetOverwriteMode(node.OverwriteNone)
        return node

    def edit(self, segmentation: Node | None, image: Node | None) -> None:
        if self.widget.segmentationNode() is not segmentation:
            self.widget.setActiveEffect(None)
            self.widget.setSegmentationNode(segmentation)
        if segmentation and self.widget.sourceVolumeNode() is not image:
            self.widget.setSourceVolumeNode(image)

    def select(self, segmentId: str, effect: str | None) -> None:
        """Put a segment and a tool in the reader's hand."""
        self.widget.setCurrentSegmentID(segmentId)
        if effect is None:
            self.widget.setActiveEffect(None)
        else:
            self.widget.setActiveEffectByName(effect)
