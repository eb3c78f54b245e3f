"""Carrying voxels through Slicer's parent transforms."""

from collections.abc import Hashable
from dataclasses import replace
from itertools import product

import numpy as np
import slicer
import vtk
from slicer.util import arrayFromVTKMatrix

from rectal_radiomics.imaging.grids import window
from rectal_radiomics.imaging.volume import Grid, Volume, moved
from RectalRadiomicsLib.scene.nodes.volumes import FLIP, Node, fromImage, ijkToRas, toImage

_PROBES = 9
"""Along each axis, to find where a warp takes an image."""


def transformStamp(node: Node) -> Hashable:
    parent = node.GetParentTransformNode()
    if parent is None:
        return None
    return parent.GetID(), parent.GetTransformToWorldMTime(), transformStamp(parent)


def carried(volume: Volume, source: Node | None, target: Node | None = None) -> Volume:
    """From one node's coordinates to another's; None is the world. Only a warp or a shear resamples the voxels."""
    start = source and source.GetParentTransformNode()
    end = target and target.GetParentTransformNode()
    if start is end:
        return volume
    transform, linear = vtk.vtkGeneralTransform(), vtk.vtkTransform()
    slicer.vtkMRMLTransformNode.GetTransformBetweenNodes(start, end, transform)
    if slicer.vtkMRMLTransformNode.IsGeneralTransformLinear(transform, linear):
        placed = moved(volume, FLIP @ arrayFromVTKMatrix(linear.GetMatrix()) @ FLIP)
        if np.allclose(placed.grid.directions.T @ placed.grid.directions, np.eye(3), atol=1e-4):
            return placed
    return _warped(volume, transform)


def inWorld(point: np.ndarray, node: Node) -> np.ndarray:
    """A point (LPS) in a node's coordinates, as RAS in the world."""
    transform = vtk.vtkGeneralTransform()
    slicer.vtkMRMLTransformNode.GetTransformBetweenNodes(node.GetParentTransformNode(), None, transform)
    return np.array(transform.TransformPoint(FLIP[:3, :3] @ point))


def fromWorld(point: np.ndarray, node: Node) -> np.ndarray:
    """A point (RAS) in the world, as LPS in a node's coordinates."""
    transform = vtk.vtkGeneralTransform()
    slicer.vtkMRMLTransformNode.GetTransformBetweenNodes(None, node.GetParentTransformNode(), transform)
    return FLIP[:3, :3] @ transform.TransformPoint(point)


def _warped(volume: Volume, transform: Node) -> Volume:
    """Slicer's own resampling fits its output to the world's axes, and so crops an oblique image."""
    grid = _coveringGrid(volume.grid, transform)
    toSource = vtk.vtkGeneralTransform()
    toSource.PostMultiply()
    toSource.Concatenate(ijkToRas(grid))
    toSource.Concatenate(transform.GetInverse())
    rasToIjk = ijkToRas(volume.grid)
    rasToIjk.Invert()
    toSource.Concatenate(rasToIjk)

    isMask = volume.array.dtype == bool
    reslice = vtk.vtkImageReslice()
    if isMask:
        reslice.SetInputData(toImage(volume.array))
    else:  # Interpolated values must not be rounded back to integers.
        reslice.SetInputData(toImage(volume.array.astype(np.float32)))
        reslice.SetInterpolationModeToLinear()
    reslice.SetResliceTransform(toSource)
    reslice.SetOutputOrigin(0, 0, 0)
    reslice.SetOutputSpacing(1, 1, 1)
    slices, rows, columns = grid.shape
    reslice.SetOutputExtent(0, columns - 1, 0, rows - 1, 0, slices - 1)
    reslice.Update()
    array = fromImage(reslice.GetOutput(), ijkToRas(grid)).array
    return replace(volume, array=array.astype(bool if isMask else np.float32), grid=grid)


def _coveringGrid(grid: Grid, transform: Node) -> Grid:
    """The part of a grid's own lattice that holds all of it after the transform."""
    flip = FLIP[:3, :3]
    probes = list(product(*(np.linspace(-0.5, size - 0.5, _PROBES) for size in grid.shape)))
    arrived = np.array([transform.TransformPoint(point) for point in grid.to_patient(probes) @ flip])
    indices = grid.to_index(arrived @ flip)
    first = np.ceil(indices.min(axis=0)).astype(int)
    last = np.floor(indices.max(axis=0)).astype(int)
    return window(grid, tuple(map(slice, first.tolist(), (last + 1).tolist())))
