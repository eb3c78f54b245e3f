"""What a selected volume stands for: itself, or all the frames of a sequence with their times or b-values."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from itertools import product, starmap

import slicer

from rectal_radiomics.errors import InputError
from rectal_radiomics.imaging.formats.header import B_VALUES_KEY, TIMES_KEY
from rectal_radiomics.imaging.volume import Frames
from rectal_radiomics.tables.values import read_number_list
from RectalRadiomicsLib.scene.nodes.headers import Recorded, record, recordedOf
from RectalRadiomicsLib.scene.nodes.transforms import transformStamp
from RectalRadiomicsLib.scene.nodes.volumes import Node, fillNode, fromNode, nodesOf, removeNode

_TIME_TAGS = ("TriggerTime", "AcquisitionTime", "SeriesTime", "ContentTime", "DeltaStartTime")
"""Not MultiVolumeImporter's "Time", which is only the frame number times the repetition time."""
_SECONDS = {"ms": 0.001, "s": 1.0, "sec": 1.0, "min": 60.0}


def holder(node: Node) -> Node:
    """The sequence behind a proxy node, whose own voxels are just the frame on show; otherwise the node."""
    browser = browserOf(node)
    if browser is None:
        return node
    return browser.GetSequenceNode(node)


def browserOf(node: Node) -> Node | None:
    """The sequence browser whose proxy this is."""
    if node.GetScene() is None:
        return None
    browsers = nodesOf(node.GetScene(), "vtkMRMLSequenceBrowserNode")
    return next((browser for browser in browsers if browser.GetSequenceNode(node)), None)


def proxyOf(node: Node) -> Node:
    """The volume that shows a sequence, and carries its transform; otherwise the node."""
    if not node.IsA("vtkMRMLSequenceNode"):
        return node
    browsers = nodesOf(node.GetScene(), "vtkMRMLSequenceBrowserNode")
    return next(filter(None, (browser.GetProxyNode(node) for browser in browsers)), node)


def _dataNodes(node: Node) -> list[Node]:
    source = holder(node)
    if source is node:
        return [node]
    return [source.GetNthDataNode(n) for n in range(source.GetNumberOfDataNodes())]


def frameCount(node: Node) -> int:
    if node.IsA("vtkMRMLMultiVolumeNode"):
        return node.GetImageData().GetNumberOfScalarComponents()
    return len(_dataNodes(node))


def framesOf(node: Node) -> Frames:
    """Views of the voxels, before any parent transform."""
    parts = _dataNodes(node)
    if not parts or not all(part.GetImageData() and part.GetImageData().GetNumberOfPoints() for part in parts):
        raise InputError(f"'{node.GetName()}' holds no image; load it again, or choose another.")
    components = parts[0].GetImageData().GetNumberOfScalarComponents()
    if components > 1 and not node.IsA("vtkMRMLMultiVolumeNode"):
        raise InputError(f"'{node.GetName()}' is a colour or vector image; load phases or b-values as a Sequence.")
    parent = node.GetParentTransformNode()
    while parent:
        if holder(parent) is not parent:
            raise InputError(f"The transform on '{node.GetName()}' changes from frame to frame; harden it in each.")
        parent = parent.GetParentTransformNode()
    volumes = tuple(starmap(fromNode, product(parts, range(components))))
    recorded = recordedOf(holder(node), len(volumes))
    sources = [replace(recorded.source, gain=gain) for gain in recorded.gains]
    if len(sources) != len(volumes):
        sources = [recorded.source] * len(volumes)
    volumes = tuple(replace(volume, source=source) for volume, source in zip(volumes, sources, strict=True))
    bValues, times = recorded.bValues, recorded.times
    if not (bValues or times):
        bValues, times = _labels(holder(node))
    if len(bValues) != len(volumes):
        bValues = ()
    if len(times) != len(volumes):
        times = ()
    return Frames(volumes, bValues, times)


