"""Voxels between VTK (RAS) and the core (LPS)."""

import hashlib
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

import numpy as np
import slicer
import vtk
from numpy.typing import NDArray
from slicer.util import arrayFromVTKMatrix, vtkMatrixFromArray
from vtk.util.numpy_support import numpy_to_vtk, vtk_to_numpy

from rectal_radiomics.imaging.grids import canonical
from rectal_radiomics.imaging.volume import Grid, Volume

Node = Any
"""An object of VTK or MRML, whose wrappers have no types."""
T = TypeVar("T")

FLIP = np.diag([-1.0, -1.0, 1.0, 1.0])
"""From RAS to LPS, and back."""
_REVERSED = [2, 1, 0, 3]
_remembered: dict[Hashable, Any] = {}


def nodesOf(scene: Node, className: str) -> list[Node]:
    """slicer.util.getNodesByClass looks in the application's scene, whichever it is given."""
    return [scene.GetNthNodeByClass(n, className) for n in range(scene.GetNumberOfNodesByClass(className))]


def removeNode(node: Node) -> None:
    scene = node.GetScene()
    if node.IsA("vtkMRMLSegmentationNode"):
        # Slicer 5.12 would remove them without saying which, and that can crash an open table of segments.
        node.GetSegmentation().RemoveAllSegments()
    helpers = [node.GetNthDisplayNode(n) for n in range(node.GetNumberOfDisplayNodes())] + [node.GetStorageNode()]
    for each in [node, *helpers]:
        if each and scene.IsNodePresent(each):
            scene.RemoveNode(each)


def remembered(stamp: Hashable, compute: Callable[[], T]) -> T:
    """Compute once for each stamp of modification times."""
    if stamp not in _remembered:
        if len(_remembered) >= 128:
            del _remembered[next(iter(_remembered))]
        _remembered[stamp] = compute()
    return _remembered[stamp]


def forget() -> None:
    """A script can write into a node's array without moving its modification time."""
    _remembered.clear()


def fromImage(image: Node, toRas: Node, component: int = 0) -> Volume:
    """A view of VTK's voxels, not a copy."""
    shape = image.GetDimensions()[::-1]
    array = vtk_to_numpy(image.GetPointData().GetScalars()).reshape(*shape, -1)[..., component]
    matrix = FLIP @ arrayFromVTKMatrix(toRas)
    matrix[:, 3] = matrix @ [*image.GetExtent()[::2], 1]
    return Volume(array, Grid(shape, matrix[:, _REVERSED]))


def fromNode(node: Node, component: int = 0) -> Volume:
    """A volume node's voxels, before its parent transform."""
    toRas = vtk.vtkMatrix4x4()
    node.GetIJKToRASMatrix(toRas)
    return fromImage(node.GetImageData(), toRas, component)


def fromOriented(image: Node) -> Volume:
    toRas = vtk.vtkMatrix4x4()
    image.GetImageToWorldMatrix(toRas)
    return fromImage(image, toRas)


def toOriented(volume: Volume) -> Node:
    image = _filled(slicer.vtkOrientedImageData(), volume.array)
    image.SetImageToWorldMatrix(ijkToRas(volume.grid))
    return image


def toImage(array: NDArray[Any]) -> Node:
    return _filled(vtk.vtkImageData(), array)


def fillNode(node: Node, volume: Volume) -> Node:
    node.SetIJKToRASMatrix(ijkToRas(volume.grid))
    node.SetAndObserveImageData(toImage(volume.array))
    return node


def _filled(image: Node, array: NDArray[Any]) -> Node:
    image.SetDimensions(array.shape[::-1])
    flat = array.ravel()
    if flat.dtype == bool:
        flat = flat.view(np.uint8)
    image.GetPointData().SetScalars(numpy_to_vtk(flat, deep=True))
    return image


def ijkToRas(grid: Grid) -> Node:
    return vtkMatrixFromArray(FLIP @ grid.affine[:, _REVERSED])


def voxelDigest(volume: Volume) -> str:
    """The same however the axes are stored, since Slicer reverses some volumes when it loads them."""
    array = canonical(volume).array
    return hashlib.sha1(array.data, usedforsecurity=False).hexdigest()[:20] + "x".join(map(str, array.shape))


def digest(volume: Volume) -> str:
    """Of the voxels and their place, to within what saving a scene may round."""
    volume = canonical(volume)
    # Scanners' numbers are often exactly between two rounded ones; the odd shift takes them off that edge.
    place = np.floor(volume.grid.affine[:3] * [1e4, 1e4, 1e4, 1e2] + np.pi / 10).astype(int)
    return f"{voxelDigest(volume)}{place.ravel().tolist()}"
