"""A segmentation node's segments as the core's masks, and back."""

from collections.abc import Hashable, Iterable

import slicer
import vtk

from rectal_radiomics.imaging.contour_states import STATE_TAG
from rectal_radiomics.imaging.grids import bounding_box, carry_mask, crop, window
from rectal_radiomics.imaging.volume import Volume
from RectalRadiomicsLib.scene.nodes.transforms import carried, transformStamp
from RectalRadiomicsLib.scene.nodes.volumes import Node, digest, fromOriented, remembered, toOriented

FILL_OPACITY = 0.1
_LABELMAP = "Binary labelmap"


def segmentsOf(node: Node) -> dict[str, Node]:
    return {id: node.GetSegmentation().GetSegment(id) for id in node.GetSegmentation().GetSegmentIDs()}


def drawnFrom(node: Node) -> Node | None:
    """The image that a segmentation was started on, if it was started in this scene."""
    return node.GetNodeReference(node.GetReferenceImageGeometryReferenceRole())


def isTaggedDraft(node: Node) -> bool:
    """As the files of ``draft`` and of carried contours are."""
    for segment in segmentsOf(node).values():
        state = vtk.reference("")
        if segment.GetTag(STATE_TAG, state) and str(state) == "draft":
            return True
    return False


def isBlank(node: Node) -> bool:
    return not any(maskOf(node, id) for id in segmentsOf(node))


def fitTo(image: Node, node: Node) -> None:
    """Give a blank segmentation an image's grid.

    Its empty labelmaps need it too: saving resamples every segment to the first one's grid, even if that is empty.
    """
    node.SetAndObserveTransformNodeID(image.GetTransformNodeID())
    node.SetReferenceImageGeometryParameterFromVolumeNode(image)
    toRas = vtk.vtkMatrix4x4()
    image.GetIJKToRASMatrix(toRas)
    for segment in segmentsOf(node).values():
        labelmap = segment.GetRepresentation(_LABELMAP)
        if labelmap:
            labelmap.SetImageToWorldMatrix(toRas)


def newSegmentation(image: Node, name: str, segments: Iterable[Node] = ()) -> Node:
    """It is made up before it joins the scene, where every change wakes every open panel."""
    node, display = slicer.vtkMRMLSegmentationNode(), slicer.vtkMRMLSegmentationDisplayNode()
    node.SetName(name)
    for segment in segments:
        node.GetSegmentation().AddSegment(segment, segment.GetName())
    display.SetOpacity2DFill(FILL_OPACITY)
    display.SetSliceIntersectionThickness(2)
    node.SetAndObserveDisplayNodeID(image.GetScene().AddNode(display).GetID())
    fitTo(image, image.GetScene().AddNode(node))
    return node


def _segmentStamp(segment: Node) -> Hashable:
    labelmap = segment.GetRepresentation(_LABELMAP)
    return segment.GetName(), segment.GetLabelValue(), labelmap and labelmap.GetMTime()


def segmentationStamp(node: Node) -> Hashable:
    return node.GetID(), transformStamp(node), tuple((id, _segmentStamp(s)) for id, s in segmentsOf(node).items())


def maskOf(node: Node, segmentId: str, target: Node | None = None) -> Volume | None:
    """A segment's own voxels, whatever shares its layer, cropped and in a node's coordinates; None if it is empty."""
    segment = node.GetSegmentation().GetSegment(segmentId)
    if segment.GetRepresentation(_LABELMAP) is None:
        node.CreateBinaryLabelmapRepresentation()

    def read() -> Volume | None:
        labelmap = segment.GetRepresentation(_LABELMAP)
        if labelmap is None or labelmap.IsEmpty() or labelmap.GetPointData().GetScalars() is None:
            return None
        layer = fromOriented(labelmap)
        mask = cropped(layer.with_array(layer.array == segment.GetLabelValue()))
        return mask and cropped(carried(padded(mask, 0), node, target))

    stamp = node.GetID(), segmentId, _segmentStamp(segment), transformStamp(node), target and transformStamp(target)
    return remembered(stamp, read)


def maskDigest(mask: Volume) -> str:
    """Of a mask from ``maskOf``, once. The mask is kept with it, so that its id stays its own."""
    return remembered(("digest", id(mask)), lambda: (mask, digest(mask)))[1]


def cropped(mask: Volume) -> Volume | None:
    box = bounding_box(mask.array)
    if box is None:
        return None
    return crop(mask, box).with_array(mask.array[box].copy())


def padded(mask: Volume, millimetres: float) -> Volume:
    """With at least one empty voxel on each side."""
    margins = (millimetres // mask.grid.spacing).astype(int) + 1
    box = tuple(slice(-int(m), size + int(m)) for m, size in zip(margins, mask.grid.shape, strict=True))
    return carry_mask(mask, window(mask.grid, box))


def setMask(node: Node, segmentId: str, mask: Volume, source: Node | None = None) -> None:
    """Replace one segment with a mask in a node's coordinates. The others keep their voxels, also under it."""
    node.GetSegmentation().SeparateSegmentLabelmap(segmentId)
    drawn = cropped(mask)
    if drawn:
        labelmap = toOriented(carried(padded(drawn, 0), source, node))
        slicer.vtkSlicerSegmentationsModuleLogic.SetBinaryLabelmapToSegment(labelmap, node, segmentId)
    else:
        node.GetSegmentation().ClearSegment(segmentId)