def _labels(source: Node) -> tuple[tuple[float, ...], tuple[float, ...]]:
    """The b-values and the times in seconds, from the attributes or the index."""

    def numbers(key: str) -> tuple[float, ...]:
        return read_number_list((source.GetAttribute(key) or "").replace(",", " ")) or ()

    if numbers(B_VALUES_KEY) or numbers(TIMES_KEY):
        return numbers(B_VALUES_KEY), numbers(TIMES_KEY)
    labels = numbers("MultiVolume.FrameLabels")
    if labels:
        name = source.GetAttribute("MultiVolume.FrameIdentifyingDICOMTagName") or ""
        unit = source.GetAttribute("MultiVolume.FrameIdentifyingDICOMTagUnits")
    elif source.IsA("vtkMRMLSequenceNode"):
        labels = read_number_list(" ".join(map(source.GetNthIndexValue, range(source.GetNumberOfDataNodes())))) or ()
        # Every new sequence calls its index "time" in "s", even when it only counts frames.
        if not labels or labels == tuple(labels[0] + n for n in range(len(labels))):
            return (), ()
        name, unit = source.GetIndexName(), source.GetIndexUnit()
    else:
        return (), ()
    if name.lower().endswith("b-value"):
        return tuple(label % 1e9 for label in labels), ()  # GE adds multiples of 10^9.
    if name in (*_TIME_TAGS, "time") and unit in _SECONDS:
        return (), tuple(label * _SECONDS[unit] for label in labels)
    return (), ()


def imageStamp(node: Node) -> Hashable:
    """Changes with the voxels, their place or their labels, but not as the user steps through the frames."""
    parts = [(part.GetMTime(), part.GetImageData() and part.GetImageData().GetMTime()) for part in _dataNodes(node)]
    return node.GetID(), holder(node).GetMTime(), tuple(parts), transformStamp(node)


def addFrames(scene: Node, frames: Frames, name: str, label: Callable[[Node], object]) -> Node:
    """Add a volume, or a sequence with its browser; return the node that selectors show.

    ``label`` sets the holder's attributes before it joins the scene, where every change wakes every open panel.
    """
    node = holding = fillNode(slicer.vtkMRMLScalarVolumeNode(), frames.volumes[-1])
    if len(frames.volumes) > 1:
        holding = _sequenceOf(frames)
    node.SetName(name)
    holding.SetName(name)
    record(holding, Recorded(frames.volumes[0].source, gains=tuple(each.source.gain for each in frames.volumes)))
    keepNumbers(holding, frames)
    label(holding)
    display = slicer.vtkMRMLScalarVolumeDisplayNode()
    display.SetAndObserveColorNodeID("vtkMRMLColorTableNodeGrey")
    node.SetAndObserveDisplayNodeID(scene.AddNode(display).GetID())
    scene.AddNode(node)
    if holding is not node:
        scene.AddNode(holding)
        browser = scene.AddNewNodeByClass("vtkMRMLSequenceBrowserNode", f"{name} browser")
        with slicer.util.NodeModify(browser):  # Or the Sequences module would add a proxy of its own.
            browser.SetAndObserveMasterSequenceNodeID(holding.GetID())
            browser.AddProxyNode(node, holding, False)
            browser.SetSelectedItemNumber(len(frames.volumes) - 1)
    return node


def _sequenceOf(frames: Frames) -> Node:
    sequence = slicer.vtkMRMLSequenceNode()
    sequence.SetIndexName("frame")
    sequence.SetIndexUnit("")
    for index, volume in enumerate(frames.volumes):
        sequence.SetDataNodeAtValue(fillNode(slicer.vtkMRMLScalarVolumeNode(), volume), str(index))
    return sequence


def keepNumbers(node: Node, frames: Frames) -> None:
    """Under the names that the core reads, since Slicer writes a sequence's attributes into its file."""
    for key, numbers in {B_VALUES_KEY: frames.b_values, TIMES_KEY: frames.times}.items():
        text = " ".join(repr(float(number)) for number in numbers)
        if text and holder(node).GetAttribute(key) != text:
            holder(node).SetAttribute(key, text)


def recordedFor(node: Node) -> Recorded:
    return recordedOf(holder(node), max(frameCount(node), 1))


def showFrame(node: Node, number: int) -> None:
    browser = browserOf(node)
    if browser:
        browser.SetSelectedItemNumber(number)


def removeImage(node: Node) -> None:
    """Remove a volume that addFrames made, with its sequence and browser."""
    scene = node.GetScene()
    for browser in nodesOf(scene, "vtkMRMLSequenceBrowserNode"):
        sequence = browser.GetSequenceNode(node)
        if sequence:
            scene.RemoveNode(browser)
            scene.RemoveNode(sequence)
    removeNode(node)
